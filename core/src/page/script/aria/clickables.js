// Controls that neither a role nor a pointer gives away: a span with a listener, a slider's knob.
// Observations and targets know them. A flow's record of an element does not, since it must be the same on every visit,
// and listeners come and go.

import { bridge } from "../dom/bridge.js";
import { memo } from "../dom/memo.js";
import { excerpt } from "../dom/text.js";
import { closest, cursorOf, parentOf, shadowOf } from "../dom/tree.js";
import { CONTROL_ROLES, ariaRole, looksClickable, roleOf } from "./role.js";

/** Anything larger listens on behalf of what is inside it. */
const LARGEST_HANDLE = { elements: 30, text: 300 };

/** @type {WeakSet<EventTarget>} */
const listening = new WeakSet();

/** @type {(document: Document) => WeakSet<EventTarget>} What listens for a press. The hook names each only once. */
const listeningIn = memo(() => {
  /** @param {Event} event */
  const note = (event) => {
    event.stopImmediatePropagation();
    const [element] = event.composedPath();
    // From outside a closed root, its host stands for whatever is in it.
    if (element instanceof Element && shadowOf(element)?.mode !== "closed") listening.add(element);
  };
  addEventListener("wellwornpress", note, true);
  bridge.line?.dispatchEvent(new Event("presses"));
  removeEventListener("wellwornpress", note, true);
  return listening;
});

/** @param {Element} element */
function invitesPress(element) {
  if (listeningIn(document).has(element)) return true;
  if (element.getAttribute("tabindex") === "0" && !element.firstChild) return true;
  const cursor = cursorOf(element);
  return (
    cursor !== "auto" && /^(move|grab)$|-resize$/.test(cursor) && cursorOf(parentOf(element) ?? element) !== cursor
  );
}

/** @param {Element} element */
export function isHandle(element) {
  if (!invitesPress(element) || /^(html|body|label)$/.test(element.localName) || shadowOf(element)) return false;
  const parts = element.getElementsByTagName("*");
  if (parts.length > LARGEST_HANDLE.elements || element.textContent.length > LARGEST_HANDLE.text) return false;
  /** @param {Element} other */
  const isOwnControl = (other) => CONTROL_ROLES.has(ariaRole(other)) || other.localName === "label";
  if ([...parts].some((part) => isOwnControl(part) || invitesPress(part) || looksClickable(part))) return false;
  // An icon in a row that can be clicked is a control. The row's own words, or a button's ripple, are not.
  /** @param {Element} outer */
  const standsForIt = (outer) =>
    isOwnControl(outer) || (looksClickable(outer) && excerpt(outer, 80) === excerpt(element, 80));
  return !closest(parentOf(element), standsForIt);
}

/**
 * The role that observations show.
 * @param {Element} element
 */
export function shownRole(element) {
  const role = roleOf(element);
  return (role === "generic" || role === "none") && isHandle(element) ? "clickable" : role;
}
