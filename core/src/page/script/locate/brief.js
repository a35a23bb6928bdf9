// One element, as the host shows it in a line.

import { shownName } from "../aria/appearance.js";
import { isHandle, shownRole } from "../aria/clickables.js";
import { nameOf } from "../aria/name.js";
import { DIALOG_ROLES, FIELD_ROLES, LANDMARK_ROLES, ariaRole, looksClickable } from "../aria/role.js";
import { FIELDS, shownValue, statesOf } from "../aria/state.js";
import { clip, collapse, excerpt, normal } from "../dom/text.js";
import { is, lineage, numberOf, parentOf } from "../dom/tree.js";
import { isRow } from "./durable.js";

/** @import {Brief} from "../types.js" */

const SHOWN_OPTIONS = 5;

/**
 * Whether it is a picture, a list's item or a cell that works as a button.
 * @param {Element} element
 * @param {string} role
 */
export function isPressedItem(element, role) {
  const isItem = role === "img" || role === "listitem" || role === "cell" || role === "gridcell";
  return isItem && (looksClickable(element) || isHandle(element));
}

/**
 * What the page itself calls the element, with nothing guessed.
 * @param {Element} element
 */
export function statedName(element) {
  const isField = FIELD_ROLES.has(ariaRole(element)) || element instanceof HTMLInputElement;
  return nameOf(element) || (isField ? "" : excerpt(element, 100));
}

/**
 * @param {Element} element
 * @returns {Brief}
 */
export function brief(element) {
  const role = shownRole(element);
  const isField = FIELD_ROLES.has(role) || element instanceof HTMLInputElement;
  const isPressed = /^(button|link|tab|menuitem|clickable)$/.test(role) || isPressedItem(element, role);
  const name = isPressed && !isField ? shownName(element) : statedName(element);
  /** @type {Brief} */
  const line = {
    node: numberOf(element),
    role: /^(generic|none|paragraph)$/.test(role) ? "text" : role,
    name: clip(name, 200),
  };
  line.states = statesOf(element);
  if (isField) line.value = clip(collapse(shownValue(element) || drawnChoice(element)), 200) || undefined;
  if (role === "heading") line.level = headingLevel(element);
  if (element instanceof HTMLSelectElement) {
    line.options = [...element.options].slice(0, SHOWN_OPTIONS).map(({ label }) => clip(label, 60));
    line.optionCount = element.length;
  }
  return line;
}

/**
 * Many lists keep their input empty, and draw the choice beside it.
 * @param {Element} field
 */
function drawnChoice(field) {
  const wrappers = is(field, "input[role=combobox]") ? [...lineage(field)].slice(1, 3) : [];
  const bare = wrappers.filter((wrapper) => wrapper.querySelectorAll(`${FIELDS}, label, legend`).length === 1);
  const text = bare.map((wrapper) => excerpt(wrapper, 60)).find(Boolean) ?? "";
  return normal(text) === normal(nameOf(field)) || text.length > 60 ? "" : text;
}

/** @param {Element} heading */
export function headingLevel(heading) {
  const level = Number(heading.getAttribute("aria-level") ?? /^h(\d)$/.exec(heading.localName)?.[1]);
  return Number.isInteger(level) && level >= 1 && level <= 9 ? level : 2;
}

/**
 * What tells this element from its likes: its row's text, or the part of the page that it is in.
 * @param {Element} element
 */
export function contextOf(element) {
  const own = normal(excerpt(element, 80));
  for (const outer of lineage(parentOf(element))) {
    const role = ariaRole(outer);
    if (LANDMARK_ROLES.has(role) || DIALOG_ROLES.has(role) || role === "group") {
      if (nameOf(outer) || (role !== "form" && role !== "group")) return clip(nameOf(outer), 80) || role;
    }
    // The opening words of something as long as a chapter say nothing of an element deep inside it.
    const isLine =
      (isRow(outer) && outer.getElementsByTagName("*").length < 100) || role === "paragraph" || role === "heading";
    const text = isLine ? excerpt(outer, 80) : "";
    if (text && normal(text) !== own) return text;
  }
  return undefined;
}

/** @param {Element} element */
export function briefInContext(element) {
  return { ...brief(element), context: contextOf(element) };
}
