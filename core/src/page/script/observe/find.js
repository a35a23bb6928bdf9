// Searches everything that is on show: controls by name and value, and blocks of text.

import { shownName } from "../aria/appearance.js";
import { shownRole } from "../aria/clickables.js";
import { nameOf } from "../aria/name.js";
import { FIELD_ROLES, roleOf, words } from "../aria/role.js";
import { shownValue } from "../aria/state.js";
import { isLaidOut, isOnShow } from "../aria/visibility.js";
import { labelsOf } from "../dom/labels.js";
import { UNREAD, clip, collapse, normal } from "../dom/text.js";
import { childElements, childrenOf, is } from "../dom/tree.js";
import { brief, contextOf } from "../locate/brief.js";
import { durableTargets } from "../locate/durable.js";
import { rowToHover } from "../locate/hovering.js";
import { kindOf } from "./scout.js";

/** @import {Call} from "../types.js" */

/**
 * @typedef {object} Unit
 * @property {Element} element
 * @property {string} text
 * @property {boolean} isBlock
 * @property {Unit | null} block The block of text that a control stands in.
 */

const INLINE = words(
  "a abbr b bdi cite code del em font i ins kbd mark q s slot small span strong sub sup time u var wbr",
);

/** @type {Unit[]} The last search's units, which `found` picks from. */
let units = [];

/**
 * @param {Element} element
 * @param {string | undefined} wanted Text that a name must hold, so that most names need not be computed.
 */
function searchable(element, wanted) {
  const own = element.textContent ?? "";
  const isPlain =
    own.trim() && !is(element, "[aria-label], [aria-labelledby]") && !element.querySelector("[alt], [aria-label], svg");
  const isField = FIELD_ROLES.has(roleOf(element));
  if (
    wanted !== undefined &&
    isPlain &&
    !isField &&
    !normal(own).replaceAll(" ", "").includes(wanted.replaceAll(" ", ""))
  )
    return "";
  const options = element instanceof HTMLSelectElement ? [...element.options].map(({ label }) => label) : [];
  const extras = isField ? [shownValue(element), element.getAttribute("placeholder"), ...options] : [own];
  const name = isField || own.trim() || !kindOf(element, shownRole(element)) ? nameOf(element) : shownName(element);
  return [...new Set([name, ...extras.map((text) => collapse(text ?? ""))])].filter(Boolean).join("\n");
}

/**
 * @param {string | undefined} role
 * @param {string | undefined} wanted
 */
function gather(role, wanted) {
  units = [];
  /**
   * @param {Element} element
   * @param {Unit | null} block
   * @param {boolean} inControl
   */
  const visit = (element, block, inControl) => {
    if (UNREAD.has(element.localName) || !(isLaidOut(element) || labelsOf(element).length || rowToHover(element)))
      return;
    const isUnit = role ? shownRole(element) === role : !!kindOf(element, shownRole(element));
    if (isUnit) units.push({ element, text: searchable(element, wanted), isBlock: false, block });
    // A label's words are found as its field's name.
    const isLabel = element instanceof HTMLLabelElement && !!element.control;
    if (!INLINE.has(element.localName) || isLabel) {
      block = role || inControl || isUnit || isLabel ? null : { element, text: "", isBlock: true, block: null };
      if (block) units.push(block);
    }
    if (/^(select|textarea)$/.test(element.localName)) return;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, block, inControl || isUnit || isLabel);
      else if (block && child instanceof Text) block.text += child.data;
    }
  };
  visit(document.documentElement, null, false);
  for (const unit of units) if (unit.isBlock) unit.text = collapse(unit.text);
  units = units.filter((unit) => unit.text || !unit.isBlock);
}

/**
 * The text of each unit, for the host to match: its regular expressions cannot run away, and the page's can.
 * @type {Call<"haystack">}
 */
export function haystack({ role }) {
  gather(role, undefined);
  return units.map(({ text }) => text);
}

/**
 * @param {Unit} unit
 * @param {string} wanted
 */
function describeHit({ element, text, isBlock }, wanted) {
  if (!isBlock)
    return { ...brief(element), target: durableTargets(element, { most: 1 })[0], context: contextOf(element) };
  const holds = (/** @type {Element} */ inner) =>
    wanted && INLINE.has(inner.localName) && normal(inner.textContent ?? "").includes(wanted);
  for (let inner; (inner = childElements(element).find(holds));) element = inner;
  const start = Math.max(0, text.toLowerCase().indexOf(wanted) - 50);
  const name = (start ? "…" : "") + clip(text.slice(start), 140);
  const [target] = durableTargets(element, { most: 1 });
  return { ...brief(element), name, target, context: text.length < 40 ? contextOf(element) : undefined };
}

/**
 * The hits for `text`, or those that the host picked from the last `haystack` with the words that matched.
 * @type {Call<"find">}
 */
export function find({ text, role, picked, skip, most }) {
  const wanted = normal(text ?? "");
  if (!picked) gather(role, text === undefined ? undefined : wanted);
  const needles = new Map(
    (picked ?? units.map((_, i) => [i, wanted])).map(([i, words]) => [units[+i], normal(`${words}`)]),
  );
  /** @param {Unit} unit */
  const isReachable = ({ element, isBlock }) => isOnShow(element) || (!isBlock && rowToHover(element));
  let hits = [...needles.keys()].filter((unit) => unit && normal(unit.text).includes(wanted) && isReachable(unit));
  const explained = new Set(hits.map(({ block }) => block));
  hits = hits.filter((unit) => !explained.has(unit));
  /** @param {Unit} unit */
  const order = (unit) => (wanted && normal(unit.text.split("\n")[0]) === wanted ? 0 : 2) + Number(unit.isBlock);
  hits.sort((a, b) => order(a) - order(b));
  units = [];
  return {
    count: hits.length,
    hits: hits.slice(skip, skip + most).map((unit) => describeHit(unit, needles.get(unit) ?? "")),
  };
}
