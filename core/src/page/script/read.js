// Reads text, attributes and tables out of the page.

import { choose } from "./locate.js";
import { memo } from "./memo.js";
import { isDrawn } from "./reach.js";
import { ariaRole } from "./role.js";
import { isSelected, selectAll } from "./selectors.js";
import { checkLimit, textLength } from "./size.js";
import { isTextField, shownValue } from "./state.js";
import { collapse, drawnText } from "./text.js";
import { closest, parentOf, under } from "./tree.js";

/** @typedef {Record<string, string | null>} Row */

/**
 * What a field holds, or what any other element shows.
 * @param {Element} element
 */
export function textOf(element) {
  if (isTextField(element) || element instanceof HTMLSelectElement) return shownValue(element);
  return element instanceof HTMLInputElement ? element.value : drawnText(element);
}

/**
 * @param {Element} element
 * @param {string} name
 */
function attributeOf(element, name) {
  if (name === "value" && "value" in element) return isTextField(element) ? shownValue(element) : `${element.value}`;
  if (name === "checked" && element instanceof HTMLInputElement) return `${element.checked}`;
  const value = element.getAttribute(name);
  return value !== null && /^(href|src|action)$/.test(name)
    ? (URL.parse(value, element.baseURI)?.href ?? value)
    : value;
}

/**
 * `"a@href"` is an attribute of the first `a`; `"@id"` and `""` are the container's own attribute and text.
 * @param {Element} container
 * @param {string} field
 */
function readField(container, field) {
  const [, selector, attribute] = /^(.*?)(?:@([\w:-]+))?$/s.exec(field.trim()) ?? [];
  const isSelf = !selector.trim() || selector === "." || selector === ":scope";
  const matches = isSelf ? [container] : selectAll(selector, container);
  const element = matches.find(isDrawn) ?? matches[0] ?? (isSelected(container, selector) ? container : null);
  if (!element) return null;
  return attribute ? attributeOf(element, attribute) : textOf(element);
}

/**
 * A table's cells on a grid, with each spanning cell in every place that it covers.
 * @param {Element} table
 * @returns {{cells: Element[], isHeader: boolean}[]}
 */
export function gridOf(table) {
  const isTable = (/** @type {Element} */ outer) => /^(table|grid|treegrid)$/.test(ariaRole(outer));
  const rows = under(table, "tr, [role=row]").filter((row) => closest(row, isTable) === table && isDrawn(row));
  /** @type {Element[][]} */
  const grid = rows.map(() => []);
  rows.forEach((row, y) => {
    const cells = under(row, "td, th, [role$=cell], [role$=header]");
    let x = 0;
    for (const cell of cells.filter((next) => closest(parentOf(next), (outer) => ariaRole(outer) === "row") === row)) {
      if (!cell.checkVisibility()) continue;
      while (grid[y][x]) x++;
      const { colSpan = 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
      checkLimit("cells", (x + colSpan) * rows.length);
      for (const line of grid.slice(y, y + (rowSpan || rows.length)))
        for (let i = 0; i < colSpan; i++) line[x + i] = cell;
    }
  });
  const isHeading = (/** @type {Element} */ cell) => ariaRole(cell) === "columnheader" || !!cell.closest("thead");
  return grid.map((cells) => ({ cells: [...cells], isHeader: cells.length > 0 && cells.every(isHeading) }));
}

/** A cell that spans is read once. */
const cellText = memo((/** @type {Element} */ cell) => drawnText(cell));

/**
 * @param {Element} table
 * @returns {Row[]}
 */
function readTable(table) {
  const grid = gridOf(table);
  const start = Math.max(
    0,
    grid.findIndex((row) => !row.isHeader),
  );
  const headers = grid.every((row) => row.isHeader) ? grid : grid.slice(0, start);
  const width = grid.reduce((widest, row) => Math.max(widest, row.cells.length), 0);
  const [keys, taken] = [/** @type {string[]} */ ([]), new Set()];
  for (let x = 0; x < width; x++) {
    const titles = new Set(headers.map(({ cells }) => cells[x] && collapse(cellText(cells[x]))));
    const title = [...titles].filter(Boolean).join(" ") || `column${x + 1}`;
    keys.push(taken.has(title) ? `${title} ${x + 1}` : title);
    taken.add(keys[x]);
  }
  const body = grid.filter((row) => !row.isHeader && row.cells.length);
  return body.map(({ cells }) => Object.fromEntries(keys.map((key, x) => [key, cells[x] ? cellText(cells[x]) : null])));
}

/**
 * A row for each container. With no fields, a table gives its rows by column, and anything else its text.
 * @param {{target: import("./locate.js").Query, fields: Record<string, string> | null}} request
 * @returns {{rank: number, rows: Row[]}}
 */
export function extract({ target, fields }) {
  const { elements, rank } = choose(target);
  /** @param {Element} container */
  const rowsOf = (container) => {
    if (fields)
      return [Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, readField(container, field)]))];
    return /^(table|grid|treegrid)$/.test(ariaRole(container)) ? readTable(container) : [{ text: textOf(container) }];
  };
  // Containers that nest each repeat the text inside them.
  let length = 0;
  const rows = elements.flatMap((container) => {
    const own = rowsOf(container);
    checkLimit("text", (length += textLength(own)));
    return own;
  });
  return { rank, rows };
}
