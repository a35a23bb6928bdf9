// Readies a field for the keyboard, or for a change that no key can make.

import { isEditor, surfaceOf } from "../aria/editors.js";
import { ariaRole } from "../aria/role.js";
import { fieldBehind, isChecked, isDisabled, isTextField, takesText } from "../aria/state.js";
import { FAINT, SHUT_OFF, isDrawn, reachOf } from "../aria/visibility.js";
import { editingHost } from "../dom/editable.js";
import { forget } from "../dom/memo.js";
import { closest, encloses, focusedElement, under } from "../dom/tree.js";
import { askHook } from "../settle/ask_hook.js";
import { aimAt, unsuited } from "./aim.js";
import { fillClipboard } from "./clipboard.js";
import { chooseEditor } from "./editing.js";
import { guardKeys, guardPointer, guardValue } from "./guard.js";
import { begin } from "./step.js";

/** @import {Call, NotReady, Operation} from "../types.js" */

/** @typedef {(text: string) => ReturnType<Call<"makeChange">>} Change One that no trusted input can make. */

/** @type {Change | null} */
let staged = null;

/** @param {Change} change */
export function stage(change) {
  staged = change;
}

/** @type {Call<"makeChange">} */
export function makeChange({ text }) {
  const change = staged;
  staged = null;
  return change ? change(text) : { status: "moving" };
}

/**
 * A target may be disabled until the field that was typed in loses the focus.
 * @type {Call<"blur">}
 */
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
 * @returns {NotReady | null}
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
 * @returns {ReturnType<Change>}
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
 * @type {Operation<"enter">}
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
 * @returns {ReturnType<Operation<"enter">>}
 */
function approachEditor(field) {
  const aim = aimAt(field, null);
  if (aim.status === "moving") return aim;
  begin();
  chooseEditor(field);
  if (aim.status === "ready") guardPointer(aim.face);
  return { status: "ready", method: "editor", point: aim.status === "ready" ? aim.point : null };
}

/** @type {Operation<"focus">} */
export function focus(element, { pasting }) {
  if (pasting !== undefined) fillClipboard({ text: pasting });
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
 * Which action fills this field.
 * @type {Operation<"fieldKind">}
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
