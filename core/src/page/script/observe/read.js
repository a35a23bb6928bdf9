// Reads an element's text.

import { chooseEditor, editableText, isPartlyDrawn } from "../act/editing.js";
import { isTextField, shownValue } from "../aria/state.js";
import { isLaidOut } from "../aria/visibility.js";
import { drawnText } from "../dom/text.js";
import { styleOf } from "../dom/tree.js";

/** @import {Call, Operation} from "../types.js" */

/**
 * What a field holds, or what any other element shows.
 * @param {Element} element
 */
export function textOf(element) {
  if (isTextField(element) || element instanceof HTMLSelectElement) return shownValue(element);
  if (element instanceof HTMLElement && element.contentEditable === "true") return editableText(element);
  return element instanceof HTMLInputElement ? element.value : drawnText(element);
}

/** @type {Operation<"text">} */
export function readText(element, { ifShown }) {
  if (ifShown && !(isLaidOut(element) && styleOf(element).visibility === "visible")) return { status: "hidden" };
  // Copying is input, which a check must not send.
  const needsCopying = !ifShown && isPartlyDrawn(element);
  if (needsCopying) chooseEditor(element);
  return { status: "ready", text: textOf(element), needsCopying };
}

/** @type {Call<"pageText">} */
export function pageText() {
  return document.documentElement ? textOf(document.documentElement) : "";
}
