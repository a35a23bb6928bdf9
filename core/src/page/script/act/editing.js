// Puts text into an editor by the editor's own handlers, and reads it back with its line breaks and spaces.

import { surfaceOf } from "../aria/editors.js";
import { isTextField, takesText } from "../aria/state.js";
import { editingHost, isRich } from "../dom/editable.js";
import { forget } from "../dom/memo.js";
import { childrenOf, encloses, focusedElement, is, styleOf } from "../dom/tree.js";
import { yieldToPage } from "../settle/pauses.js";
import { guardKeys, notePaste } from "./guard.js";
import { begin } from "./step.js";

/** @import {AsyncCall, Call} from "../types.js" */

/** In pixels. */
const TALLEST_LINE = 100;

/** @type {Element | null} What the step is typing into. */
let edited = null;

/** @param {Element} field */
export function chooseEditor(field) {
  edited = field;
}

/**
 * The text of an editable element: a line for each block, and no placeholder.
 * @param {Element} element
 */
export function editableText(element) {
  const lines = [""];
  /** Whether the last line has anything in it yet, if only a `<br>` that holds it open. */
  let [isBegun, isBroken] = [false, false];
  const endLine = () => {
    if (isBegun) lines.push("");
    isBegun = isBroken = false;
  };
  /** @param {string} text */
  const write = (text) => {
    if (isBroken) lines.push("");
    lines[lines.length - 1] += text;
    [isBegun, isBroken] = [true, false];
  };
  // A break at the end of its block draws no line after it.
  const lineBreak = () => {
    write("");
    isBroken = true;
  };
  /** @param {Element} parent */
  const visit = (parent) => {
    const collapses = styleOf(parent).whiteSpaceCollapse === "collapse";
    for (const child of childrenOf(parent)) {
      if (child instanceof Text) {
        // Spaces that were typed are in its markup even where they are drawn as one.
        const text = collapses ? child.data.replace(/[ \t]*[\r\n]\s*/g, " ") : child.data;
        if (collapses && text === " " && !isBegun) continue;
        text.split("\n").forEach((part, i) => (i && lineBreak(), part && write(part)));
      } else if (child instanceof HTMLBRElement) lineBreak();
      else if (child instanceof Element && !isOrnament(child)) {
        const isBlock = !/^(inline|contents)/.test(styleOf(child).display);
        if (isBlock) endLine();
        visit(child);
        if (isBlock) endLine();
      }
    }
  };
  visit(element);
  if (!isBegun) lines.pop();
  return lines
    .join("\n")
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u00a0", " ");
}

/** @param {Element} element */
function isOrnament(element) {
  const { display, position, pointerEvents } = styleOf(element);
  const isApart = position === "absolute" || pointerEvents === "none" || is(element, "[aria-hidden=true]");
  return display === "none" || (isApart && is(element, "[contenteditable=false]"));
}

/**
 * Whether only the editor's own copy has all of its text. In a long one, an empty block stands for the lines out of view.
 * @param {Element} field
 */
export function isPartlyDrawn(field) {
  /** @param {Element} block */
  const isGap = (block) => !block.firstChild && block.clientHeight > TALLEST_LINE && is(block, "div[style*=height]");
  return !!surfaceOf(field) || (isRich(field) && [...field.children].some(isGap));
}

/** @param {Element} field */
const drawnIn = (field) => (isRich(field) && !isPartlyDrawn(field) ? editableText(field) : null);

/**
 * After any press, which may have replaced the editor with its real self.
 * @type {Call<"focusEditor">}
 */
export function focusEditor({ toRead }) {
  const focus = focusedElement();
  if (!edited?.isConnected && focus && takesText(focus)) edited = focus;
  if (!(edited instanceof HTMLElement) || !edited.isConnected) return { status: "unfocused" };
  const host = /** @type {HTMLElement} */ (editingHost(edited));
  begin();
  if (!encloses(host, focus)) host.focus();
  forget();
  if (!encloses(host, focusedElement())) return { status: "unfocused" };
  if (!toRead && is(host, "textarea[readonly], [aria-readonly=true]")) return { status: "readonly" };
  guardKeys(host, false);
  const held = drawnIn(edited);
  return { status: "ready", held, isWhole: host === edited, keepsSpaces: keepsSpaces(edited) };
}

/** @param {Element} field */
function keepsSpaces(field) {
  return !isRich(field) || styleOf(field).whiteSpaceCollapse !== "collapse";
}

/**
 * Keys would select all of the editor, and only a part of it is meant.
 * @type {AsyncCall<"selectPart">}
 */
export async function selectPart({ atEnd }) {
  if (edited) getSelection()?.selectAllChildren(edited);
  if (atEnd) getSelection()?.collapseToEnd();
  await yieldToPage();
}

/**
 * Gives the editor a clipboard of the step's own, so that the user's is never touched.
 * @param {"paste" | "copy"} type
 * @param {DataTransfer} clipboardData
 * @returns {boolean} Whether the editor handled it.
 */
function offerClipboard(type, clipboardData) {
  const focus = focusedElement();
  if (!edited || !focus || !encloses(editingHost(edited), focus)) return false;
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !focus.dispatchEvent(event);
}

/**
 * Pasted text is taken as it is, where typed text is indented and has its brackets closed.
 * @type {Call<"pasteText">}
 */
export function pasteText({ text, asMarkup }) {
  const clipboard = new DataTransfer();
  clipboard.setData("text/plain", text);
  if (asMarkup) {
    const paragraphs = text.split("\n").map((line) => {
      const paragraph = document.createElement("p");
      paragraph.setAttribute("style", "white-space: pre-wrap");
      paragraph.append(line || document.createElement("br"));
      return paragraph.outerHTML;
    });
    clipboard.setData("text/html", paragraphs.join(""));
  }
  const caret = () => getSelection()?.anchorNode;
  const [focus, anchor] = [focusedElement(), caret()];
  // Some editors move the caret to a bin of their own, and read what the browser has pasted there a moment later.
  const isDiverted = () => focusedElement() !== focus || caret() !== anchor;
  const isTaken =
    offerClipboard("paste", clipboard) || (isDiverted() && document.execCommand("insertText", false, text));
  if (isTaken) notePaste();
  return isTaken;
}

/**
 * What the editor shows, unless it draws its text apart from its field, or its text has gone on into other fields.
 * @type {Call<"drawnInEditor">}
 */
export function drawnInEditor() {
  const focus = focusedElement();
  if (!edited?.isConnected || (focus && takesText(focus) && !encloses(editingHost(edited), focus))) {
    return { hasMovedOn: true };
  }
  return { text: drawnIn(edited), hasMovedOn: false };
}

/**
 * With all of it selected: the editor's own text, whether or not it has drawn every line.
 * @type {AsyncCall<"copiedFromEditor">}
 */
export async function copiedFromEditor() {
  await yieldToPage();
  const clipboard = new DataTransfer();
  offerClipboard("copy", clipboard);
  return clipboard.types.includes("text/plain") ? clipboard.getData("text/plain") : heldForCopying();
}

/**
 * An editor that leaves the copying to the browser has put its text in its field for that.
 * @returns {string | null}
 */
function heldForCopying() {
  if (edited && surfaceOf(edited) && isTextField(edited)) return edited.value;
  return /** @type {any} */ (edited)?.editContext?.text ?? null;
}

/**
 * The same within one event of a person's, who is leaving the editor. Editors take these keys from a script too.
 * @param {Element} field
 */
export function copyWhole(field) {
  const command = /Mac/.test(navigator.platform) ? { metaKey: true } : { ctrlKey: true };
  /** @param {KeyboardEventInit} key */
  const press = (key) =>
    !field.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
  if (!press({ key: "a", code: "KeyA", keyCode: 65, ...command })) return null;
  const clipboard = new DataTransfer();
  edited = field;
  offerClipboard("copy", clipboard);
  const text = clipboard.types.includes("text/plain") ? clipboard.getData("text/plain") : heldForCopying();
  press({ key: "ArrowRight", code: "ArrowRight", keyCode: 39 });
  return text?.replaceAll("\r\n", "\n") ?? null;
}
