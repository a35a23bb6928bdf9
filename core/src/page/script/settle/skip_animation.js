// Skips the wait for an animation. Widgets time theirs with a timer of the same length, such as the one that removes a
// ripple. That timer cannot be ignored, since it may also send a form, so it is fired early instead.

import { bridge } from "../dom/bridge.js";
import { closest } from "../dom/tree.js";
import { hookStatus } from "./ask_hook.js";

/** In milliseconds. Libraries add a little to an animation's length, so that it surely ends first. */
const TIMER_MARGIN = 10;
/** Bounds what is kept of a page that changes all the time. */
const MOST_CHANGES = 2000;

/** @type {MutationRecord[]} */
let changes = [];
/** @type {number[]} The lengths of the step's animations that were cut short. */
let cutShort = [];

const changeObserver = new MutationObserver((records) => {
  changes = changes.concat(records);
  if (changes.length > MOST_CHANGES) changeObserver.disconnect();
});

let isEnabled = false;

/** @param {boolean} wanted */
export function enableSkipping(wanted) {
  isEnabled = wanted;
}

/** From here on, what scripts change is the step's doing. */
export function watchChanges() {
  if (!isEnabled) return;
  [changes, cutShort] = [[], []];
  changeObserver.disconnect();
  changeObserver.observe(document, { subtree: true, childList: true, attributes: true });
}

/** @param {Animation} animation */
function lengthOf({ effect }) {
  const end = effect?.getComputedTiming().endTime;
  // One that follows the scroll position has no length in time.
  return typeof end === "number" ? Math.round(end) : Infinity;
}

/**
 * Those that a script set going. One that follows from the pointer or the focus is as long as a timer only by chance.
 * @param {Animation[]} animations
 */
function scripted(animations) {
  if (!animations.length) return [];
  const restyled = new Set(changes.flatMap(({ type, target }) => (type === "attributes" ? [target] : [])));
  const added = new Set(changes.flatMap(({ addedNodes }) => [...addedNodes]));
  return animations.filter(({ effect }) => {
    const target = effect instanceof KeyframeEffect ? effect.target : null;
    return target && (restyled.has(target) || closest(target, (outer) => added.has(outer)));
  });
}

/**
 * The next move toward the end of an animation that the step waits for, if it waits for one: first to finish what would
 * end before its timer, and then to fire the timer.
 * @returns {((done: () => void) => void) | null}
 */
export function shortcut() {
  const delay = hookStatus().skippableDelay;
  if (!delay || !changes.length) return null;
  /** @param {number} length */
  const isTimed = (length) => length <= delay && delay <= length + TIMER_MARGIN;
  const sooner = document
    .getAnimations()
    .filter((it) => it.playState === "running" && it.playbackRate > 0 && lengthOf(it) <= delay);
  const lengths = scripted(sooner).map(lengthOf);
  if (lengths.some(isTimed)) {
    return (done) => {
      cutShort = cutShort.concat(lengths);
      for (const animation of sooner) animation.finish();
      // Their events come with the next frame.
      requestAnimationFrame(done);
    };
  }
  if (!cutShort.some(isTimed)) return null;
  return (done) => {
    bridge.line?.addEventListener("fired", done, { once: true });
    bridge.line?.dispatchEvent(new Event("skip"));
  };
}
