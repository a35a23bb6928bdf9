// Tells the host of each thing that a person does, and of what the page made of it.

import { effectOfClick } from "../act/click_effect.js";
import { nameOf } from "../aria/name.js";
import { normal } from "../dom/text.js";
import { allRoots, encloses, lineage, numberOf } from "../dom/tree.js";
import { forget } from "../dom/memo.js";
import { rowAround, textsIn } from "../locate/durable.js";
import { factsAbout } from "../observe/facts.js";
import { takeNews, watchForNews } from "../settle/news.js";
import { newsFromHook, watchTimers } from "../settle/timers.js";
import { drawnControls, noteRest } from "./reveals.js";

/** @import {Deed, Handled, Reaction, Sign} from "../types.js" */

/**
 * @typedef {object} Gesture
 * @property {number} id
 * @property {Element} element
 * @property {Deed} deed
 * @property {Handled[]} handled
 * @property {Handled[]} [asList] The field of the list that it pressed, whose name does not change with the choice.
 * @property {Reaction} reaction
 * @property {Set<Element>} drawn The controls that showed before it.
 * @property {string} looks How the element looked before it.
 * @property {number} at When the person last added to it.
 * @property {Gesture | null} before
 */

/** In milliseconds after an input: when the page is looked at. Only the first look can tell what the input itself did. */
const LOOKS = [350, 1000, 3000];
const PASSING_CLASS = /\S*(hover|focus|ripple)\S*/gi;

/**
 * `typed` is the values so far that may be what picks out a row, and `named` those that the task was said to be about.
 * @type {{last: Gesture | null, typed: string[], named: string[]}}
 */
export const shown = { last: null, typed: [], named: [] };

let lastId = 0;
/** @type {number[]} */
let timers = [];
/** @type {Event | null} */
let handling = null;
/** Observers run right after each listener, while the event that caused the change is still in dispatch. */
const observer = new MutationObserver((records) => {
  const adds = records.some(({ type, addedNodes }) => type === "characterData" || addedNodes.length);
  if (handling?.eventPhase && adds && shown.last) shown.last.reaction = "acted";
});

/**
 * Only this world has the function, so no page can call it.
 * @param {Sign} sign
 */
export function tell(sign) {
  Reflect.get(globalThis, "wellwornTell")?.(JSON.stringify(sign));
}

/** @param {Event} event The person's input, which the page is about to get. */
export function noteHandling(event) {
  handling = event;
}

/** @param {Element} element */
function looksOf(element) {
  const near = [...lineage(element)].slice(0, 4).filter((outer) => outer !== document.body);
  const marks = near.flatMap((outer) => [...outer.attributes].filter(({ name }) => /^(class|open|aria-)/.test(name)));
  const texts = marks.map(({ value }) => value.replace(PASSING_CLASS, "").trim());
  return `${element.isConnected} ${texts.filter(Boolean).join()}`;
}

/**
 * @param {Element} element
 * @param {boolean} pressing
 * @returns {Handled}
 */
export function describe(element, pressing) {
  // A value that is yet to be used may be anywhere in the page, and says nothing of what is merely near it.
  const row = shown.named.length ? rowAround(element, []) : null;
  const own = normal([nameOf(element), ...(row ? textsIn(row, null) : [])].join(" "));
  const typed = [...shown.named.filter((value) => own.includes(normal(value))), ...shown.typed];
  const facts = factsAbout(element, { reading: false, pressing, typed, most: 8 });
  return { node: numberOf(element), facts };
}

/**
 * Must be called before the page has had the input, which may change all that there is to know of the element.
 * @param {Element} element
 * @param {Deed} deed
 * @param {() => Handled[]} [handle]
 */
export function begin(element, deed, handle = () => [describe(element, deed.type === "click")]) {
  look(true);
  watchForNews();
  watchTimers();
  const [id, before, drawn, looks] = [++lastId, shown.last, drawnControls(), looksOf(element)];
  // Nothing looks further back than a list's opener, and a long recording must not keep every element alive.
  if (before?.before?.before) before.before.before.before = null;
  /** @type {Gesture} */
  const gesture = { id, element, deed, handled: handle(), reaction: "none", drawn, looks, at: 0, before };
  shown.last = gesture;
  observer.disconnect();
  for (const root of allRoots(document))
    observer.observe(root, { subtree: true, childList: true, characterData: true });
  tell({ begins: true, gesture: { id, deed, handled: gesture.handled } });
  lookSoon();
  return gesture;
}

/**
 * @param {Gesture} gesture
 * @param {Deed} deed What it has turned out to be.
 */
export function amend(gesture, deed) {
  gesture.deed = deed;
  tell({ gesture: { id: gesture.id, deed, handled: gesture.handled } });
  if (gesture === shown.last) lookSoon();
}

/** @param {boolean} isPrompt */
function lookAgain(isPrompt) {
  look(isPrompt);
  noteRest();
}

export function lookSoon() {
  timers.forEach(clearTimeout);
  if (shown.last) shown.last.at = performance.now();
  timers = LOOKS.map((delay, n) => setTimeout(lookAgain, delay, n === 0));
}

/**
 * @param {Gesture} gesture
 * @returns {Reaction}
 */
function reactionTo({ element, deed, reaction, drawn, looks, before }) {
  if (deed.type === "scroll") return reaction;
  const now = drawnControls();
  // What holds the field that was just left changes its looks for that reason alone.
  const holdsLast = [...lineage(element)].slice(0, 4).some((outer) => before && encloses(outer, before.element));
  const hasChanged = looksOf(element) !== looks && !(holdsLast && before?.deed.type === "type");
  if (reaction === "acted" || hasChanged || !now.isSubsetOf(drawn)) return "acted";
  return drawn.isSubsetOf(now) ? reaction : "dismissed";
}

/**
 * Says how the page stands.
 * @param {boolean} isPrompt It is soon enough after the input for any change to be its doing.
 */
export function look(isPrompt) {
  forget();
  if (!document.documentElement) return;
  const { last } = shown;
  if (last && isPrompt && performance.now() - last.at < 2 * LOOKS[0]) last.reaction = reactionTo(last);
  const [hook, outcome] = [newsFromHook(), last && { id: last.id, reaction: last.reaction, ...effectOfClick() }];
  tell({ news: { ...takeNews(), due: hook.due }, frames: hook.frames, outcome });
}

export function endGestures() {
  look(true);
  timers.forEach(clearTimeout);
  observer.disconnect();
  shown.last = null;
}
