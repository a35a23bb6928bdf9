// Files into and out of the page.

import { fileInput, unsuited } from "./actions.js";
import { begin } from "./rest.js";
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
