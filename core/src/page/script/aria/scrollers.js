// The elements that a wheel would scroll.

import { childElements, closest, styleOf } from "../dom/tree.js";
import { isLaidOut } from "./visibility.js";

/**
 * The nearest element, from this one up, that a wheel would scroll.
 * @param {Element} element
 */
export function scrollerOf(element) {
  return closest(element, isScroller) ?? document.scrollingElement ?? document.documentElement;
}

/** @param {Element} element */
export function isScroller(element) {
  if (element === document.documentElement) return false;
  if (element === document.body && styleOf(document.documentElement).overflow === "visible") return false;
  const { overflowX, overflowY } = styleOf(element);
  return (
    (/auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight) ||
    (/auto|scroll/.test(overflowX) && element.scrollWidth > element.clientWidth)
  );
}

/**
 * A pane that is only a rounding error too short does not count.
 * @param {Element} element
 */
export function scrollsDown(element) {
  return isScroller(element) && element.scrollHeight > element.clientHeight + 1;
}

/**
 * The largest scroller in or at `element`.
 * @param {Element} element
 * @returns {Element | undefined}
 */
export function innerScroller(element) {
  if (isScroller(element)) return element;
  const inner = childElements(element).flatMap((child) => (isLaidOut(child) && innerScroller(child)) || []);
  return inner.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
}
