// Lays a table's or a grid's cells out by row and column, and names its columns.

import { ariaRole } from "../aria/role.js";
import { isTextField } from "../aria/state.js";
import { isDrawn } from "../aria/visibility.js";
import { memo } from "../dom/memo.js";
import { checkLimit } from "../dom/size.js";
import { collapse, drawnText } from "../dom/text.js";
import { childrenOf, closest, is, parentOf, styleOf, under } from "../dom/tree.js";

/**
 * @typedef {object} Line
 * @property {Element[]} cells By column, with a spanning cell in every place that it covers.
 * @property {Element} row Or the first of its parts, where pinned columns have split it.
 * @property {number} index Its `aria-rowindex`, or 0.
 * @property {boolean} isHeader
 */

/** @typedef {Record<string, string | null>} Row */

const SORT_MARKS = /[▲▼△▽▴▾▵▿↑↓↕⇅⇵⬆⬇⬍\p{Co}]\ufe0f?/gu;
const SORT_ADVICE = /^\W*((click|activate|press) (\w+ )?to sort|(un)?sort(ed|able)?\b|(a|de)scending\W*$)/i;
/** A year is part of a heading. */
const COUNT = String.raw`(?!(19|20)\d\d\b)\d[\d,.]*[k+]?`;

/** @param {Element} element */
export const isTable = (element) => /^(table|grid|treegrid)$/.test(ariaRole(element));

/**
 * @param {Element} element
 * @param {string} name
 */
export function ariaNumber(element, name) {
  const number = Number(element.getAttribute(`aria-${name}`));
  return Number.isInteger(number) ? number : 0;
}

/** @type {(cell: Element) => string} A cell that spans is read once. */
export const cellText = memo((cell) => drawnText(cell));

/** @param {Element} row */
function cellsOf(row) {
  const isOwn = (/** @type {Element} */ cell) => closest(parentOf(cell), (outer) => ariaRole(outer) === "row") === row;
  return under(row, "td, th, [role$=cell], [role$=header]").filter((cell) => isOwn(cell) && cell.checkVisibility());
}

/**
 * @param {Element[]} rows
 * @returns {Line[]}
 */
function laidOut(rows) {
  /** @type {Line[]} */
  const lines = rows.map((row) => ({ cells: [], row, index: ariaNumber(row, "rowindex"), isHeader: false }));
  lines.forEach(({ cells, row }, y) => {
    let x = Math.max(0, ariaNumber(row, "colindex") - 1);
    for (const cell of cellsOf(row)) {
      if (ariaNumber(cell, "colindex") > 0) x = ariaNumber(cell, "colindex") - 1;
      while (cells[x]) x++;
      const { colSpan = Math.max(1, ariaNumber(cell, "colspan")), rowSpan = 1 } = /** @type {any} */ (cell);
      checkLimit("cells", (x + colSpan) * rows.length);
      for (const line of lines.slice(y, y + (rowSpan || rows.length)))
        for (let i = 0; i < colSpan; i++) line.cells[x + i] = cell;
    }
  });
  return lines;
}

/**
 * Joins the parts of each row. Parts that have a column in common are rows that a page has numbered badly.
 * @param {Line[]} parts
 */
function joined(parts) {
  /** @type {Map<number, Line>} */
  const byIndex = new Map();
  return parts.filter((part) => {
    const first = part.index ? byIndex.get(part.index) : undefined;
    if (!first || part.cells.some((_, x) => first.cells[x])) return byIndex.set(part.index, part);
    part.cells.forEach((cell, x) => (first.cells[x] = cell));
    return false;
  });
}

/**
 * A grid's row of filters under its headings.
 * @param {Line} line
 */
function isForFilters({ index, cells }) {
  const fields = index ? cells.flatMap((cell) => under(cell, "input").filter(isTextField)) : [];
  return (
    fields.length > 0 &&
    !cells.some(cellText) &&
    !!cells[cells.length - 1].closest("[class*=filter i], [class*=header i]")
  );
}

/**
 * A table's rows, in their order, less any that only repeat its headings.
 * @param {Element} table
 */
export function gridOf(table) {
  const rows = under(table, "tr, [role=row]").filter((row) => closest(row, isTable) === table && isDrawn(row));
  const lines = joined(laidOut(rows).filter(({ cells }) => cells.length));
  const isHeading = (/** @type {Element} */ cell) => ariaRole(cell) === "columnheader" || !!cell.closest("thead");
  lines.forEach((line, y) => {
    // The corner above the rows' own headings is often a plain cell.
    const hasCorner = y === 0 && line.cells.length > 2 && line.cells.every((cell, x) => is(cell, x ? "th" : "td"));
    line.isHeader = hasCorner || line.cells.every(isHeading) || (lines[y - 1]?.isHeader && isForFilters(line));
  });
  // A grid reuses its rows' elements in any order.
  if (lines.every(({ index }) => index)) lines.sort((a, b) => +b.isHeader - +a.isHeader || a.index - b.index);
  const headers = headersOf(lines);
  /** @param {Line} line */
  const repeatsHeadings = ({ cells, row }) =>
    (is(row, "tfoot > *") || cells.some((cell) => is(cell, "th, [role=columnheader]"))) &&
    cells.some(cellText) &&
    headers.some((header) => cells.every((cell, x) => headingOf(cell) === headingOf(header.cells[x] ?? cell)));
  return lines.filter((line, y) => y < headers.length || !repeatsHeadings(line));
}

/**
 * The rows at the top that name the columns. One cell across all of them, below those, is the title of a group.
 * @param {Line[]} lines
 */
export function headersOf(lines) {
  /** @param {Line} line */
  const isOneCell = ({ cells }) => cells.every((cell) => cell === cells[0]);
  const end = lines.findIndex((line, y) => !line.isHeader || (y > 0 && isOneCell(line) && !isOneCell(lines[y - 1])));
  return end < 0 ? lines : lines.slice(0, end);
}

/**
 * @param {Element} element
 * @returns {string[]}
 */
function phrasesIn(element) {
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Text) return child.data;
    return child instanceof Element && styleOf(child).display !== "none" && child.ariaHidden !== "true"
      ? phrasesIn(child)
      : [];
  });
}

/** @type {(cell: Element) => string} Without what changes as the table is sorted or filled. */
const headingOf = memo((cell) => {
  const whole = collapse(cellText(cell).replace(SORT_MARKS, ""));
  const phrases = phrasesIn(cell)
    .map((phrase) => collapse(phrase.replace(SORT_MARKS, "")))
    .filter((phrase) => phrase && whole.includes(phrase));
  const isCount = new RegExp(`^\\(?${COUNT}\\)?$`, "i");
  const words = phrases.filter((phrase) => !isCount.test(phrase) && !SORT_ADVICE.test(phrase));
  const isAll = words.join("").replaceAll(" ", "") === whole.replaceAll(" ", "");
  return (words.length && !isAll ? words.join(" ") : whole).replace(new RegExp(`(?<=\\S) ?\\(${COUNT}\\)$`), "");
});

/**
 * What the headers say above each column: plainly, and in full.
 * @param {Line[]} headers
 * @returns {[string, string][]}
 */
export function titlesOf(headers) {
  /** @type {[string, string][]} */
  const titles = [];
  /** @type {(x: number, read: (cell: Element) => string) => string} */
  const title = (x, read) =>
    [...new Set(headers.map(({ cells }) => cells[x] && read(cells[x])))].filter(Boolean).join(" ");
  for (const { cells } of headers)
    cells.forEach((_, x) => (titles[x] ??= [title(x, headingOf), title(x, (cell) => collapse(cellText(cell)))]));
  return titles;
}

/**
 * @param {[string, string][]} titles
 * @param {string[][]} body Each row's texts, by column.
 * @returns {Row[]}
 */
export function keyed(titles, body) {
  /** @type {Set<number>} A grid does not count the columns that it hides. */
  const used = new Set();
  for (const row of [titles, ...body]) row.forEach((_, x) => used.add(x));
  const uses = Map.groupBy(titles.filter(Boolean), ([plain]) => plain);
  /** @type {Map<string, number>} */
  const columns = new Map();
  for (const x of [...used].sort((a, b) => a - b)) {
    const [plain, full] = titles[x] ?? [];
    // In "Week 1" and "Week 2", the number is no count.
    const title = (uses.get(plain)?.length === 1 ? plain : full) || `column${x + 1}`;
    columns.set(columns.has(title) ? `${title} ${x + 1}` : title, x);
  }
  return body.map((texts) => Object.fromEntries([...columns].map(([key, x]) => [key, texts[x] ?? null])));
}
