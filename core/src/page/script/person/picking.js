// Pointing at a text or a table, to make it an output of the flow.

import { excerpt } from "../dom/text.js";
import { closest, is, numberOf } from "../dom/tree.js";
import { isRow } from "../locate/durable.js";
import { isTable } from "../observe/tables.js";
import { look, shown, tell } from "./gestures.js";
import { outline } from "./bar.js";

/** @import {Mode} from "../types.js" */

/**
 * A list is given by one of its rows, which stands for all of its kind.
 * @param {Element} target
 * @param {Mode} mode
 */
function pickable(target, mode) {
  if (mode === "rows") return closest(target, isTable) ?? closest(target, isRow);
  return closest(target, (outer) => !!excerpt(outer, 1) || is(outer, "input, textarea, select"));
}

/**
 * @param {Element} target
 * @param {Mode} mode
 */
export function aimPick(target, mode) {
  const element = pickable(target, mode);
  outline(mode === "rows" && element && !isTable(element) ? element.parentElement : element);
}

/**
 * Says whether there was anything to take.
 * @param {Element} target
 * @param {Mode} mode
 */
export function pick(target, mode) {
  const element = pickable(target, mode);
  if (!element) return false;
  look(true);
  shown.last = null;
  tell({ picked: { node: numberOf(element), isRows: mode === "rows" } });
  return true;
}
