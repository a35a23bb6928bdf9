// Short waits inside the page, each with a limit.

import { bridge } from "../dom/bridge.js";
import { askHook } from "./ask_hook.js";

/** @import {AsyncCall} from "../types.js" */

/**
 * @param {(done: () => void) => unknown} start
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function atMost(start, ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    start(() => resolve(clearTimeout(timer)));
  });
}

/** A task of the lowest priority runs once the page has done all the work that it had queued. */
export function drained() {
  const { scheduler } = /** @type {any} */ (globalThis);
  return atMost((done) => scheduler.postTask(done, { priority: "background" }), 50);
}

/**
 * Resolves when the hook says that one timer has fired, or that all of the step's have.
 * @param {"fired" | "idle"} news
 * @param {number} ms
 */
export function heard(news, ms) {
  return atMost((done) => bridge.line?.addEventListener(news, done, { once: true }), ms);
}

/**
 * Between two keys: lets the page do what the last one set going, such as moving the focus.
 * @type {AsyncCall<"yieldToPage">}
 */
export async function yieldToPage() {
  await drained();
  if (askHook("busy?")) await heard("idle", 100);
}

/**
 * Scrolling reaches the page's listeners, and the browser's hit testing, with the next frame.
 * @type {AsyncCall<"painted">}
 */
export function painted() {
  return atMost((done) => requestAnimationFrame(() => requestAnimationFrame(done)), 200);
}

/**
 * Resolves soon after the page changes. Styles change without a mutation, hence the limit.
 * @type {AsyncCall<"changed">}
 */
export async function changed() {
  /** @type {MutationObserver | undefined} */
  let observer;
  await atMost((done) => {
    observer = new MutationObserver(() => requestAnimationFrame(done));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }, 50);
  observer?.disconnect();
}
