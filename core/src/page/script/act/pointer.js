// Readies an element for the pointer. The input itself comes from the browser, so it is trusted.

import { innerScroller, isScroller, scrollerOf } from "../aria/scrollers.js";
import { isDisabled } from "../aria/state.js";
import { isDrawn } from "../aria/visibility.js";
import { boundsOf } from "../dom/areas.js";
import { bridge } from "../dom/bridge.js";
import { closest, elementAt, elementNumbered, encloses, is, parentOf } from "../dom/tree.js";
import { rowToHover } from "../locate/hovering.js";
import { aimAt, aimThrough, outerPoint, refuseOutside, unsuited } from "./aim.js";
import { isExpanded } from "./click_effect.js";
import { guardPointer } from "./guard.js";
import { begin } from "./step.js";

/** @import {Call, Operation, Point} from "../types.js" */

/** @type {Operation<"point">} */
export function point(element, { offset, pressing }) {
  const aim = guardedAim(element, offset, pressing);
  return aim.status === "ready" ? { status: "ready", point: aim.point } : aim;
}

/** @type {Operation<"approach">} */
export function approach(element, { offset, expands }) {
  if (expands !== undefined && isExpanded(element) === expands) return { status: "ready" };
  const aim = guardedAim(element, offset, true);
  return aim.status === "ready" ? { status: "ready", point: aim.point, from: restingPlaceIn(aim.face) } : aim;
}

/**
 * @param {Element} element
 * @param {Point | undefined} offset
 * @param {boolean} pressing
 * @returns {ReturnType<typeof aimAt>}
 */
function guardedAim(element, offset, pressing) {
  if (element instanceof HTMLOptionElement && !isDrawn(element))
    return unsuited("is an option of a native list. Use select_option on the list");
  if (pressing && isDisabled(element)) return { status: "disabled" };
  const outside = offset && isDrawn(element) && refuseOutside(boundsOf(element), offset);
  if (outside) return outside;
  const aim = aimAt(element, offset ?? null);
  const row = aim.status === "ready" ? null : rowToHover(element);
  const onRow = row && aimAt(row, { x: 2, y: boundsOf(row).height / 2 });
  if (onRow?.status === "ready") return { status: "unhovered", point: onRow.point };
  if (aim.status !== "ready") return aim;
  begin();
  guardPointer(aim.face);
  return aim;
}

/**
 * Where the pointer is, if the list that holds `face` has opened under it. Such a list may put off the entry under the
 * pointer until its first move, and then choose that entry in place of the one that the pointer has jumped to.
 * @param {Element} face
 */
function restingPlaceIn(face) {
  const { pointer, movedOver } = bridge;
  const list = pointer && closest(parentOf(face), (outer) => is(outer, "ul, [role=listbox], [role=menu]"));
  if (!list || (movedOver instanceof Element && encloses(list, movedOver))) return null;
  const top = elementAt(pointer.x, pointer.y);
  return encloses(list, top) && !encloses(face, top) ? pointer : null;
}

/** @type {Call<"through">} */
export function through({ owner, point: inner, aim }) {
  const frame = elementNumbered(owner);
  if (!(frame instanceof HTMLElement)) return { status: "hidden" };
  return aim ? aimThrough(frame, inner) : { status: "ready", point: outerPoint(frame, inner) };
}

/** @type {Operation<"scroll">} */
export function scroll(element, { dx, dy }) {
  if (!isDrawn(element) && element !== document.documentElement) return { status: "hidden" };
  begin();
  const page = scrollerOf(document.documentElement);
  const isPage = element === document.documentElement;
  // An application often keeps the page still and scrolls a pane instead.
  const pageMoves = page.scrollHeight > page.clientHeight || page.scrollWidth > page.clientWidth;
  const inner = isScroller(element) || !isPage || !pageMoves ? innerScroller(element) : undefined;
  const scroller = inner ?? scrollerOf(element);
  const before = [scroller.scrollLeft, scroller.scrollTop];
  if (dx === undefined && dy === undefined) element.scrollIntoView({ block: "center", behavior: "instant" });
  else scroller.scrollBy({ left: dx, top: dy, behavior: "instant" });
  const [x, y] = [scroller.scrollLeft, scroller.scrollTop];
  const limit = scroller.scrollHeight - scroller.clientHeight;
  return { status: "ready", x, y, limit, moved: x !== before[0] || y !== before[1] };
}
