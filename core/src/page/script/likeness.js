// What an element is, apart from any one way of finding it.

import { brief } from "./brief.js";
import { isHandWritten, isRow, textsIn } from "./durable.js";
import { TEST_IDS, choose, matchesOf } from "./locate.js";
import { nameOf } from "./name.js";
import { FAINT, reachOf } from "./reach.js";
import { DIALOG_ROLES, FIELD_ROLES, ariaRole, isControl, roleOf } from "./role.js";
import { clip, excerpt } from "./text.js";
import { closest, encloses, is, lineage, numberOf, parentOf } from "./tree.js";

/** @typedef {import("./locate.js").Query} Query */
/** @typedef {Record<string, string | undefined>} Marks */
/** @typedef {{role: string, name: string, area?: string, row?: string, twins?: boolean, marks: Marks}} Likeness */

/** Among more elements of one role than this, none is worth calling a clear winner. */
const MOST_PORTRAITS = 2000;
const MOST_TWINS = 50;

/**
 * What the element is to a person: text inside a button is the button.
 * @param {Element} element
 */
export function identityOf(element) {
  const control = closest(element, isControl) ?? element;
  return { role: roleOf(control), name: nameOf(control) || brief(control).name };
}

/**
 * The name of the group that it is in, or the last heading before it.
 * @param {Element} element
 */
function headingOver(element) {
  for (const outer of lineage(parentOf(element))) {
    const role = ariaRole(outer);
    if ((DIALOG_ROLES.has(role) || /^(group|radiogroup|region|form|navigation)$/.test(role)) && nameOf(outer)) {
      return clip(nameOf(outer), 80);
    }
    const heading = [...outer.querySelectorAll("h1, h2, h3, h4, h5, h6, [role=heading]")].findLast(
      (next) => next.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (heading) return excerpt(heading, 80);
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
 * @returns {Likeness}
 */
function likenessOf(element) {
  const control = closest(element, isControl) ?? element;
  return { ...identityOf(element), area: headingOver(control), marks: marksOf(control) };
}

/**
 * The row of a table or a list that it is in. A form may be laid out in rows too, but they are not records.
 * @param {Element} element
 */
function recordRowOf(element) {
  const isRecord = (/** @type {Element} */ outer) => /^(row|listitem|article)$/.test(ariaRole(outer));
  return closest(parentOf(element), isRecord);
}

/**
 * A likeness to keep: less whatever would not tell the element from others of its name.
 * @param {Element} element
 * @param {boolean} reading
 * @returns {Likeness}
 */
export function likenessToKeep(element, reading) {
  const control = closest(element, isControl) ?? element;
  const own = likenessOf(control);
  if (reading) return own;
  const row = FIELD_ROLES.has(own.role) && !is(control, "[type=checkbox], [type=radio]") ? null : recordRowOf(control);
  own.row = row ? textsIn(row, control).find((text) => text !== own.name) : undefined;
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

/**
 * The likenesses of a target's best matches, or with `all`, of every match in reach.
 * @param {{target: Query, options: {row?: Query, all?: boolean} | null}} request
 */
export function portraits({ target, options }) {
  const matches = options?.all ? matchesOf(target).map(({ element }) => element) : choose(target, true).elements;
  const keys = options?.row ? matchesOf({ ...options.row, exact: true }).map(({ element }) => element) : null;
  /** @param {Element} element */
  const isInRow = (element) => {
    const row = recordRowOf(element) ?? closest(parentOf(element), isRow);
    return !!row && !!keys?.some((key) => encloses(row, key));
  };
  const kept = keys ? matches.filter(isInRow) : matches;
  const shown = kept.length > MOST_PORTRAITS ? [] : kept.filter((it) => !options?.all || reachOf(it) >= FAINT);
  return {
    portraits: shown.map((element) => ({ node: numberOf(element), likeness: likenessOf(element) })),
    has_row: !!keys?.length,
  };
}
