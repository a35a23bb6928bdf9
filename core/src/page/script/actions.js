// Readies one element for one kind of input. The input itself comes from the browser, so it is trusted.

import { namesake } from "./locate.js";
import { aimAt, aimThrough, outerPoint } from "./aim.js";
import { boundsOf } from "./areas.js";
import { bridge } from "./bridge.js";
import { fillClipboard } from "./clipboard.js";
import { chooseEditor, editingHost } from "./editing.js";
import { isEditor, surfaceOf } from "./editors.js";
import { guardKeys, guardPointer, guardValue } from "./guard.js";
import { rowToHover } from "./hovering.js";
import { forget } from "./memo.js";
import { isExpanded } from "./outcome.js";
import { FAINT, SHUT_OFF, innerScroller, isDrawn, isScroller, reachOf, scrollerOf } from "./reach.js";
import { askHook, begin } from "./rest.js";
import { ariaRole } from "./role.js";
import { fieldBehind, isChecked, isDisabled, isTextField, takesText } from "./state.js";
import { closest, elementAt, elementNumbered, encloses, focusedElement, is, parentOf, under } from "./tree.js";

/** @typedef {import("./aim.js").Point} Point */

/** @param {string} why */
export const unsuited = (why) => ({ status: "unsuited", why });

/**
 * @param {Element} element
 * @param {{offset?: Point, pressing: boolean, expands?: boolean | null}} request
 */
export function point(element, { offset, pressing, expands }) {
  if (typeof expands === "boolean" && isExpanded(element) === expands) return { status: "ready" };
  if (element instanceof HTMLOptionElement && !isDrawn(element))
    return unsuited("is an option of a native list. Use select_option on the list");
  if (pressing && isDisabled(element)) return { status: "disabled" };
  const { width, height } = boundsOf(element);
  if (offset && isDrawn(element) && (offset.x < 0 || offset.y < 0 || offset.x >= width || offset.y >= height)) {
    return unsuited(`is ${Math.round(width)} by ${Math.round(height)} pixels, so that position is outside it`);
  }
  const aim = aimAt(element, offset ?? null);
  const row = aim.status === "ready" ? null : rowToHover(element);
  const onRow = row && aimAt(row, { x: 2, y: boundsOf(row).height / 2 });
  if (onRow?.status === "ready") return { status: "unhovered", point: onRow.point };
  if (aim.status !== "ready") return aim;
  begin();
  guardPointer(aim.face);
  return { status: "ready", point: aim.point, from: restingPlaceIn(aim.face) };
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

/**
 * Carries a point out of a child frame. With `aim`, scrolls to it and checks that nothing covers it.
 * @param {{owner: number, point: Point, aim: boolean}} request
 */
export function through({ owner, point: inner, aim }) {
  const frame = elementNumbered(owner);
  if (!(frame instanceof HTMLElement)) return { status: "hidden" };
  return aim ? aimThrough(frame, inner) : { status: "ready", point: outerPoint(frame, inner) };
}

/** @type {((text: string) => object) | null} A change that no trusted input can make, ready to be made. */
let staged = null;

/** @param {(text: string) => object} change */
export function stage(change) {
  staged = change;
}

/** @param {{text: string}} request */
export function commit({ text }) {
  const change = staged;
  staged = null;
  return change?.(text);
}

/** A target may be disabled until the field that was typed in loses the focus. */
export function blur() {
  const focus = focusedElement();
  if (!(focus instanceof HTMLElement) || !takesText(focus)) return false;
  begin();
  focus.blur();
  return true;
}

/**
 * Why a person could not get at this field, if they could not.
 * @param {Element} field
 */
export function obstacleTo(field) {
  if (isDisabled(field)) return { status: "disabled" };
  if (!isDrawn(surfaceOf(field) ?? field)) return { status: "hidden" };
  if (reachOf(field) >= FAINT) return null;
  // An input for a code may take its keys in a field of one pixel.
  const { width, height } = field.getBoundingClientRect();
  if (reachOf(field) === SHUT_OFF && !surfaceOf(field) && width <= 1 && height <= 1) return null;
  const aim = aimAt(field, null);
  return aim.status === "ready" ? null : aim;
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it has the focus now.
 */
function takeFocus(element) {
  const host = editingHost(element);
  /** @type {HTMLElement} */ (host).focus();
  forget();
  return encloses(host, focusedElement());
}

/** @param {Element} field */
export function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @type {Record<string, string>} Fields that take no text, whose keys differ by locale, and what they do take. */
const PICKED = {
  date: "2027-03-04",
  time: "14:30",
  "datetime-local": "2027-03-04T14:30",
  month: "2027-03",
  week: "2027-W09",
  color: "#0a7f3c",
  range: "a number on its scale",
};

/**
 * @param {HTMLInputElement} field
 * @param {string} text
 */
function pick(field, text) {
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = text;
  const wanted = text.toLowerCase().replace(" ", "t");
  const kept = field.type === "range" ? Number(trial.value) === Number(text) : trial.value.toLowerCase() === wanted;
  if (!kept && !(trial.value && wanted === `${trial.value.toLowerCase()}:00`)) {
    return { status: "rejected", why: `is a ${field.type} field, and takes ${PICKED[field.type]}` };
  }
  field.value = trial.value;
  announceChange(field);
  return { status: "ready", holds: trial.value };
}

/**
 * Focuses a field and selects what it holds, so that what is typed replaces it.
 * @param {Element} element
 * @param {{length: number, multiline: boolean, appends: boolean}} request
 */
export function enter(element, { length, multiline, appends }) {
  // A date picker may draw its day, month and year as separate editable sections.
  const sections = ariaRole(element) === "group" ? under(element, "[role=spinbutton][contenteditable]") : [];
  const field = sections[0] ?? fieldBehind(element, takesText);
  if (!field) {
    const advice =
      element instanceof HTMLSelectElement || ariaRole(element) === "combobox" ? "select_option" : "click or check";
    return unsuited(`does not take text. Use ${advice}, or name the field itself`);
  }
  const obstacle = obstacleTo(field);
  if (obstacle) return obstacle;
  if (multiline && field instanceof HTMLInputElement) {
    return { status: "rejected", why: "holds one line, and the text has a line break. To submit, use press_key Enter" };
  }
  const isPicked = sections.length || (field instanceof HTMLInputElement && field.type in PICKED);
  if (appends && isPicked) return unsuited("takes its value whole. Leave out append");
  if (!sections.length && isEditor(field)) return approachEditor(field);
  begin();
  if (!takeFocus(field)) return { status: "unfocused" };
  if (isTextField(field) && field.readOnly) return { status: "readonly" };
  if (field instanceof HTMLInputElement && field.type in PICKED) {
    guardValue(field, (now) => now.value);
    stage((text) => pick(field, text));
    return { status: "ready", method: "set" };
  }
  if (!isTextField(field)) getSelection()?.selectAllChildren(field);
  else if (!appends) field.select();
  guardKeys(sections.length ? element : field, false);
  const overflows = sections.length || (isTextField(field) && field.maxLength > 0 && length > field.maxLength);
  const method = overflows ? "paced" : askHook("keys?") ? "keys" : "insert";
  return {
    status: "ready",
    method,
    held: appends && isTextField(field) ? field.value : "",
    sections: sections.map((section) => Number(section.getAttribute("aria-valuemax")) || 0),
  };
}

/**
 * An editor may place its caret, and follow its text, only after a real press.
 * @param {Element} field
 */
function approachEditor(field) {
  const aim = aimAt(field, null);
  if (aim.status === "moving") return aim;
  begin();
  chooseEditor(field);
  if (aim.status === "ready") guardPointer(aim.face);
  return { status: "ready", method: "editor", point: aim.status === "ready" ? aim.point : null };
}

/**
 * @param {Element} element
 * @param {{pasting?: string} | null} request
 */
export function focus(element, request) {
  if (typeof request?.pasting === "string") fillClipboard(request.pasting);
  const field = fieldBehind(element, takesText);
  const isOwnLabel = field && element instanceof HTMLLabelElement;
  const target = isOwnLabel
    ? field
    : (closest(element, (outer) => /** @type {HTMLElement} */ (outer).tabIndex >= 0) ?? field ?? element);
  const obstacle = obstacleTo(target);
  if (obstacle) return obstacle;
  begin();
  if (target === document.body) /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  else if (!takeFocus(target)) return unsuited("cannot take the focus. Click it first, or give no target");
  guardKeys(focusedElement() ?? target, true);
  return { status: "ready" };
}

/**
 * @param {Element} element
 * @param {{checked: boolean}} request
 */
export function toggle(element, { checked }) {
  const box = fieldBehind(element, (field) => isChecked(field) !== null);
  if (!box) return unsuited("is not a checkbox, a radio button or a switch. Use click");
  const mixed = box.getAttribute("aria-checked") === "mixed" || is(box, "[type=checkbox]:indeterminate");
  if (isChecked(box) === checked && !mixed) return { status: "ready" };
  if (!checked && /radio/.test(ariaRole(box))) return unsuited("is a radio button. Check another one instead");
  return { ...point(box, { pressing: true }), mixed };
}

/** @param {{node: number, role: string, name: string}} request */
export function checkedState({ node, role, name }) {
  const element = elementNumbered(node) ?? namesake(role, name);
  const box = element && fieldBehind(element, (field) => isChecked(field) !== null);
  return box && isChecked(box);
}

/**
 * Which action fills this field.
 * @param {Element} element
 */
export function fieldKind(element) {
  const isList = (/** @type {Element} */ field) =>
    field instanceof HTMLSelectElement ||
    /^(listbox|radiogroup)$/.test(ariaRole(field)) ||
    (ariaRole(field) === "combobox" && (!takesText(field) || field.hasAttribute("readonly")));
  const field = fieldBehind(element, (next) => isList(next) || takesText(next) || isChecked(next) !== null) ?? element;
  const isGroup = !takesText(field) && !!field.querySelector("input[type=radio]");
  return { status: "ready", kind: isList(field) || isGroup ? "list" : isChecked(field) !== null ? "toggle" : "text" };
}

/**
 * Scrolls by an amount, or else into view.
 * @param {Element} element
 * @param {{dx?: number, dy?: number}} request
 */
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

/**
 * The file input behind the element, if there is one.
 * @param {Element} element
 */
export function fileInput(element) {
  const input = fieldBehind(element, (field) => is(field, "input[type=file]"));
  return input instanceof HTMLInputElement ? input : null;
}
