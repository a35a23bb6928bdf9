// The isolated world's end of the line to `hook.js`.

import { bridge } from "../dom/bridge.js";

/** @import {HookStatus} from "../types.js" */

/**
 * Puts a yes-or-no question to the hook in the page's world.
 * @param {"busy?" | "keys?" | "load?"} question
 */
export function askHook(question) {
  return bridge.line?.dispatchEvent(new Event(question, { cancelable: true })) === false;
}

/** @returns {HookStatus} */
export function hookStatus() {
  // A document that came by an unusual way has no hook.
  let status = { byInput: 0, byTyping: 0, byStep: 0, skippableDelay: 0, printed: false, causeOfFrames: 0 };
  /** @param {Event} event */
  const hear = (event) => (status = /** @type {CustomEvent} */ (event).detail);
  bridge.line?.addEventListener("status", hear);
  bridge.line?.dispatchEvent(new Event("status?"));
  bridge.line?.removeEventListener("status", hear);
  return status;
}
