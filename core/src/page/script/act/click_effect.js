// What a recorded click was for: whether it turned a toggle, opened a panel, or sent a dialog or a banner away.

import { nameOf } from "../aria/name.js";
import { DIALOG_ROLES, ariaRole, isControl, roleOf } from "../aria/role.js";
import { FIELDS, isChecked } from "../aria/state.js";
import { isDrawn } from "../aria/visibility.js";
import { closest, everywhere, is, parentOf, styleOf } from "../dom/tree.js";
import { classSelector, isHandWritten, textsIn } from "../locate/durable.js";
import { choose, matchesOf } from "../locate/matches.js";

/** @import {Facts, Locator, RecordRequest, Verdict} from "../types.js" */

const MOST_CONTROLS = 1500;
const BANNER_CLASS = /cookie|consent|banner|notice|announce/i;

/** @type {{control: Element, state: string, overlay: Element | null} | null} */
let watched = null;
/** @type {WeakSet<Element>} The controls that were in the page, and hidden, before the last click. */
let undrawn = new WeakSet();

/**
 * The control that a click on the element works.
 * @param {Element} element
 */
function workedBy(element) {
  const holder = closest(element, (outer) => isControl(outer) || outer instanceof HTMLLabelElement) ?? element;
  return holder instanceof HTMLLabelElement ? (holder.control ?? holder) : holder;
}

/**
 * Null for what opens no panel.
 * @param {Element} element
 */
export function isExpanded(element) {
  const control = workedBy(element);
  if (is(control, "details > summary")) return is(control, "[open] > summary");
  return control.hasAttribute("aria-expanded") ? control.getAttribute("aria-expanded") === "true" : null;
}

/** @param {Element} control */
const stateOf = (control) => `${isChecked(control)} ${isExpanded(control)}`;

/** @param {Element} element */
const isDialog = (element) => DIALOG_ROLES.has(ariaRole(element));

/** @param {Element} element */
export function floats(element) {
  return isDialog(element) || /^(fixed|sticky)$/.test(styleOf(element).position);
}

/** @param {Element} element */
function isBanner(element) {
  const marks = `${element.getAttribute("id")} ${element.getAttribute("class")}`;
  return !is(element, "html, body") && (/^(alert|status)$/.test(ariaRole(element)) || BANNER_CLASS.test(marks));
}

/**
 * A target for this very overlay, and not for the next dialog that the site builds the same way.
 * @param {Element} overlay
 * @param {Element} control
 * @returns {Locator | undefined}
 */
function overlayTarget(overlay, control) {
  const [role, id, [text]] = [ariaRole(overlay), overlay.getAttribute("id"), textsIn(overlay, control)];
  const css = id && isHandWritten(id) ? `#${CSS.escape(id)}` : classSelector(overlay);
  const kind = DIALOG_ROLES.has(role) ? { role } : { css };
  const named = kind.role && nameOf(overlay) ? { role, name: nameOf(overlay), exact: true } : null;
  const query = named ?? (text ? { ...kind, has: { text, exact: true } } : id ? { css } : null);
  return query && choose(query).elements.includes(overlay) ? query : undefined;
}

/**
 * How things stand before a step that is being recorded.
 * @param {Element} element
 * @param {RecordRequest | null} record
 * @returns {Facts}
 */
export function watchClick(element, record) {
  watched = null;
  if (!record) return {};
  const control = workedBy(element);
  const isAlone = () => matchesOf({ role: roleOf(control), name: nameOf(control), exact: true }).length === 1;
  const revealed = undrawn.has(control) && isAlone();
  undrawn = new WeakSet();
  if (!record.pressing) return { revealed };
  // A dialog's own header may be sticky.
  const overlay = [isDialog, floats, isBanner].map((test) => closest(parentOf(control), test)).find(Boolean) ?? null;
  watched = { control, state: stateOf(control), overlay };
  const [checked, expanded] = [/radio/.test(ariaRole(control)) ? null : isChecked(control), isExpanded(control)];
  if (record.most > 1 && checked === null && expanded === null && !is(control, "a[href]:not([href^='#'])")) {
    const controls = everywhere(`${FIELDS}, button, a[href]`).slice(0, MOST_CONTROLS);
    undrawn = new WeakSet(controls.filter((other) => !other.checkVisibility({ visibilityProperty: true })));
  }
  return { revealed, checked, expanded, overlay: overlay ? overlayTarget(overlay, control) : undefined };
}

/** @returns {Pick<Verdict, "flipped" | "closed">} */
export function effectOfClick() {
  if (!watched) return {};
  const { control, state, overlay } = watched;
  /** @param {Element} element */
  const isGone = (element) => !element.isConnected || !isDrawn(element);
  return {
    flipped: control.isConnected && stateOf(control) !== state,
    closed: !!overlay && isGone(overlay) && isGone(control),
  };
}
