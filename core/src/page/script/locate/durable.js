// Targets that will find an element again on a later visit, best first.

import { nameOf } from "../aria/name.js";
import { DIALOG_ROLES, FIELD_ROLES, LANDMARK_ROLES, ariaRole, isControl, roleOf } from "../aria/role.js";
import { isLaidOut } from "../aria/visibility.js";
import { labelsOf } from "../dom/labels.js";
import { collapse, drawnText, indexOfWords, normal } from "../dom/text.js";
import { childElements, closest, elementCount, encloses, everywhere, is, lineage, parentOf } from "../dom/tree.js";
import { TEST_IDS, choose, isRivalled, mayBeNamed } from "./matches.js";

/** @import {Locator} from "../types.js" */

const LONGEST_NAME = 100;
/** In elements. */
const LARGE_PAGE = 3000;

/**
 * Ids and classes that a framework or a server made up have digits or random capitals in them.
 * @param {string} name
 */
export function isHandWritten(name) {
  return (
    /^[a-z]+([-_]{0,2}[A-Za-z][a-z]+|[-_][a-z])*\d?$/i.test(name) &&
    !/^(css|sc|jsx|svelte)-|^ember|[A-Z]{2}[a-z]/.test(name)
  );
}

/** @param {Element} element */
export function classSelector(element) {
  const passing = /active|selected|focus|hover|open|current|odd|even|first|last|show|visible|checked/i;
  const classes = [...element.classList].filter((name) => isHandWritten(name) && !passing.test(name));
  return (
    CSS.escape(element.localName) +
    classes
      .slice(0, 2)
      .map((name) => `.${CSS.escape(name)}`)
      .join("")
  );
}

/**
 * By what the element is called.
 * @param {Element} element
 * @returns {Generator<Locator>}
 */
function* byWords(element) {
  const [role, name] = [roleOf(element), nameOf(element)];
  const isPlain = role === "generic" || role === "none";
  if (name && name.length <= LONGEST_NAME && !isPlain) yield { role, name, exact: true };
  if (name && (FIELD_ROLES.has(role) || labelsOf(element).length)) yield { label: name, exact: true };
  const placeholder = element.getAttribute("placeholder");
  if (placeholder?.trim()) yield { placeholder, exact: true };
  const text = FIELD_ROLES.has(role) ? "" : collapse(drawnText(element, LONGEST_NAME));
  if (text && text.length <= LONGEST_NAME) yield { text, exact: true };
}

/**
 * By what its author marked it with.
 * @param {Element} element
 * @returns {Generator<Locator>}
 */
function* byMarks(element) {
  const testId = TEST_IDS.map((name) => element.getAttribute(name)).find(Boolean);
  if (testId) yield { testId };
  const [id, name] = [element.getAttribute("id"), element.getAttribute("name")];
  if (id && isHandWritten(id)) yield { css: `#${CSS.escape(id)}` };
  if (name && !/\d\d/.test(name)) yield { css: `${CSS.escape(element.localName)}[name="${CSS.escape(name)}"]` };
}

/**
 * By its kind alone.
 * @param {Element} element
 * @returns {Generator<Locator>}
 */
function* byKind(element) {
  const [own, parent, role] = [classSelector(element), parentOf(element), roleOf(element)];
  if (role === "alert" || role === "status" || LANDMARK_ROLES.has(role) || DIALOG_ROLES.has(role)) yield { role };
  if (own.includes(".")) yield { css: own };
  if (parent && classSelector(parent).includes(".")) yield { css: `${classSelector(parent)} > ${own}` };
  if (!own.includes(".")) yield { css: own };
}

/** @param {Element} element */
export function isRecordRow(element) {
  return /^(row|listitem|article)$/.test(ariaRole(element));
}

/**
 * The row that holds the element. A search may leave one card, which only the value that it shows marks as one.
 * @param {Element} element
 * @param {string[]} values
 */
export function rowAround(element, values) {
  const holders = [...lineage(parentOf(element))];
  /** @param {Element} outer */
  const isShort = (outer) => drawnText(outer, 400).length <= 400;
  /** @param {Element} outer */
  const showsValue = (outer) =>
    textsIn(outer, element).some((text) => values.some((value) => normal(text) === normal(value)));
  const nearby = values.length ? holders.slice(0, 4).filter((outer) => !is(outer, "main, body, html")) : [];
  return (
    holders.find(isRecordRow) ??
    holders.find((outer) => (isRow(outer) || (nearby.includes(outer) && showsValue(outer))) && isShort(outer)) ??
    null
  );
}

/**
 * The row to know the element by. What holds an editor shows the typed text because it is being written there, and
 * what holds the page's title because the whole page is about it.
 * @param {Element} element
 * @param {string[]} values
 */
export function rowToKeep(element, values) {
  const row = rowAround(element, values);
  return row && !isRecordRow(row) && row.querySelector("[contenteditable=true], h1") ? null : row;
}

/**
 * A table row, a list item, or one of several like cards.
 * @param {Element} element
 */
export function isRow(element) {
  if (isRecordRow(element)) return true;
  /** @param {Element | null} other */
  const isTwin = (other) => other?.localName === element.localName && other.classList[0] === element.classList[0];
  const isBlock = element.childElementCount > 0 && /^(div|section|form)$|-/.test(element.localName);
  return isBlock && (isTwin(element.previousElementSibling) || isTwin(element.nextElementSibling));
}

/**
 * The first few separate texts in a row, outside the element itself.
 * @param {Element} row
 * @param {Element | null} except
 */
export function textsIn(row, except) {
  const texts = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts.length < 12 && walker.nextNode()) {
    const [holder, text] = [walker.currentNode.parentElement, collapse(walker.currentNode.textContent ?? "")];
    if (text && text.length <= LONGEST_NAME && holder?.checkVisibility() && !(except && encloses(except, holder)))
      texts.push(text);
  }
  return texts;
}

/**
 * @param {Element} row
 * @param {Locator} has
 * @returns {Locator}
 */
function rowWith(row, has) {
  const role = ariaRole(row);
  // Of the bare blocks around the text, the card is the innermost that also holds a control.
  const css = classSelector(row).includes(".") ? classSelector(row) : `${classSelector(row)}:has(a, button, input)`;
  return isRecordRow(row) ? { role, has } : { css, has };
}

/**
 * Targets for the element's containers, nearest first.
 * @param {Element} element
 * @returns {Generator<Locator>}
 */
function* containersOf(element) {
  for (const outer of lineage(parentOf(element))) {
    const role = ariaRole(outer);
    if (isRow(outer)) {
      const keys = textsIn(outer, element)
        .slice(0, 4)
        .map((text) => rowWith(outer, { text, exact: true }));
      const key = keys.find((query) => findsOnly(query, outer));
      if (key) yield key;
    }
    if (LANDMARK_ROLES.has(role) || DIALOG_ROLES.has(role) || /^(group|radiogroup|table|tabpanel|menu)$/.test(role)) {
      yield nameOf(outer) ? { role, name: nameOf(outer), exact: true } : { role };
    }
    yield* byMarks(outer);
  }
}

/** @param {Element} element */
function siblingsOf(element) {
  const parent = parentOf(element);
  return parent ? childElements(parent) : [element];
}

/** @param {Element} element */
function cssPath(element) {
  const steps = [];
  for (const next of lineage(element)) {
    if (next.getRootNode() !== element.getRootNode()) break;
    const id = next.getAttribute("id");
    if (id && isHandWritten(id)) return [`#${CSS.escape(id)}`, ...steps].join(" > ");
    const twins = siblingsOf(next).filter((other) => other.localName === next.localName);
    steps.unshift(CSS.escape(next.localName) + (twins.length > 1 ? `:nth-of-type(${twins.indexOf(next) + 1})` : ""));
  }
  return steps.join(" > ");
}

/**
 * @param {Locator} query
 * @param {Element} element
 */
function findsOnly(query, element) {
  // Text that is found inside the element will do as well, so there a rival may be no rival.
  if (query.text === undefined && isRivalled(query, element)) return false;
  const { elements } = choose(query);
  return (
    elements.length === 1 && (elements[0] === element || (query.text !== undefined && encloses(element, elements[0])))
  );
}

/**
 * @param {string} text
 * @param {string} value
 */
function mentions(text, value) {
  return normal(text) === normal(value) || (value.length > 2 && indexOfWords(normal(text), normal(value)) >= 0);
}

/**
 * Whether it is part of the page's frame, as a menu is, and not one of its records.
 * @param {Element} element
 */
function isFurniture(element) {
  const isIn = (/** @type {RegExp} */ roles) => !!closest(element, (outer) => roles.test(ariaRole(outer)));
  return isIn(/^(navigation|banner|contentinfo|menubar|toolbar)$/) || !isIn(/^(row|listitem|article|option)$/);
}

/**
 * The page's own controls that already bear `value`. Those in rows are data, such as a search's results.
 * @param {string} value
 */
export function standingControls(value) {
  const controls = everywhere("a[href], button, input, select, textarea, [role]").slice(0, 1500);
  return mayBeNamed(controls, value)
    .filter((control) => isControl(control) && mentions(nameOf(control), value) && isFurniture(control))
    .slice(0, 20)
    .map((control) => ({ name: nameOf(control), href: control instanceof HTMLAnchorElement ? control.href : null }));
}

/**
 * The row that holds the element and shows a value that the caller typed, which is what picked it.
 * @param {Element} element
 * @param {string[]} typed
 */
function anchoredRow(element, typed) {
  const row = closest(parentOf(element), (outer) => ariaRole(outer) === "row") ?? rowToKeep(element, typed);
  if (!row || row.querySelector("input:is([type=text], [type=search], :not([type]))")) return null;
  if (ariaRole(row) !== "row" && drawnText(row, 400).length > 400) return null;
  const texts = textsIn(row, null);
  const whole = typed.find((value) => texts.some((text) => normal(text) === normal(value)));
  const part = typed.find((value) => texts.some((text) => mentions(text, value)));
  const query = whole ? rowWith(row, { text: whole, exact: true }) : part && rowWith(row, { text: part });
  return query && findsOnly(query, row) ? query : null;
}

/**
 * @param {Element} element
 * @param {boolean} reading Its text is the answer, which will change, so it cannot be the way to it.
 * @param {string[]} typed
 * @returns {Generator<Locator>}
 */
function* attempts(element, reading, typed) {
  const isField = FIELD_ROLES.has(roleOf(element));
  const named = [...(reading && !isField ? [] : byWords(element)), ...byMarks(element)];
  const kinds = [...byKind(element)];
  const ownsValue = !reading && typed.some((value) => normal(value) === normal(nameOf(element)));
  const row = typed.length && !ownsValue ? anchoredRow(element, typed) : null;
  const cell = { css: `:scope > :nth-child(${siblingsOf(element).indexOf(element) + 1})` };
  if (row) for (const query of [...named, ...kinds, cell]) yield { ...query, within: row };
  // Words in context say more than a mark does, so the first of them is tried in each container first.
  const [first, ...rest] = reading ? [...named, ...kinds] : named.length ? named : kinds;
  // Another run's value may also be the name of something in a menu.
  const holders = isFurniture(element) ? /^main$/ : /^(row|listitem|article|listbox)$/;
  const holder = ownsValue && closest(parentOf(element), (outer) => holders.test(ariaRole(outer)));
  if (holder) {
    const inMain = !!closest(parentOf(holder), (outer) => ariaRole(outer) === "main");
    yield { ...first, within: { role: ariaRole(holder), within: inMain ? { role: "main" } : undefined } };
  }
  yield first;
  if (!findsOnly(first, element)) {
    for (const within of containersOf(element)) {
      if (!findsOnly({ ...first, within }, element)) continue;
      yield { ...first, within };
      break;
    }
  }
  // The rest of its name may be an id that the next run will not have.
  const value = reading || ownsValue ? null : typed.find((next) => mentions(nameOf(element), next));
  if (value && !isField) yield { role: roleOf(element), name: value };
  yield* rest;
  yield* kinds;
}

/** @param {Element} element */
const isNamedByText = (element) => mayBeNamed([element], nameOf(element)).length > 0;

/**
 * Those that take no search of all the page's text, nor the name of each element of its kind.
 * @param {Element} element
 */
function quickAttempts(element) {
  const worded = isNamedByText(element) ? [...byWords(element)].filter((query) => query.text === undefined) : [];
  return [...worded, ...byMarks(element)];
}

/**
 * Whether its role and its name are enough to find it.
 * @param {Element} element
 */
export function isKnownByName(element) {
  const [first] = elementCount() > LARGE_PAGE && !isNamedByText(element) ? [] : byWords(element);
  return first?.name !== undefined && findsOnly(first, element);
}

/**
 * Each finds this element, and nothing else, in the page as it is now. A place is the last resort.
 * @param {Element} element
 * @param {{reading?: boolean, typed?: string[], most: number}} options
 */
export function durableTargets(element, { reading = false, typed = [], most }) {
  /** @type {Map<string, Locator>} */
  const found = new Map();
  // Each try searches the whole page, and an observation wants a target for each of its many lines.
  const mustBeQuick = most === 1 && elementCount() > LARGE_PAGE;
  for (const query of mustBeQuick ? quickAttempts(element) : attempts(element, reading, typed)) {
    if (findsOnly(query, element)) found.set(JSON.stringify(query), query);
    if (found.size >= most) break;
  }
  if (found.size) return [...found.values()];
  const css = cssPath(element);
  // A path from a unique start leads to one element, and a search would climb it from each of that element's kind.
  const [start] = css.split(" > ");
  if (isLaidOut(element) && everywhere(start).length === 1 && is(element, css)) return [{ css }];
  const { elements } = choose({ css });
  return elements.includes(element) ? [elements.length === 1 ? { css } : { css, nth: elements.indexOf(element) }] : [];
}
