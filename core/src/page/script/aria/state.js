// What a control holds, and whether it can be used.

import { hasEditContext, isRich } from "../dom/editable.js";
import { drawnText } from "../dom/text.js";
import { closest, is, under } from "../dom/tree.js";
import { fieldDrawing, surfaceOf } from "./editors.js";
import { TOGGLE_ROLES, ariaRole } from "./role.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

export const FIELDS = `input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false]),
  [role=textbox], [role=searchbox], [role=combobox], [role=listbox], [role=checkbox], [role=radio], [role=switch],
  [role=slider], [role=spinbutton]`;

/**
 * @param {Element} element
 * @returns {element is TextField}
 */
export function isTextField(element) {
  const unwritten = /^(button|checkbox|file|hidden|image|radio|reset|submit)$/;
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !unwritten.test(element.type))
  );
}

/** @param {Element} element */
export function takesText(element) {
  return isTextField(element) || isRich(element) || hasEditContext(element);
}

/**
 * Whether its author marked it as a search field, or as part of a search form.
 * @param {Element} element
 */
export function isInSearch(element) {
  // The one in an open list searches that list's options, and Enter there may add a new one.
  if (ariaRole(element) === "searchbox") return !is(element, "[aria-autocomplete], [aria-controls]");
  return !!closest(element, (outer) => ariaRole(outer) === "search");
}

/** @type {WeakSet<Element>} */
const passwords = new WeakSet();

/**
 * A field stays a password field after its "show" button turns it into text.
 * @param {Element} element
 */
export function isPassword(element) {
  const marked = /^(current|new)-password$/.test(element.getAttribute("autocomplete") ?? "");
  if (element instanceof HTMLInputElement && (element.type === "password" || marked)) passwords.add(element);
  return passwords.has(element);
}

/** @type {WeakSet<Element>} */
const concealed = new WeakSet();

/** @param {Element} field */
export function conceal(field) {
  concealed.add(field);
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  return !!closest(control, (outer) => {
    // A disabled fieldset disables only its fields, and `:disabled` on each already says so.
    return outer.getAttribute("aria-disabled") === "true" || is(outer, ":disabled:not(fieldset)");
  });
}

/**
 * Null for what cannot be checked.
 * @param {Element} element
 */
export function isChecked(element) {
  const state = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  // A switch that is built on a checkbox often cancels its click, and keeps its state in the attribute.
  const isNative = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
  if (isNative && (state === null || ariaRole(element) !== "switch")) return element.checked;
  return state !== null || TOGGLE_ROLES.has(ariaRole(element)) ? state === "true" : null;
}

/**
 * What a field shows. A password's value is never read out.
 * @param {Element} element
 */
export function shownValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map(({ name }) => name).join(", ");
  // Its field has only a scrap of its text.
  if (surfaceOf(element)) return "";
  if (isTextField(element))
    return (isPassword(element) || concealed.has(element)) && element.value ? "•••" : element.value;
  const stated = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  return stated ?? (takesText(element) || ariaRole(element) === "combobox" ? drawnText(element) : "");
}

/**
 * The field that a caller means by a label, or by a wrapper around one field.
 * @param {Element} element
 * @param {(field: Element) => unknown} suits
 */
export function fieldBehind(element, suits) {
  if (suits(element)) return element;
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement);
  const labelled = label instanceof HTMLLabelElement ? label.control : null;
  if (labelled && suits(labelled)) return labelled;
  const inner = under(element, FIELDS).filter(suits);
  // An editor has helpers beside its field, which nobody is meant to use.
  const usable =
    inner.length > 1 ? inner.filter((field) => field.ariaHidden !== "true" && field.checkVisibility()) : inner;
  if (usable.length === 1) return usable[0];
  const around = closest(element, (outer) => is(outer, FIELDS) && suits(outer)) ?? fieldDrawing(element);
  return around && suits(around) ? around : null;
}

/**
 * The states worth a word in a digest.
 * @param {Element} element
 */
export function statesOf(element) {
  /** @param {string} name */
  const aria = (name) => element.getAttribute(`aria-${name}`);
  const type = element instanceof HTMLInputElement ? element.type : "";
  const states = {
    [type]: /^(password|file|date|time|month|week|datetime-local|color)$/.test(type),
    checked: isChecked(element) && aria("pressed") === null,
    pressed: aria("pressed") === "true",
    selected: aria("selected") === "true",
    expanded: aria("expanded") === "true" || is(element, "details[open] > summary"),
    collapsed:
      (aria("expanded") === "false" && ariaRole(element) !== "combobox") ||
      is(element, "details:not([open]) > summary"),
    required: element.hasAttribute("required") || aria("required") === "true",
    invalid: aria("invalid") === "true" || is(element, ":user-invalid"),
    readonly: isTextField(element) && element.readOnly && ariaRole(element) !== "combobox",
    disabled: isDisabled(element),
  };
  return Object.keys(states).filter((state) => states[state]);
}
