// The two ways in which an element that is no field can take text.

import { closest, parentOf } from "./tree.js";

/** @param {Element} field */
export const isRich = (field) => field instanceof HTMLElement && field.isContentEditable;

/** @param {Element} element */
export const hasEditContext = (element) => !!(/** @type {any} */ (element).editContext);

/**
 * The element that takes the focus for all of an editable region.
 * @param {Element} element
 */
export function editingHost(element) {
  return closest(element, (outer) => !isRich(parentOf(outer) ?? document.createElement("p"))) ?? element;
}
