// What shows only while the pointer is on something else, as a menu may.

import { isControl } from "../aria/role.js";
import { FIELDS } from "../aria/state.js";
import { excerpt } from "../dom/text.js";
import { closest, encloses, everywhere, is, lineage, styleOf } from "../dom/tree.js";
import { isRow } from "../locate/durable.js";

const CONTROLS = `${FIELDS}, button, a, summary, [onclick], [role^=menuitem], [role=option], [role=button], [role=tab]`;
const MOST_CONTROLS = 3000;

/** @type {WeakMap<Element, Element>} For a control: what the pointer was on when it came to show. */
let revealers = new WeakMap();
/** @type {Set<Element> | null} */
let drawn = null;
/** @type {Element | null} */
let hovered = null;

export function drawnControls() {
  const controls = everywhere(CONTROLS).slice(0, MOST_CONTROLS);
  return new Set(controls.filter((control) => control.checkVisibility({ visibilityProperty: true })));
}

/**
 * Whether `control` is placed as something that a hover on `trigger` would show.
 * @param {Element} trigger
 * @param {Element} control
 */
function couldReveal(trigger, control) {
  /** @param {Element} outer */
  const floats = (outer) => /^(absolute|fixed)$/.test(styleOf(outer).position) && !encloses(outer, trigger);
  const holder = [...lineage(trigger)].slice(0, 4).find((outer) => encloses(outer, control));
  if (closest(control, floats)) return (!!holder && holder !== document.body) || is(trigger, "[aria-haspopup]");
  return !!holder && isRow(holder);
}

/**
 * A style shows it as the pointer arrives, and a script some time before the pointer moves on.
 * @param {Element} target
 * @param {Element | undefined} pressed What shows after a click on it is that click's doing.
 */
export function noteHover(target, pressed) {
  const trigger = closest(target, isControl) ?? target;
  const [now, before, earlier] = [drawnControls(), drawn, hovered];
  [drawn, hovered] = [now, trigger];
  const fresh = before ? now.difference(before) : new Set();
  const suspects = [trigger, earlier].filter((it) => it && !fresh.has(it) && !(pressed && encloses(pressed, it)));
  if (pressed && earlier && encloses(pressed, earlier)) return;
  for (const control of fresh) {
    const revealer = suspects.find(
      (it) => it?.isConnected && excerpt(it, 101).length <= 100 && couldReveal(it, control),
    );
    if (revealer) revealers.set(control, revealer);
  }
}

/** The page has come to rest, so what shows next is news. */
export function noteRest() {
  drawn ??= drawnControls();
}

/**
 * What has to be pointed at for the element to show, outermost first. It starts the watch afresh.
 * @param {Element} element
 */
export function takeRevealers(element) {
  /** @type {Element[]} */
  const chain = [];
  for (let next = revealers.get(element); next?.isConnected && !chain.includes(next); next = revealers.get(next)) {
    chain.unshift(next);
  }
  [revealers, drawn] = [new WeakMap(), null];
  return chain;
}
