// Finds a page's main table or list, and all the rows of one row's kind.

import { ariaRole } from "../aria/role.js";
import { FAINT, isOnShow, openDialogs, reachOf } from "../aria/visibility.js";
import { excerpt } from "../dom/text.js";
import { childElements, closest, encloses, everywhere, is, parentOf } from "../dom/tree.js";
import { classSelector, durableTargets, isRow } from "../locate/durable.js";
import { choose } from "../locate/matches.js";
import { ariaNumber, gridOf, isTable } from "./tables.js";

/** @import {Call, Locator, Operation} from "../types.js" */

/** A row counts for no more of its text than this, so that many short rows beat a few long sections. */
const LONGEST_ROW = 150;
const FEWEST_CARDS = 3;
const AROUND_CONTENT = /^(navigation|banner|contentinfo|complementary|menu|menubar|tablist|listbox|toolbar|search)$/;

/** @param {Element} element */
const targetOf = (element) => durableTargets(element, { reading: true, most: 1 })[0];

/**
 * A target for the row and its likes.
 * @param {Element} row
 * @returns {Locator | undefined}
 */
function likesOf(row) {
  const parent = parentOf(row);
  const [first] = classSelector(row).split(/(?<=\.[^.]+)(?=\.)/);
  const isShared = parent && childElements(parent).filter((other) => is(other, first)).length > 1;
  const query = parent && { css: `:scope > ${isShared ? first : CSS.escape(row.localName)}`, within: targetOf(parent) };
  return query?.within && choose(query).elements.includes(row) ? query : undefined;
}

/**
 * What a ref to a row stands for. Any other element stands for itself.
 * @type {Operation<"kindOfRow">}
 */
export function kindOfRow(element, { byColumn }) {
  if (isTable(element)) return { status: "ready" };
  const table = byColumn && ariaRole(element) === "row" ? closest(element, isTable) : null;
  const isOneOfMany = isRow(element) || element.localName === element.nextElementSibling?.localName;
  return { status: "ready", target: table ? targetOf(table) : isOneOfMany ? likesOf(element) : undefined };
}

/** @param {Element[]} rows */
function weightOf(rows) {
  const sample = rows.slice(0, 20);
  return (sample.reduce((sum, row) => sum + excerpt(row, LONGEST_ROW).length, 0) / sample.length) * rows.length;
}

/** @returns {Generator<{element: Element, weight: number}>} A table, or the first row of a list. */
function* tablesAndLists() {
  for (const table of everywhere("table, [role$=grid], [role=table]").filter(isTable)) {
    const grid = table.querySelector("table") ? [] : gridOf(table);
    const rows = grid.filter(({ isHeader }) => !isHeader).map(({ row }) => row);
    // With headings it is data, though a search may have left it a single row, or none.
    const weight = (rows.length && weightOf(rows)) + (rows.length < grid.length ? 5 * LONGEST_ROW : 0);
    if (weight) yield { element: table, weight: 2 * weight + ariaNumber(table, "rowcount") };
  }
  for (const parent of everywhere(":is(ul, ol):has(> li), :has(> :nth-child(3))")) {
    if (is(parent, "head, select, p, pre, svg *, table, thead, tbody, tr") || closest(parent, isGrid)) continue;
    const rows = childElements(parent).filter((child) => isRow(child) || is(child, "a, p[class]"));
    for (const run of Map.groupBy(rows, (row) => `${row.localName} ${row.classList[0]}`).values()) {
      if (run.length >= FEWEST_CARDS || is(run[0], "li, article")) yield { element: run[0], weight: weightOf(run) };
    }
  }
}

/** @param {Element} element */
const isGrid = (element) => isTable(element) && element.localName !== "table";

/** @type {Call<"mainRows">} */
export function mainRows() {
  const [dialog] = openDialogs(document);
  const hasMain = everywhere("main, [role=main]").length > 0;
  /** @param {Element} element */
  const prominence = (element) => {
    if (!isOnShow(element) || closest(element, (outer) => AROUND_CONTENT.test(ariaRole(outer)))) return 0;
    if (dialog && encloses(dialog, element)) return 4;
    const isAside = reachOf(element) < FAINT || (hasMain && !closest(element, (outer) => ariaRole(outer) === "main"));
    return isAside ? 0.1 : 1;
  };
  const scored = [...tablesAndLists()].map(({ element, weight }) => ({ element, score: weight * prominence(element) }));
  const best = scored.reduce((most, next) => (next.score > most.score ? next : most), scored[0]);
  const target = best?.score && (isTable(best.element) ? targetOf(best.element) : likesOf(best.element));
  return target ? { target, score: best.score } : null;
}
