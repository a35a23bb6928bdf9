// Files into and out of the page.

import { fileInput, unsuited } from "./actions.js";
import { aimAt } from "./aim.js";
import { begin } from "./rest.js";
import { ariaRole } from "./role.js";
import { isDisabled } from "./state.js";
import { numberOf } from "./tree.js";

/**
 * The input that takes the files. With none, the element is expected to open a chooser.
 * @param {Element} element
 * @param {{count: number}} request
 */
export function fileField(element, { count }) {
  const input = fileInput(element);
  if (!input) return { status: "ready" };
  if (isDisabled(input)) return { status: "disabled" };
  if (input.webkitdirectory) return unsuited("takes a folder, and only files can be uploaded");
  if (count > 1 && !input.multiple) return { status: "rejected", why: `takes one file, and ${count} were given` };
  begin();
  return { status: "ready", input: numberOf(input) };
}

/** Has the browser save what this document shows. */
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
 * @param {Element} element
 */
export function dropZone(element) {
  const aim = /^(button|link)$/.test(ariaRole(element)) && element.clientHeight < 60 ? null : aimAt(element, null);
  begin();
  lastDragEvent = null;
  for (const type of ["dragover", "drop"]) addEventListener(type, noteDragEvent, true);
  return { status: "ready", point: aim?.status === "ready" ? aim.point : null };
}

/** @param {{type: string}} request */
export function tookDragEvent({ type }) {
  return lastDragEvent?.type === type && lastDragEvent.defaultPrevented;
}
