// A row's actions that its style sheet shows only while the pointer is on the row.

import { isOnShow } from "../aria/visibility.js";
import { memo } from "../dom/memo.js";
import { closest, is, lineage, parentOf } from "../dom/tree.js";
import { isRow } from "./durable.js";

const SHOWING = ["display", "visibility", "left", "position", "clip-path", "width", "max-height"];

/**
 * @param {CSSRuleList} rules
 * @returns {string[]}
 */
function hoverSelectorsIn(rules) {
  return [...rules].flatMap((rule) => {
    if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? hoverSelectorsIn(rule.cssRules) : [];
    const shows = rule.selectorText.includes(":hover") && SHOWING.some((name) => rule.style.getPropertyValue(name));
    // Only the selectors of its list that name something inside what is hovered.
    const selectors = shows
      ? rule.selectorText.split(/,(?![^(]*\))/).filter((it) => /:hover.*[ >]/.test(it.trim()))
      : [];
    return selectors.map((selector) => selector.replace(/:not\(:hover\)|:hover/g, ":is(*)"));
  });
}

/** @type {(document: Document) => string} Selects what a hover on something around it shows or hides. */
const shownByHover = memo(() => {
  const selectors = [...document.styleSheets].flatMap((sheet) => {
    try {
      return hoverSelectorsIn(sheet.cssRules);
    } catch {
      // Another origin's sheet cannot be read.
      return [];
    }
  });
  return `:is(${selectors.join()})`;
});

/**
 * The row that has to be pointed at for the element to show.
 * @param {Element} element
 */
export function rowToHover(element) {
  const row = isOnShow(element) ? null : closest(parentOf(element), (outer) => isRow(outer) && isOnShow(outer));
  const holders = [...lineage(element)];
  return row && holders.slice(0, holders.indexOf(row)).some((it) => is(it, shownByHover(document))) ? row : null;
}
