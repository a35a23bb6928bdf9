// The `<label>` elements of a field.

import { memo } from "./memo.js";

/** @type {(root: Node) => Map<Element, Element[]>} Each `labels` lookup scans the document, so it is done once. */
const labelsIn = memo((root) => {
  const labels = new Map();
  for (const label of /** @type {Document} */ (root).querySelectorAll("label")) {
    if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  }
  return labels;
});

/** @param {Element} element */
export function labelsOf(element) {
  const isLabelable = "labels" in element || element.localName.includes("-");
  return isLabelable ? (labelsIn(element.getRootNode()).get(element) ?? []) : [];
}
