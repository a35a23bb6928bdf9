// Reads an element's text.

import { chooseEditor, editableText, isPartlyDrawn } from "./editing.js";
import { isTextField, shownValue } from "./state.js";
import { drawnText } from "./text.js";

/**
 * What a field holds, or what any other element shows.
 * @param {Element} element
 */
export function textOf(element) {
  if (isTextField(element) || element instanceof HTMLSelectElement) return shownValue(element);
  if (element instanceof HTMLElement && element.contentEditable === "true") return editableText(element);
  return element instanceof HTMLInputElement ? element.value : drawnText(element);
}

/** @param {Element} element */
export function readText(element) {
  const needsCopying = isPartlyDrawn(element);
  if (needsCopying) chooseEditor(element);
  return { status: "ready", text: textOf(element), needsCopying };
}
