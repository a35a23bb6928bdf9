// Files into and out of the page.

import { ariaRole } from "../aria/role.js";
import { fieldBehind, isDisabled } from "../aria/state.js";
import { is, numberOf } from "../dom/tree.js";
import { aimAt, unsuited } from "./aim.js";
import { begin } from "./step.js";

/** @import {Call, Operation} from "../types.js" */

/**
 * The file input behind the element, if there is one.
 * @param {Element} element
 */
function fileInput(element) {
  const input = fieldBehind(element, (field) => is(field, "input[type=file]"));
  return input instanceof HTMLInputElement ? input : null;
}

/** @type {Operation<"fileField">} */
export function fileField(element, { count }) {
  const input = fileInput(element);
  if (!input) return { status: "ready" };
  if (isDisabled(input)) return { status: "disabled" };
  if (input.webkitdirectory) return unsuited("takes a folder, and only files can be uploaded");
  if (count > 1 && !input.multiple) return { status: "rejected", why: `takes one file, and ${count} were given` };
  begin();
  return { status: "ready", input: numberOf(input) };
}

/**
 * Has the browser save what this document shows.
 * @type {Call<"saveDocument">}
 */
export function saveDocument() {
  const link = /** @type {HTMLAnchorElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "a"));
  Object.assign(link, { href: location.href, download: "" }).click();
}

/** @type {Event | null} */
let lastDragEvent = null;

/** @param {Event} event */
const noteDragEvent = (event) => void (lastDragEvent = event);

/**
 * Where to drop files. A control is for pressing, though the page around it may swallow any drop.
 * @type {Operation<"dropZone">}
 */
export function dropZone(element) {
  const aim = /^(button|link)$/.test(ariaRole(element)) && element.clientHeight < 60 ? null : aimAt(element, null);
  begin();
  lastDragEvent = null;
  for (const type of ["dragover", "drop"]) addEventListener(type, noteDragEvent, true);
  return { status: "ready", point: aim?.status === "ready" ? aim.point : null };
}

/** @type {Call<"tookDragEvent">} */
export function tookDragEvent({ type }) {
  return lastDragEvent?.type === type && lastDragEvent.defaultPrevented;
}
