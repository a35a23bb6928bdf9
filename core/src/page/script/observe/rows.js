// Reads rows. A grid or a list may draw only those that are in view, and is then scrolled through.

import { isScroller, scrollsDown } from "../aria/scrollers.js";
import { isTextField, shownValue } from "../aria/state.js";
import { isDrawn } from "../aria/visibility.js";
import { forget } from "../dom/memo.js";
import { textCounter } from "../dom/size.js";
import { closest, lineage, parentOf } from "../dom/tree.js";
import { choose } from "../locate/matches.js";
import { isSelected, selectAll } from "../locate/selectors.js";
import { changed, painted } from "../settle/pauses.js";
import { textOf } from "./read.js";
import { ariaNumber, cellText, gridOf, headersOf, isTable, keyed, titlesOf } from "./tables.js";

/** @import {AsyncCall, Call, Reading, WantedRows} from "../types.js" */

/**
 * What is drawn of a container now. A row is known by its place, since its element may be used again for another.
 * @typedef {object} View
 * @property {[string, string][]} titles
 * @property {{element: Element, index: number, texts: (string | null)[], parts: Element[]}[]} rows
 * @property {number} rowCount What the page says there are in all, or 0.
 * @property {number} columnCount
 */

/** How many changes of the page a row that is still blank is given, to be filled in. */
const MOST_WAITS = 40;
/** A view that is short of rows or cells, and has stayed so for this many looks, has no more. */
const MOST_STILLS = 6;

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
 * @param {Element} table
 * @returns {View}
 */
function viewOfTable(table) {
  const grid = gridOf(table);
  const body = grid.filter(({ isHeader }) => !isHeader);
  return {
    titles: titlesOf(headersOf(grid)),
    rows: body.map(({ row, index, cells }) => ({ element: row, index, texts: cells.map(cellText), parts: cells })),
    rowCount: Math.max(0, ariaNumber(table, "rowcount") - (grid.length - body.length)),
    columnCount: ariaNumber(table, "colcount"),
  };
}

/**
 * @param {Element[]} elements
 * @param {WantedRows["fields"]} fields
 * @returns {View}
 */
function viewOfList(elements, fields) {
  const entries = Object.entries(fields ?? { text: "" });
  // Containers that nest each repeat the text inside them.
  const count = textCounter();
  const rows = elements.map((element) => {
    const texts = entries.map(([, field]) => readField(element, field));
    count(texts);
    return { element, index: ariaNumber(element, "posinset"), texts, parts: [element] };
  });
  const rowCount = elements.length ? Math.max(0, ariaNumber(elements[0], "setsize")) : 0;
  return { titles: entries.map(([key]) => [key, key]), rows, rowCount, columnCount: 0 };
}

/**
 * A view for each table, or else one of all the matches.
 * @param {WantedRows} wanted
 */
function viewsOf({ target, fields }) {
  const { elements, rank } = choose(target);
  const hasTable = !fields && elements.some(isTable);
  const alone = (/** @type {Element} */ it) => (isTable(it) ? viewOfTable(it) : viewOfList([it], null));
  return { rank, views: hasTable ? elements.map(alone) : [viewOfList(elements, fields)] };
}

/**
 * What has to be scrolled for more rows, and for more columns, if the view lacks any.
 * @param {View} view
 */
function scrollersOf({ rows, rowCount, columnCount }) {
  const filled = rows.filter(({ texts }) => texts.some(Boolean));
  const [first, last] = [filled[0], filled.at(-1)];
  if (!first || !last) return {};
  const around = [...new Set(first.parts.flatMap((part) => [...lineage(part)]))].filter(isScroller);
  const across = around.find((outer) => outer.scrollWidth > outer.clientWidth);
  const pane = around.find(scrollsDown);
  // With no count stated, the sign is a holder that is much taller than the rows, and has little else in it.
  const holder = pane ?? closest(parentOf(first.element), (outer) => outer.clientHeight > innerHeight);
  const span = last.element.getBoundingClientRect().bottom - first.element.getBoundingClientRect().top;
  const ownText = filled.reduce((sum, { element }) => sum + (element.textContent?.length ?? 0), 0);
  const isHollow =
    !!holder &&
    holder.scrollHeight > Math.max(1.5 * span, holder === pane ? 0 : 2 * innerHeight) &&
    (holder.textContent?.length ?? 0) < 1.2 * ownText + 200;
  return {
    down: rowCount > rows.length || isHollow ? (pane ?? (isHollow ? document.scrollingElement : null)) : null,
    across: columnCount > first.texts.filter((text) => text !== undefined).length ? across : null,
  };
}

/**
 * @param {Pick<View, "titles" | "rowCount" | "columnCount">} view
 * @param {(string | null)[][]} body
 * @param {boolean} mayLackColumns
 * @param {(part: unknown) => void} count Refuses the answer once it has too much text.
 * @returns {Reading}
 */
function gathered({ titles, rowCount, columnCount }, body, mayLackColumns, count) {
  // Each row repeats the titles, as its keys.
  const keys = titles.map(([plain]) => plain);
  for (const texts of body) count([keys, texts]);
  const rows = keyed(titles, /** @type {string[][]} */ (body));
  const missingColumns = mayLackColumns && rows.length ? columnCount - Object.keys(rows[0]).length : 0;
  return { rows, statedRows: Math.max(rowCount, rows.length), missingColumns: Math.max(0, missingColumns) };
}

/**
 * A row for each container. With no fields, a table gives its rows by column, and anything else its text.
 * @type {Call<"extract">}
 */
export function extract({ rows: wanted }) {
  const { rank, views } = viewsOf(wanted);
  const [scrollers, count] = [views.map(scrollersOf), textCounter()];
  const parts = views.map((view, i) => {
    const body = view.rows.map(({ texts }) => texts);
    return gathered(view, body, !!scrollers[i].across, count);
  });
  return { rank, parts, virtualParts: scrollers.flatMap(({ down, across }, i) => (down || across ? i : [])) };
}

/**
 * Whether the rows reach the edges of what is in view, each with as many cells as the others.
 * @param {View} view
 * @param {Element | null | undefined} down
 * @param {Element | null | undefined} across
 */
function fillsView({ rows }, down, across) {
  const filled = rows.filter(({ texts }) => texts.some(Boolean));
  const counts = new Set(filled.map(({ parts }) => parts.filter(Boolean).length));
  const boxes = filled.map(({ element }) => element.getBoundingClientRect());
  const frame = down && down !== document.scrollingElement ? down.getBoundingClientRect() : null;
  const [top, bottom] = [frame?.top ?? 0, frame?.bottom ?? innerHeight];
  // A header, a scroll bar or a margin may take up the rest.
  const slack = (bottom - top) / 4;
  const coversHeight = boxes.some((box) => box.top < top + slack) && boxes.some((box) => box.bottom > bottom - slack);
  const { left = 0, right = 0 } = across?.getBoundingClientRect() ?? {};
  /** @param {Element} cell */
  const isAtFarSide = (cell) => {
    const box = cell.getBoundingClientRect();
    return box.left < right && box.right > left + 0.7 * (right - left);
  };
  return counts.size === 1 && (!down || coversHeight) && (!across || filled[0].parts.some(isAtFarSide));
}

/**
 * Scrolls through one of the views that `extract` called virtual, and then back to where it was.
 * @type {AsyncCall<"sweep">}
 */
export async function sweep({ rows: wanted, part, ms }) {
  const end = performance.now() + ms;
  const look = () => (forget(), viewsOf(wanted).views[part] ?? viewOfList([], null));
  const start = look();
  const { down, across } = scrollersOf(start);
  const [top, left, height] = [down?.scrollTop ?? 0, across?.scrollLeft ?? 0, down?.scrollHeight ?? 0];
  const edge = () => (down && down !== document.scrollingElement ? down.getBoundingClientRect().top : 0);
  /** @param {Element} row */
  const offsetOf = (row) => row.getBoundingClientRect().top - edge() + (down?.scrollTop ?? 0);
  /** @type {Map<number, (string | null)[]>} */
  const body = new Map();
  /** The rows that stayed blank though they were waited for. */
  const empty = new Set();

  /** Takes what is drawn once it is filled in, and gives the offset of the last row. */
  const take = async () => {
    await painted();
    let view = look();
    for (let [waits, stills] = [0, 0]; waits < MOST_WAITS && performance.now() < end; waits++) {
      const isBlank = view.rows.some(
        ({ index, texts, element }) =>
          element.ariaBusy === "true" || (index && !texts.some(Boolean) && !empty.has(index)),
      );
      if (!isBlank && (stills >= MOST_STILLS || fillsView(view, down, across))) break;
      const before = JSON.stringify(view.rows.map(({ texts }) => texts));
      await changed();
      view = look();
      stills = JSON.stringify(view.rows.map(({ texts }) => texts)) === before ? stills + 1 : 0;
    }
    for (const { index, texts } of view.rows) if (!texts.some(Boolean)) empty.add(index);
    view.titles.forEach((title, x) => (start.titles[x] ??= title));
    // A grid keeps the row that has the focus, however far off it is.
    const reach = (down?.scrollTop ?? 0) + 4 * (down?.clientHeight ?? 0);
    let last = 0;
    for (const { element, index, texts } of view.rows.filter((row) => row.texts.some(Boolean))) {
      const [offset, key] = [offsetOf(element), index || Math.round(offsetOf(element))];
      const known = (index ? [key] : [key, key - 1, key + 1]).find((near) => body.has(near)) ?? key;
      body.set(known, Object.assign(body.get(known) ?? [], texts));
      if (offset < reach) last = Math.max(last, offset);
    }
    return last;
  };

  let isCut = false;
  for (let x = 0; !isCut; x += 0.7 * (across?.clientWidth ?? 0)) {
    across?.scrollTo({ left: getComputedStyle(across).direction === "rtl" ? -x : x, behavior: "instant" });
    for (let y = 0; !isCut;) {
      down?.scrollTo({ top: y, behavior: "instant" });
      const last = await take();
      isCut = performance.now() > end;
      if (!down || y + down.clientHeight >= height - 1) break;
      y = Math.max(last - down.clientHeight / 4, y + down.clientHeight / 2);
    }
    if (!across || x + across.clientWidth >= across.scrollWidth - 1) break;
  }
  down?.scrollTo({ top, behavior: "instant" });
  across?.scrollTo({ left, behavior: "instant" });
  await painted();
  const inOrder = [...body].sort(([a], [b]) => a - b).map(([, texts]) => texts);
  // What it counts and never draws, it hides.
  return { ...gathered(start, inOrder, isCut, textCounter()), isCut };
}

/**
 * The rows that are drawn now, for what looks at their surroundings.
 * @param {WantedRows} wanted
 */
export function drawnRows({ target, fields }) {
  const { elements } = choose(target);
  /** @param {Element} table */
  const bodyOf = (table) => gridOf(table).flatMap(({ row, isHeader }) => (isHeader ? [] : [row]));
  return elements.flatMap((element) => (!fields && isTable(element) ? bodyOf(element) : [element]));
}
