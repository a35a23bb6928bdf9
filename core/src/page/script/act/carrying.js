// Files that come as data, to a browser that cannot open the host's.

import { onceNumbered } from "../dom/tree.js";

/** @import {Call} from "../types.js" */

/** @type {HTMLInputElement | null} */
let probe = null;
/** @type {File[]} */
let carried = [];

/** @type {Call<"startProbe">} */
export function startProbe() {
  [probe, carried] = [Object.assign(document.createElement("input"), { type: "file", multiple: true }), []];
  return probe;
}

/** @type {Call<"probedFiles">} */
export function probedFiles() {
  return [...(probe?.files ?? [])].map(({ size, lastModified }) => [size, Math.max(0, lastModified)]);
}

/** @type {Call<"carryFile">} */
export function carryFile({ place, name, kind, changed, data }) {
  const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  carried[place] = new File([carried[place] ?? "", bytes], name, { type: kind, lastModified: changed });
}

/** @type {Call<"giveFiles">} */
export function giveFiles({ node }) {
  const [element, dataTransfer] = [onceNumbered(node), new DataTransfer()];
  for (const file of carried.splice(0)) dataTransfer.items.add(file);
  if (element instanceof HTMLInputElement && element.type === "file") {
    element.files = dataTransfer.files;
    element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    element.dispatchEvent(new Event("change", { bubbles: true }));
    return true;
  }
  /** @param {string} type */
  const takes = (type) =>
    element?.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, composed: true, dataTransfer })) ===
    false;
  takes("dragenter");
  return takes("dragover") && takes("drop");
}
