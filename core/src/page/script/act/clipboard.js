// Keeps a step's copying and pasting to a clipboard of the session's own. The user's is never read or written.

import { isPassword, isTextField } from "../aria/state.js";
import { bridge } from "../dom/bridge.js";
import { focusedElement } from "../dom/tree.js";

/** @import {Call} from "../types.js" */

/** A person may use the window between steps. The limit is for a host that dies during one. */
let ownUntil = 0;
/** What a paste gives: what was last copied in this document, or what the host has passed in. */
let clipboardText = "";
/** @type {string | undefined} */
let copiedInStep;

export function borrowClipboard() {
  [ownUntil, copiedInStep] = [performance.now() + 60_000, undefined];
  for (const type of ["copy", "cut", "paste"]) addEventListener(type, replaceClipboardEvent, true);
}

/** Gives what the step copied. */
export function returnClipboard() {
  // A page may copy once the answer to its request has come, which the host has yet to wait for.
  ownUntil = Math.min(ownUntil, performance.now() + 6000);
  return copiedInStep;
}

/** @type {Call<"fillClipboard">} */
export function fillClipboard({ text }) {
  clipboardText = text;
}

function selectedText() {
  const field = focusedElement();
  return field && isTextField(field) && isPassword(field) ? "" : `${getSelection()}`;
}

/** @param {Event} event */
function replaceClipboardEvent(event) {
  if (!event.isTrusted || performance.now() > ownUntil) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const clipboardData = new DataTransfer();
  if (event.type === "paste") clipboardData.setData("text/plain", clipboardText);
  const [target] = event.composedPath();
  const own = new ClipboardEvent(event.type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  const isLeftToBrowser = target.dispatchEvent(own);
  if (event.type === "paste") return void (isLeftToBrowser && document.execCommand("insertText", false, clipboardText));
  const text = isLeftToBrowser ? selectedText() : clipboardData.getData("text/plain");
  if (text) clipboardText = copiedInStep = text;
  if (event.type === "cut" && isLeftToBrowser && text) document.execCommand("delete");
}

// The hook puts the page's calls of `navigator.clipboard` here. Cancelling one answers it.
bridge.line?.addEventListener("clipboard", (event) => {
  if (performance.now() > ownUntil) return;
  event.preventDefault();
  const written = /** @type {CustomEvent} */ (event).detail;
  if (typeof written === "string") clipboardText = copiedInStep = written;
  else bridge.line?.dispatchEvent(new CustomEvent("clipboardText", { detail: clipboardText }));
});
