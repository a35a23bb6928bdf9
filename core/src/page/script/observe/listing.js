// Lists a target's matches, with the properties that the caller asks for.

import { nameOf } from "../aria/name.js";
import { fieldBehind, isChecked, isDisabled, isPassword, isTextField, shownValue } from "../aria/state.js";
import { isOnShow } from "../aria/visibility.js";
import { memo } from "../dom/memo.js";
import { drawnText } from "../dom/text.js";
import { focusedElement, numberOf } from "../dom/tree.js";
import { choose } from "../locate/matches.js";

/** @import {Call} from "../types.js" */

const childPlaces = memo((/** @type {Element} */ parent) => new Map([...parent.children].map((it, i) => [it, i + 1])));

/**
 * A selector for the element alone, if the top document's `querySelector` can reach it.
 * @param {Element} element
 * @returns {string | null}
 */
function selectorPath(element) {
  if (window !== top || element.getRootNode() !== document) return null;
  const parent = element.parentElement;
  return parent ? `${selectorPath(parent)} > :nth-child(${childPlaces(parent).get(element)})` : ":root";
}

/** @type {Record<string, (element: Element) => unknown>} */
const LISTED = {
  name: nameOf,
  text: (element) => (element instanceof HTMLInputElement ? "" : drawnText(element)),
  textContent: (element) => element.textContent,
  html: (element) => element.innerHTML,
  value(element) {
    const field = fieldBehind(element, (inner) => isTextField(inner) || inner instanceof HTMLSelectElement) ?? element;
    return "value" in field && !isTextField(field) ? `${field.value}` : shownValue(field);
  },
  visible: isOnShow,
  enabled: (element) => !isDisabled(element),
  editable: (element) => !isDisabled(element) && !element.matches("[readonly], [aria-readonly=true]"),
  checked: (element) => isChecked(fieldBehind(element, (inner) => isChecked(inner) !== null) ?? element),
  focused: (element) => element === focusedElement(),
  tag: (element) => element.localName,
  path: selectorPath,
};

/**
 * @param {Element} element
 * @param {string} property
 */
function listedProperty(element, property) {
  if (property === "@value" && isPassword(element)) return shownValue(element);
  return property.startsWith("@") ? element.getAttribute(property.slice(1)) : LISTED[property](element);
}

/**
 * @param {Element} start
 * @param {string} xpath
 */
function alongXPath(start, xpath) {
  const found = document.evaluate(xpath, start, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i));
  return nodes.filter((node) => node instanceof Element);
}

/** @type {Call<"listing">} */
export function listing({ target, read, xpath }) {
  const { elements, rank } = choose(target, false, true);
  let listed = elements;
  try {
    if (xpath !== undefined) listed = [...new Set(elements.flatMap((element) => alongXPath(element, xpath)))];
  } catch {
    return { rank, elements: null };
  }
  /** @param {Element} element */
  const describe = (element) => Object.fromEntries(read.map((key) => [key, listedProperty(element, key)]));
  return { rank, elements: listed.map((element) => [numberOf(element), describe(element)]) };
}
