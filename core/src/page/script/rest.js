// The two ends of a step inside the page: marking its start, and waiting for what it set going.

import { brief } from "./brief.js";
import { bridge } from "./bridge.js";
import { borrowClipboard, returnClipboard } from "./clipboard.js";
import { disarm, dropVerdict, verdict } from "./guard.js";
import { measure, shortcut, watchChanges } from "./hurry.js";
import { hasNewBusyRegion, noteBusyRegions } from "./loading.js";
import { forget } from "./memo.js";
import { notices, wall } from "./notices.js";
import { outcomeOfClick } from "./outcome.js";
import { openDialogs } from "./reach.js";
import { isPageTooLarge } from "./size.js";
import { numberOf } from "./tree.js";

/** What the caller has been told of, so that a step reports only what is new. */
let told = new Set();
let toldNext = told;

/** @type {Event | null} The step's latest request to save a link's target, which the page may refuse. */
let saving = null;
/** @type {any} */ (globalThis).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  if (event.downloadRequest !== null) saving = event;
});

/**
 * Puts a yes-or-no question to the hook in the page's world.
 * @param {"busy?" | "keys?"} question
 */
export function askHook(question) {
  return bridge.line?.dispatchEvent(new Event(question, { cancelable: true })) === false;
}

/** From here on, timers are the step's. */
export function begin() {
  dropVerdict();
  [told, saving] = [toldNext, null];
  bridge.refused.clear();
  watchChanges();
  noteBusyRegions();
  borrowClipboard();
  bridge.line?.dispatchEvent(new Event("begin"));
}

/**
 * @param {(done: () => void) => unknown} start
 * @param {number} ms
 * @returns {Promise<void>}
 */
function atMost(start, ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    start(() => resolve(clearTimeout(timer)));
  });
}

/** A task of the lowest priority runs once the page has done all the work that it had queued. */
function drained() {
  const { scheduler } = /** @type {any} */ (globalThis);
  return atMost((done) => scheduler.postTask(done, { priority: "background" }), 50);
}

/** Between two keys: lets the page do what the last one set going, such as moving the focus. */
export async function breathe() {
  await drained();
  if (askHook("busy?")) await heard("idle", 100);
}

/**
 * Resolves when the hook says that one timer has fired, or that all of the step's have.
 * @param {"fired" | "idle"} news
 * @param {number} ms
 */
function heard(news, ms) {
  return atMost((done) => bridge.line?.addEventListener(news, done, { once: true }), ms);
}

/** Scrolling reaches the page's listeners, and the browser's hit testing, with the next frame. */
export function painted() {
  return atMost((done) => requestAnimationFrame(() => requestAnimationFrame(done)), 200);
}

/** Resolves soon after the page changes. Styles change without a mutation, hence the limit. */
export async function changed() {
  /** @type {MutationObserver | undefined} */
  let observer;
  await atMost((done) => {
    observer = new MutationObserver(() => requestAnimationFrame(done));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }, 50);
  observer?.disconnect();
}

/**
 * Waits for the step's timers, then says what came of its input and what the page now shows. Only the host knows
 * whether the page awaits an answer, so it is asked before each shortcut.
 * @param {{ms: number, pace: "wait" | "ask" | "hurry"}} request
 */
export async function rest({ ms, pace }) {
  if (disarm()?.input === "blocked") return { verdict: verdict() };
  const end = performance.now() + ms;
  await drained();
  while (askHook("busy?") && performance.now() < end) {
    const move = pace === "wait" ? null : shortcut();
    if (move && pace === "ask") return { verdict: verdict(), couldHurry: true };
    await (move ? atMost(move, 100) : heard(pace === "wait" ? "idle" : "fired", end - performance.now()));
    if (pace === "hurry") pace = "ask";
    await drained();
  }
  forget();
  const seen = verdict();
  const outcome = {
    verdict: seen && { ...seen, ...outcomeOfClick() },
    closing: window.closed,
    downloading: saving?.defaultPrevented === false,
    frames: [undefined, "idle", "unclear", "input"][measure("frames")],
    dueIn: measure("due"),
    debounceIn: measure("debounce"),
    printed: !!measure("printed"),
    copied: returnClipboard(),
    busy: hasNewBusyRegion(),
  };
  saving = null;
  if (isPageTooLarge()) return outcome;
  const [shown, [dialog]] = [notices(), openDialogs(document)];
  /** @param {{node: number, text: string}} notice */
  const key = ({ node, text }) => `${node} ${text}`;
  const dialogKey = dialog && `${numberOf(dialog)}`;
  toldNext = new Set([...shown.map(key), dialogKey]);
  return {
    ...outcome,
    notices: shown.map((notice) => ({ ...notice, fresh: !told.has(key(notice)) })),
    modal: dialog && !told.has(dialogKey) ? brief(dialog) : undefined,
    wall: wall(),
  };
}
