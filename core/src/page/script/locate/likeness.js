// What an element is, apart from any one way of finding it.

import { nameOf } from "../aria/name.js";
import { DIALOG_ROLES, FIELD_ROLES, ariaRole, isControl, roleOf } from "../aria/role.js";
import { FAINT, reachOf } from "../aria/visibility.js";
import { memo } from "../dom/memo.js";
import { clip, excerpt, normal } from "../dom/text.js";
import { closest, encloses, is, lineage, numberOf, parentOf } from "../dom/tree.js";
import { statedName } from "./brief.js";
import { isHandWritten, isRecordRow, isRow, rowAround, rowToKeep, textsIn } from "./durable.js";
import { TEST_IDS, choose, matchesOf } from "./matches.js";

/** @import {Call, Likeness, Locator, RowKey, Unchanged} from "../types.js" */

/** @typedef {Record<string, string | undefined>} Marks */
/** @typedef {Likeness & {role: string, name: string, marks: Marks}} WholeLikeness */

/** Among more elements of one role than this, none is worth calling a clear winner. */
const MOST_CANDIDATES = 2000;
const MOST_TWINS = 50;

/**
 * What the element is to a person: text inside a button is the button.
 * @param {Element} element
 */
export function identityOf(element) {
  const control = closest(element, isControl) ?? element;
  return { role: roleOf(control), name: statedName(control) };
}

const headingsIn = memo((/** @type {Node} */ root) => [
  .../** @type {Document} */ (root).querySelectorAll("h1, h2, h3, h4, h5, h6, [role=heading]"),
]);

/**
 * The last heading that ends before the element starts. Each comparison walks siblings, so the search halves.
 * @param {Element} element
 */
function headingBefore(element) {
  const headings = headingsIn(element.getRootNode());
  let [before, after] = [0, headings.length];
  while (before < after) {
    const middle = (before + after) >> 1;
    if (headings[middle].compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) before = middle + 1;
    else after = middle;
  }
  return headings.slice(0, before).findLast((heading) => !heading.contains(element));
}

/**
 * The name of the group that it is in, or the last heading before it.
 * @param {Element} element
 */
function headingOver(element) {
  const heading = headingBefore(element);
  for (const outer of lineage(parentOf(element))) {
    const role = ariaRole(outer);
    if ((DIALOG_ROLES.has(role) || /^(group|radiogroup|region|form|navigation)$/.test(role)) && nameOf(outer)) {
      return clip(nameOf(outer), 80);
    }
    if (heading && Node.prototype.contains.call(outer, heading)) return excerpt(heading, 80);
  }
  return undefined;
}

/**
 * @param {Element} element
 * @returns {Marks}
 */
function marksOf(element) {
  const attribute = (/** @type {string} */ name) => element.getAttribute(name)?.slice(0, 200) || undefined;
  // A number in a mark is a place, or a record's id.
  const lasting = (/** @type {string | undefined} */ mark) => (mark && !/\d/.test(mark) ? mark : undefined);
  const hasFixedValue = is(element, "button, input:is([type=radio], [type=checkbox])") && element.hasAttribute("value");
  const [id, name] = [attribute("id"), attribute("name")];
  const leadsAway = element instanceof HTMLAnchorElement && /^(?!#|javascript:)./.test(attribute("href") ?? "");
  return {
    field: lasting(name && hasFixedValue ? `${name}=${attribute("value")}` : name),
    testId: lasting(TEST_IDS.map(attribute).find(Boolean)),
    id: id && isHandWritten(id) ? lasting(id) : undefined,
    autocomplete: /^(on|off)$/.test(attribute("autocomplete") ?? "") ? undefined : attribute("autocomplete"),
    link: leadsAway ? lasting(`${element.pathname}${element.search}`.slice(0, 200)) : undefined,
  };
}

/**
 * @param {Element} element
 * @returns {WholeLikeness}
 */
function likenessOf(element) {
  const control = closest(element, isControl) ?? element;
  const inDialog = !!closest(control, (outer) => DIALOG_ROLES.has(ariaRole(outer)));
  return { ...identityOf(element), area: headingOver(control), inDialog, marks: marksOf(control) };
}

/**
 * Where a text stands in a row: under which header, or else after how many other texts.
 * @param {Element} row
 * @param {string} text
 */
function columnsOf(row, text) {
  const table = row instanceof HTMLTableRowElement ? row.closest("table") : null;
  const headers = table?.rows[0] !== row && !table?.rows[0].querySelector("th ~ td") ? table?.rows[0] : null;
  /** @param {Element} part */
  const places = (part) => textsIn(part, null).flatMap((own, n) => (normal(own) === normal(text) ? [`${n}`] : []));
  if (!headers?.querySelector("th")) return places(row);
  const cells = [...row.children].flatMap((cell, n) => (places(cell).length ? [headers.cells[n]] : []));
  // A sorted column's header may gain its rank.
  return cells.map((header) => (header ? normal(excerpt(header, 60)).replace(/[^\p{L}]/gu, "") : ""));
}

/**
 * @param {Element} element
 * @param {RowKey} wanted
 */
function isInRow(element, { texts, column }) {
  const row = rowAround(element, texts);
  if (!row) return false;
  if (column !== undefined) return columnsOf(row, texts[0]).includes(column);
  // A status or a date may have changed, but most of it must be as it was.
  return texts.filter((text) => columnsOf(row, text).length).length * 2 > texts.length;
}

/**
 * Words that stand for the element's record or choice in an address, though no one sees them there.
 * @param {Element} element
 */
export function keysOf(element) {
  const row = rowAround(element, []);
  const holders = [...lineage(element)].filter((outer) => !!row && encloses(row, outer));
  const data = holders.flatMap((holder) => (holder instanceof HTMLElement ? Object.values(holder.dataset) : []));
  const values = element instanceof HTMLSelectElement ? [...element.options].map(({ value }) => value) : [];
  return [...(row ? textsIn(row, element) : []), ...data.map(String), ...values.slice(0, 500)];
}

/**
 * A likeness to keep: less whatever would not tell the element from others of its name.
 * @param {Element} element
 * @param {{reading: boolean, typed: string[]}} record
 * @returns {WholeLikeness}
 */
export function likenessToKeep(element, { reading, typed }) {
  const control = closest(element, isControl) ?? element;
  const own = likenessOf(control);
  if (reading) return own;
  // A form may be laid out in rows too, but they are not records.
  const isEntry = FIELD_ROLES.has(own.role) && !is(control, "[type=checkbox], [type=radio]");
  const around = isEntry ? null : rowToKeep(control, typed);
  // What is itself named by the value needs nothing near it that happens to show the value too.
  const row =
    around && !isRow(around) && typed.some((value) => normal(value) === normal(own.name ?? "")) ? null : around;
  const key = row && typed.find((value) => columnsOf(row, value).length);
  if (row && key) [own.row, own.column] = [[key], columnsOf(row, key)[0]];
  else if (row && (isRecordRow(row) || !is(control, "input"))) {
    const lasting = textsIn(row, control).filter((text) => text !== own.name && /\p{L}/u.test(text));
    own.row = lasting.slice(0, 3);
  }
  const namesakes =
    own.name && isControl(control) ? choose({ role: own.role, name: own.name, exact: true }).elements : [];
  const twins = namesakes.filter((other) => other !== control);
  for (const twin of twins.slice(0, MOST_TWINS).map(likenessOf)) {
    own.twins = true;
    if (twin.area === own.area) own.area = undefined;
    for (const mark in own.marks) if (twin.marks[mark] === own.marks[mark]) own.marks[mark] = undefined;
  }
  return own;
}

/** @type {Call<"candidates">} */
export function candidates({ target, row, all }) {
  const inReach = () => matchesOf(target).flatMap(({ element }) => (reachOf(element) >= FAINT ? [element] : []));
  const { elements, rank } = all ? { elements: inReach(), rank: 0 } : choose(target, true);
  const kept = row ? elements.filter((element) => isInRow(element, row)) : elements;
  const shown = kept.length > MOST_CANDIDATES ? [] : kept;
  const keys = row && all ? matchesOf({ text: row.texts[0], exact: true }) : [];
  return {
    candidates: shown.map((element) => ({ node: numberOf(element), likeness: likenessOf(element) })),
    rank,
    hasRow: !!row && keys.some(({ element }) => isInRow(element, row)),
  };
}

/**
 * The number of the target's one match, if that is in every way as it was recorded.
 * @param {Locator} target
 * @param {Unchanged} unchanged
 */
export function unchangedMatch(target, { likeness: was, row }) {
  const [only, rival] = candidates({ target, row, all: false }).candidates;
  /** @param {Likeness} likeness */
  const traits = ({ role, name, area, inDialog, marks }) =>
    JSON.stringify([
      role,
      name,
      area,
      !!inDialog,
      marks?.field,
      marks?.testId,
      marks?.id,
      marks?.autocomplete,
      marks?.link,
    ]);
  return only && !rival && traits(only.likeness) === traits(was) ? only.node : null;
}
