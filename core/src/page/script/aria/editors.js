// Recognises text editors. A code editor takes its keys in a field that nobody sees, and draws its text beside that.

import { hasEditContext, isRich } from "../dom/editable.js";
import { labelsOf } from "../dom/labels.js";
import { memo } from "../dom/memo.js";
import { collapse, excerpt } from "../dom/text.js";
import { closest, everywhere, is, lineage, parentOf, styleOf } from "../dom/tree.js";

/** In pixels: a field that shows less than this of itself is there only for its keys. */
const NARROWEST = 24;
/** How far up from its field an editor's frame may be. */
const MOST_WRAPPERS = 6;
const LONGEST_CAPTION = 60;
const USABLE = "input, select, textarea, button, [contenteditable]";

/** @param {Element} element */
function isTiny(element) {
  const { width, height } = element.getBoundingClientRect();
  return width < NARROWEST || height < NARROWEST / 3;
}

/** @type {(field: Element) => Element | null} Where the text of an unseen field is drawn. */
export const surfaceOf = memo((field) => {
  const takesKeys = hasEditContext(field) || (field instanceof HTMLTextAreaElement && field.tabIndex >= 0);
  if (!takesKeys || field.getAttribute("aria-hidden") === "true") return null;
  if (styleOf(field).position !== "absolute" || !field.checkVisibility({ visibilityProperty: true })) return null;
  const holder = parentOf(field);
  if (!isTiny(field) && !(holder && isTiny(holder) && styleOf(holder).overflow === "hidden")) return null;
  const surface = [...lineage(holder)].slice(0, 3).find((outer) => !isTiny(outer));
  // A field that is hidden from the eye alone, as a trap for robots is, has no frame of its own.
  const { overflow, position } = styleOf(surface ?? field);
  return surface && overflow === "hidden" && position !== "static" ? surface : null;
});

/** @type {(document: Document) => Element[]} */
const unseenFields = memo(() => everywhere("textarea, [role=textbox]").filter(surfaceOf));

/**
 * The unseen field of the editor that draws this element.
 * @param {Element} element
 */
export function fieldDrawing(element) {
  return unseenFields(document).find((field) => closest(element, (outer) => outer === surfaceOf(field))) ?? null;
}

/**
 * Whether the page keeps the field's text in a model of its own, or may.
 * @param {Element} field
 */
export function isEditor(field) {
  return isRich(field) || hasEditContext(field) || !!surfaceOf(field);
}

/**
 * The labels of the hidden field of a form that an editor stands in for, which may be outside the editor's frame.
 * @param {Element} editor
 */
export function labelsOfReplaced(editor) {
  let outer = isEditor(editor) ? (editor === document.body ? frameElement : editor) : null;
  for (let depth = 0; outer && depth <= MOST_WRAPPERS; depth++, outer = outer.parentElement) {
    const before = outer.previousElementSibling;
    if (before?.localName === "textarea" && !before.checkVisibility()) return labelsOf(before);
  }
  return [];
}

/**
 * The words above an editor and its toolbar, or else those that it shows while it is empty.
 * @param {Element} editor
 */
export function captionOf(editor) {
  /** @param {Element} element */
  const isOwnPart = (element) => !element.checkVisibility() || is(element, "[role=toolbar], [class*=toolbar i]");
  for (const outer of [...lineage(surfaceOf(editor) ?? editor)].slice(0, MOST_WRAPPERS)) {
    let before = outer.previousSibling;
    while (before && (before instanceof Element ? isOwnPart(before) : !before.textContent?.trim()))
      before = before.previousSibling;
    const text = before instanceof Element ? excerpt(before, LONGEST_CAPTION) : collapse(before?.textContent ?? "");
    const isControl = before instanceof Element && (is(before, USABLE) || before.querySelector(USABLE));
    if (isControl || text.length > LONGEST_CAPTION || outer === document.body) break;
    if (text) return text;
  }
  return editor.getAttribute("data-placeholder") ?? "";
}
