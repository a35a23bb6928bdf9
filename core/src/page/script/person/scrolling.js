// A step scrolls to its own element, so a person's scrolling counts only where it brings more into the page.

import { surfaceOf } from "../aria/editors.js";
import { scrollerOf } from "../aria/scrollers.js";
import { encloses, numberOf, under } from "../dom/tree.js";
import { factsAbout } from "../observe/facts.js";
import { finishTyping } from "./fields.js";
import { amend, begin, shown } from "./gestures.js";
import { decide } from "./keys.js";

/** @import {Deed} from "../types.js" */

/** In milliseconds: how long a turn of the wheel goes on scrolling, and how long the page takes to draw more. */
const [GLIDE, DRAWING] = [1000, 200];

/** @type {{scroller: Element, left: number, top: number, known: Set<Element>, until: number} | null} */
let scrolling = null;

/**
 * The person has set out to scroll whatever holds this element.
 * @param {Element} target
 * @param {number} [lasts]
 */
export function noteScrolling(target, lasts = GLIDE) {
  const [{ last }, until] = [shown, performance.now() + lasts];
  // An editor's own lines are part of the text that is being typed.
  if (last?.deed.type === "type" && encloses(surfaceOf(last.element) ?? last.element, target)) return endScrolling();
  if (scrolling && last?.element === scrolling.scroller && encloses(last.element, target)) {
    scrolling.until = until;
    return;
  }
  const scroller = scrollerOf(target);
  const known = new Set(under(scroller, "*"));
  scrolling = { scroller, left: scroller.scrollLeft, top: scroller.scrollTop, known, until };
}

export function endScrolling() {
  scrolling = null;
}

/**
 * A pane is known by what it is, since all that it says will change.
 * @param {Element} pane
 */
function describePane(pane) {
  const facts = factsAbout(pane, { reading: true, pressing: false, typed: [], most: 8 });
  const likeness = facts.likeness && { ...facts.likeness, name: undefined };
  return { node: numberOf(pane), facts: { ...facts, likeness, identity: { role: facts.identity?.role ?? "" } } };
}

/**
 * To the end is to the end, however far that is next time.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
const distance = (from, to, most) => Math.round(to > from && to >= most - 1 ? 10 * most : to - from);

/** @param {Event} event */
export function noteScroll({ target }) {
  const scrolled = target === document ? document.scrollingElement : target;
  if (!scrolling || scrolling.scroller !== scrolled || performance.now() > scrolling.until) return;
  const { scroller, left, top, known } = scrolling;
  const dx = distance(left, scroller.scrollLeft, scroller.scrollWidth - scroller.clientWidth);
  const dy = distance(top, scroller.scrollTop, scroller.scrollHeight - scroller.clientHeight);
  /** @type {Deed} */
  const deed = { type: "scroll", dx, dy };
  let gesture = shown.last;
  if (gesture?.deed.type === "scroll" && gesture.element === scroller) amend(gesture, deed);
  else {
    decide();
    finishTyping();
    gesture = begin(scroller, deed, () => (target === document ? [] : [describePane(scroller)]));
  }
  const own = gesture;
  setTimeout(() => {
    if (own.reaction !== "acted" && under(scroller, "*").some((element) => !known.has(element))) own.reaction = "acted";
  }, DRAWING);
}
