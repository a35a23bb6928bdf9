// Waits for the timers that a step set going.

import { bridge } from "../dom/bridge.js";
import { askHook, hookStatus } from "./ask_hook.js";
import { atMost, drained, heard } from "./pauses.js";
import { shortcut, watchChanges } from "./skip_animation.js";

/** @import {Cause, Pace, Settled} from "../types.js" */

/** @type {(Cause | undefined)[]} By the hook's numbers for them. */
const CAUSES = [undefined, "idle", "unclear", "input"];

/** From here on, timers are the step's. */
export function watchTimers() {
  watchChanges();
  bridge.line?.dispatchEvent(new Event("begin"));
}

/**
 * A page may attach its handlers at `load`, and until then its controls look ready and do nothing.
 * @param {number} ms
 * @returns {Promise<boolean>} Whether it waited.
 */
export async function awaitWantedLoad(ms) {
  if (document.readyState === "complete") return false;
  if (bridge.line && !askHook("load?") && !document.querySelector("[onload]")) return false;
  await atMost((done) => addEventListener("pageshow", done, { once: true }), ms);
  return true;
}

/**
 * Only the host knows whether the page awaits an answer, so it is asked before each shortcut.
 * @param {number} ms
 * @param {Pace} pace
 * @returns {Promise<boolean>} False if it has stopped to ask.
 */
export async function awaitTimers(ms, pace) {
  const end = performance.now() + ms;
  await drained();
  while (askHook("busy?") && performance.now() < end) {
    const move = pace === "wait" ? null : shortcut();
    if (move && pace === "ask") return false;
    await (move ? atMost(move, 100) : heard(pace === "wait" ? "idle" : "fired", end - performance.now()));
    if (pace === "skip") pace = "ask";
    await drained();
  }
  return true;
}

/**
 * What only the hook has seen of the step.
 * @returns {Settled}
 */
export function newsFromHook() {
  const { byInput, byTyping, printed, toldServiceWorker, causeOfFrames } = hookStatus();
  return { frames: CAUSES[causeOfFrames], due: { byInput, byTyping }, printed, toldServiceWorker };
}
