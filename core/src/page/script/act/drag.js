// The page's side of a drag: where to let go, and what came of it.

import { boxesOf, isDrawn } from "../aria/visibility.js";
import { bridge } from "../dom/bridge.js";
import { encloses } from "../dom/tree.js";
import { aimAt, refuseOutside, scrollUntil } from "./aim.js";

/** @import {Call, Operation} from "../types.js" */

/** @type {Operation<"landing">} */
export function landing(element, { offset, dragging }) {
  if (!isDrawn(element)) return { status: "hidden" };
  const outside = offset && refuseOutside(element.getBoundingClientRect(), offset);
  if (outside) return outside;
  const wanted = () => {
    const box = offset ? element.getBoundingClientRect() : boxesOf(element)[0];
    return { x: box.left + (offset?.x ?? box.width / 2), y: box.top + (offset?.y ?? box.height / 2) };
  };
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  // The inside of an outline is not hit, but it is where things are dropped.
  const isHollow = element instanceof SVGGeometryElement && getComputedStyle(element).fill === "none";
  const ground = (isHollow && element.ownerSVGElement) || element;
  const point = scrollUntil(element, wanted, () => {
    const { x, y } = wanted();
    const layers = root.elementsFromPoint(x, y).slice(0, dragging ? undefined : 1);
    // Some libraries turn hit testing off for the length of a drag.
    const isUntestable = dragging && layers.length > 0 && getComputedStyle(element).pointerEvents === "none";
    return isUntestable || layers.some((layer) => encloses(ground, layer)) ? { x, y } : null;
  });
  if (point) return { status: "ready", point };
  const aim = aimAt(element, offset ?? null);
  return aim.status === "ready" ? { status: "ready", point: aim.point } : aim;
}

/** @type {{start: DragEvent | null, effect: string | undefined, stop: AbortController} | null} */
let carrying = null;

/**
 * Takes over from the guard, once the press has landed.
 * @type {Call<"watchDrag">}
 */
export function watchDrag() {
  bridge.guard = null;
  carrying?.stop.abort();
  /** @type {NonNullable<typeof carrying>} */
  const seen = (carrying = { start: null, effect: undefined, stop: new AbortController() });
  const options = { capture: true, signal: seen.stop.signal };
  addEventListener("dragstart", (event) => void (seen.start = event), options);
  addEventListener("dragend", (event) => void (seen.effect = event.dataTransfer?.dropEffect), options);
}

/**
 * Whether the browser is carrying the element, as against the page's own code following the pointer.
 * @type {Call<"isNativeDrag">}
 */
export function isNativeDrag() {
  return !!carrying?.start && !carrying.start.defaultPrevented;
}

/**
 * A button that comes up where it went down would click.
 * @type {Call<"forbidClick">}
 */
export function forbidClick() {
  bridge.guard = (event) => {
    if (event.type !== "click") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
}

/** @type {Call<"endDrag">} */
export function endDrag() {
  carrying?.stop.abort();
  const refused = carrying?.effect === "none";
  bridge.guard = carrying = null;
  return refused;
}
