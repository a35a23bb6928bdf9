// Finds the elements that a target describes, and ranks them.

import { shownName } from "../aria/appearance.js";
import { shownRole } from "../aria/clickables.js";
import { nameOf, nearbyLabel } from "../aria/name.js";
import { FIELD_ROLES, TEXT_ROLES, ariaRole, isControl, roleOf, roleSelector } from "../aria/role.js";
import { FIELDS, takesText } from "../aria/state.js";
import { FAINT, HIDDEN, SHUT_OFF, VISIBLE, reachOf } from "../aria/visibility.js";
import { labelsOf } from "../dom/labels.js";
import { memo } from "../dom/memo.js";
import { EXACT, LOOSE, UNREAD, collapse, drawnText, fit, normal, squash } from "../dom/text.js";
import { allRoots, closest, elementNumbered, encloses, everywhere, is, nearestOf, parentOf } from "../dom/tree.js";
import { selectAll } from "./selectors.js";

/** @import {Call, Locator} from "../types.js" */

/** @typedef {{element: Element, fit: number, name?: string}} Match */

/**
 * @typedef {object} Choice
 * @property {Element[]} elements The best matches, all equally good.
 * @property {number} rank Comparable between frames.
 * @property {boolean} exact
 * @property {boolean} doubtful The match is loose while an exact one is out of reach, and may be about to show.
 */

export const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/** Among more candidates than this, a loose match is not worth a second, slower search for an exact one. */
const MANY = 300;
/** The form of a name that is made from how a control is drawn. */
const IS_LOOKS = / icon$|^#[0-9a-f]{6} /i;

const squashedText = memo((/** @type {Element} */ element) => squash(element.textContent ?? ""));

/** @type {(document: Document) => Set<Element>} Elements whose names may come from more than their text. */
const indirectlyNamed = memo(() => {
  const named = new Set();
  for (const root of allRoots(document)) {
    for (const part of root.querySelectorAll("[aria-label], [aria-labelledby], [alt], svg, slot, [aria-hidden]")) {
      closest(part, (outer) => named.has(outer) || !named.add(outer));
    }
  }
  return named;
});

/** @type {(element: Element) => string | null} Text that holds the element's name, or null if there is no telling. */
const roughName = memo((element) => {
  const [labels, indirect] = [labelsOf(element), indirectlyNamed(document)];
  const source = labels.length || FIELD_ROLES.has(ariaRole(element)) ? labels[0] : element;
  const isPlain = source && labels.length <= 1 && !indirect.has(source) && !indirect.has(element);
  return (isPlain && squashedText(source)) || null;
});

/** @type {(elements: Element[]) => (string | null)[]} An observation searches one list for each of its lines. */
const roughNames = memo((elements) => elements.map(roughName));

/**
 * Those whose text could give them this name. Computing a name takes styles, which is slow.
 * @param {Element[]} elements
 * @param {string} name Or a part of one.
 */
export function mayBeNamed(elements, name) {
  const [wanted, rough] = [squash(name), roughNames(elements)];
  return elements.filter((_, i) => rough[i]?.includes(wanted) ?? true);
}

/**
 * @template {Match} M
 * @param {Element[]} elements
 * @param {string} name
 * @param {(element: Element) => M} match
 */
function likelyMatches(elements, name, match) {
  const matches = mayBeNamed(elements, name).map(match);
  // Style sheets can add to a name.
  return matches.some(({ fit }) => fit >= (elements.length > MANY ? LOOSE : EXACT)) ? matches : elements.map(match);
}

const withRole = memo((/** @type {string} */ role) => {
  if (role === "clickable") return everywhere("*").filter((element) => shownRole(element) === role);
  // Only a plain element's role depends on its style.
  const roleBy = role === "generic" || role === "none" ? roleOf : ariaRole;
  return everywhere(roleSelector(role)).filter((element) => roleBy(element) === role);
});

/** @typedef {(elements: Element[]) => Element[]} Narrowing Keeps those that are in a query's containers. */

/**
 * @param {string} role
 * @param {string | undefined} name
 * @param {Narrowing} narrowed
 * @returns {Match[]}
 */
function byRole(role, name, narrowed) {
  const own = narrowed(withRole(role));
  if (name === undefined) return own.map((element) => ({ element, fit: EXACT }));
  /** @param {Element} element */
  const match = (element) => {
    const stated = nameOf(element);
    if (stated || FIELD_ROLES.has(role) || !(role === "clickable" || IS_LOOKS.test(name))) {
      // A stored flow may have the name from before a repeat was left out of it.
      return { element, fit: name === `${stated} ${stated}` ? EXACT : fit(stated, name), name: stated };
    }
    // A name that the page does not state must be given whole: "Delete" is never taken for "delete icon".
    return { element, fit: fit(shownName(element), name) === EXACT ? EXACT : 0, name: shownName(element) };
  };
  const matches = likelyMatches(own, name, match);
  if (role !== "textbox" || matches.some((found) => found.fit === EXACT)) return matches;
  // To a caller, any field that takes text is a text box.
  const kin = [...TEXT_ROLES].flatMap((other) => (other === role ? [] : withRole(other)));
  return [...matches, ...narrowed(kin).filter(takesText).map(match)];
}

/** @param {Element} field */
function isMeantToBeUsed(field) {
  return reachOf(field) > HIDDEN && field.getAttribute("aria-hidden") !== "true";
}

/**
 * @param {string} label
 * @param {Narrowing} narrowed
 * @returns {Match[]}
 */
function byLabel(label, narrowed) {
  const labelled = everywhere(`${FIELDS}, button, meter, output, progress, [aria-label], [aria-labelledby]`);
  const matches = likelyMatches(narrowed(labelled), label, (element) => {
    const isField = FIELD_ROLES.has(ariaRole(element)) || is(element, "input[type=file]");
    const named = isField || is(element, "[aria-label], [aria-labelledby]");
    const names = [...(named ? [nameOf(element)] : []), ...labelsOf(element).map((tag) => drawnText(tag))];
    // A placeholder can be the name of a field whose real label is the words beside it.
    if (isField && names[0] === element.getAttribute("placeholder")) names.push(nearbyLabel(element));
    return { element, fit: Math.max(0, ...names.map((name) => fit(name, label))), name: names[0], isField };
  });
  // A form, a group or an open list often shares its label with the field that is meant.
  const best = matches.reduce((most, match) => Math.max(most, match.fit), 0);
  const fields = matches.filter((match) => match.isField && match.fit && isMeantToBeUsed(match.element));
  const inputs = fields.filter(({ element }) => ariaRole(element) !== "listbox");
  return [inputs, fields].find((group) => group.some((match) => match.fit === best)) ?? matches;
}

/**
 * @param {string} text
 * @param {string} part Not empty.
 */
function occurrences(text, part) {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** @type {(text: string) => Match[]} The innermost elements that show the text. */
const byText = memo((text) => {
  const wanted = squash(text);
  /** @type {Match[]} */
  const matches = [];
  /**
   * @param {Element} element
   * @returns {[number, number]} The best fit in or at the element, and how often its letters occur there.
   */
  const visit = (element) => {
    if (UNREAD.has(element.localName) || !squashedText(element).includes(wanted)) return [0, 0];
    let [inner, below] = [0, 0];
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) {
      const [fit, count] = visit(child);
      [inner, below] = [Math.max(inner, fit), below + count];
    }
    const tooLong = squashedText(element).length > wanted.length + 8;
    if (inner === EXACT || (inner && tooLong)) return [inner, below];
    const count = wanted ? occurrences(squashedText(element), wanted) : below + 1;
    // "Part 1" is no more a word of the page than of the line that says "Part 10", so that is not read again.
    if ((tooLong && count === below) || element.localName === "textarea") return [inner, count];
    const name = drawnText(element, 5000);
    const direct = [...element.childNodes].map((node) => (node instanceof Text ? node.data : " ")).join("");
    const own = fit(direct, text) === EXACT ? EXACT : fit(name, text);
    if (own > inner) matches.push({ element, fit: own, name });
    return [Math.max(own, inner), count];
  };
  for (const root of allRoots(document)) for (const top of root.children) visit(top);
  for (const element of everywhere("input:is([type=submit], [type=button], [type=reset])")) {
    matches.push({ element, fit: fit(nameOf(element), text), name: nameOf(element) });
  }
  return matches;
});

/**
 * @param {string} css
 * @param {Element[] | null} scopes
 */
function byCss(css, scopes) {
  return scopes ? [...new Set(scopes.flatMap((scope) => selectAll(css, scope)))] : selectAll(css);
}

/**
 * Tells whether an element is drawn inside one of these.
 * @param {Element[]} scopes
 * @returns {(element: Element) => boolean}
 */
function enclosedBy(scopes) {
  const [only] = scopes;
  // The browser's own test is many times quicker than a climb, but knows nothing of slots.
  if (scopes.length === 1 && allRoots(document).length === 1) {
    return (element) => element !== only && encloses(only, element);
  }
  const scopeAround = nearestOf(new Set(scopes));
  return (element) => !!scopeAround(parentOf(element));
}

/**
 * @param {Locator} query
 * @returns {Match[]}
 */
function candidatesFor(query) {
  /** @param {Element[]} elements */
  const exactly = (elements) => elements.map((element) => ({ element, fit: EXACT }));
  if (query.node !== undefined) return exactly([elementNumbered(query.node) ?? []].flat());
  const scopes = query.within ? choose(query.within).elements : null;
  if (query.css !== undefined) return exactly(byCss(query.css, scopes));
  const isInScope = scopes && enclosedBy(scopes);
  /** @type {Narrowing} */
  const narrowed = (elements) => (isInScope ? elements.filter(isInScope) : elements);
  if (query.role !== undefined) return byRole(query.role, query.name, narrowed);
  if (query.label !== undefined) return byLabel(query.label, narrowed);
  if (query.text !== undefined) {
    const containers = new Set(scopes);
    return byText(query.text).filter(({ element }) => !isInScope || containers.has(element) || isInScope(element));
  }
  if (query.testId !== undefined) {
    const marked = narrowed(everywhere(TEST_IDS.map((name) => `[${name}]`).join()));
    return exactly(marked.filter((element) => TEST_IDS.some((name) => element.getAttribute(name) === query.testId)));
  }
  return narrowed(everywhere("[placeholder], [aria-placeholder]")).map((element) => {
    const name = element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? "";
    return { element, fit: fit(name, query.placeholder ?? ""), name };
  });
}

/**
 * Every match, seen or not, before `nth` is applied.
 * @param {Locator} query
 */
export function matchesOf(query) {
  return matchesOfJson(JSON.stringify(query));
}

/** @type {(json: string) => Match[]} Making targets for one element asks about the same containers again and again. */
const matchesOfJson = memo((json) => {
  const query = /** @type {Locator} */ (JSON.parse(json));
  const matches = candidatesFor(query).filter((match) => match.fit >= (query.exact ? EXACT : LOOSE));
  if (!query.has) return matches;
  const parts = matchesOf(query.has);
  const best = parts.some((part) => part.fit === EXACT) ? EXACT : LOOSE;
  // Rows nest in layout tables, so each part counts for the innermost match around it.
  const holderOf = nearestOf(new Set(matches.map(({ element }) => element)));
  const holders = new Set(parts.filter((part) => part.fit === best).map((part) => holderOf(part.element)));
  return matches.filter(({ element }) => holders.has(element));
});

/**
 * Within reach beats out of reach, then exact beats loose, then plain to see beats faint.
 * @param {Match} match
 */
function rankOf({ element, fit }) {
  const reach = reachOf(element);
  return (reach >= FAINT ? 8 : reach === SHUT_OFF ? 4 : 0) + (fit === EXACT ? 2 : 0) + (reach === VISIBLE ? 1 : 0);
}

/**
 * The best matches. With `toPress`, text on a control beats the same text in a heading.
 * @param {Locator} query
 * @param {boolean} toPress
 * @param {boolean} asList Rank them as `nth` does.
 * @returns {Choice}
 */
export function choose(query, toPress = false, asList = query.nth !== undefined) {
  let matches = matchesOf(query);
  const hasExact = matches.some((match) => match.fit === EXACT);
  // While the real "Transfer" is out of reach, "Transfer now" may stand in for it; "Cancel transfer" may not.
  const spelt = query.name ?? query.label ?? query.text ?? query.placeholder ?? "";
  const wanted = normal(spelt);
  if (hasExact) matches = matches.filter((match) => match.fit === EXACT || normal(match.name ?? "").startsWith(wanted));
  // A place in a list is counted among all that a person could point at, hovered or not.
  const ranks = matches.map((match) => rankOf(match) & (asList ? ~1 : ~0));
  const rank = ranks.reduce((a, b) => Math.max(a, b), -1);
  const best = matches.filter((_, i) => ranks[i] === rank);
  const sameCase =
    best.length > 1 && !asList ? best.filter(({ name }) => collapse(name ?? "") === collapse(spelt)) : [];
  let elements = (spelt && sameCase.length ? sameCase : best).map(({ element }) => element);
  if (toPress && query.text !== undefined && query.nth === undefined) elements = preferControls(elements);
  const exact = (rank & 2) !== 0;
  if (query.nth !== undefined) elements = elements.slice(query.nth, query.nth + 1);
  return { elements, rank, exact, doubtful: hasExact && !exact };
}

/**
 * Whether the query has another match that is as good as this element. It stops at the first, where `choose` ranks all.
 * @param {Locator} query Without `nth`.
 * @param {Element} element
 */
export function isRivalled(query, element) {
  /** @param {Element} other */
  const isRival = (other) =>
    other !== element && rankOf({ element: other, fit: EXACT }) >= rankOf({ element, fit: EXACT });
  if (hasNamesake(query, element, isRival)) return true;
  const exact = matchesOf(query).flatMap((match) => (match.fit === EXACT ? [match.element] : []));
  return exact.includes(element) && exact.some(isRival);
}

/**
 * Finds the usual rival without naming each of the hundreds of links that say "Edit".
 * @param {Locator} query
 * @param {Element} element
 * @param {(other: Element) => boolean} counts
 */
function hasNamesake({ role, name, within, has }, element, counts) {
  if (role === undefined || name === undefined || within || has || role !== ariaRole(element)) return false;
  /** @param {Element} other */
  const isNamed = (other) => fit(nameOf(other), name) === EXACT;
  return isNamed(element) && mayBeNamed(withRole(role), name).some((other) => isNamed(other) && counts(other));
}

/** @param {Element[]} elements */
function preferControls(elements) {
  const isTitle = (/** @type {Element} */ element) =>
    !closest(element, isControl) &&
    closest(element, (outer) => ariaRole(outer) === "heading" || outer.localName === "legend");
  const others = elements.filter((element) => !isTitle(element));
  return others.some((element) => closest(element, isControl)) ? others : elements;
}

/**
 * Whether an element lies in or at the target.
 * @type {Call<"isWithin">}
 */
export function isWithin({ target, node }) {
  return choose(target).elements.some((scope) => encloses(scope, elementNumbered(node)));
}

/**
 * Whether what narrows the target matched by whole names too.
 * @param {Locator} query
 * @returns {boolean}
 */
export function isNarrowedExactly({ within, has }) {
  const hasExact = !has || matchesOf(has).some((match) => match.fit === EXACT);
  return hasExact && (!within || (choose(within).exact && isNarrowedExactly(within)));
}

/**
 * What stands for an element that the page has drawn afresh.
 * @param {string} role
 * @param {string} name
 */
export function namesake(role, name) {
  const { elements } = choose({ role, name, exact: true });
  return name && elements.length === 1 ? elements[0] : null;
}
