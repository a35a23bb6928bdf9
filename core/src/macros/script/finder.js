// The ways to find elements, which `page` and its locators share.

import { options, spell } from "./calls.js";
import { misuse } from "./host.js";
import { matches } from "./query.js";
import { byText, inside, parseSelector, says, where } from "./selectors.js";

/** @typedef {import("./selectors.js").Part} Part */
/** @typedef {import("./selectors.js").Words} Words */
/** @typedef {import("./locator.js").Locator} Locator */
/** @typedef {{hasText?: Words, hasNotText?: Words, has?: Locator, hasNot?: Locator, visible?: boolean}} Filter */
/** @typedef {{exact?: boolean}} Exactness */

/**
 * @typedef {object} RoleOptions
 * @property {Words} [name]
 * @property {boolean} [exact]
 * @property {boolean} [checked]
 * @property {boolean} [disabled]
 * @property {boolean} [expanded]
 * @property {boolean} [pressed]
 * @property {boolean} [selected]
 * @property {number} [level]
 */

/**
 * A misspelt argument is undefined, and with that for its text a locator would stand for any row.
 * @param {Record<string, unknown> | undefined} given
 * @param {string[]} keys
 */
function refuseBlank(given, ...keys) {
  const blank = keys.find((key) => given && key in given && (given[key] ?? "") === "");
  if (blank) throw misuse(`${blank} is ${spell(given?.[blank])}.`);
}

/**
 * @param {Filter | undefined} given
 * @returns {Part[]}
 */
export function filterParts(given) {
  const { hasText, hasNotText, has, hasNot, visible } = options(
    given,
    "hasText",
    "hasNotText",
    "has",
    "hasNot",
    "visible",
  );
  refuseBlank(given, "hasText", "has");
  /** @type {(inner: Locator, wanted: boolean) => Part} */
  const holding = (inner, wanted) => ({ keep: ({ ref }) => matches(inner.parts, [], ref).length > 0 === wanted });
  return [
    hasText !== undefined && where("text", (text) => says(text, hasText)),
    hasNotText !== undefined && where("text", (text) => !says(text, hasNotText)),
    visible !== undefined && where("visible", (actual) => actual === visible),
    has !== undefined && holding(has, true),
    hasNot !== undefined && holding(hasNot, false),
  ].filter((part) => part !== false);
}

/**
 * @param {string} attribute
 * @param {Words} words
 * @param {boolean} [exact]
 * @returns {Part[]}
 */
function byAttribute(attribute, words, exact) {
  return [{ find: { css: `[${attribute}]` } }, where(`@${attribute}`, (value) => says(value, words, exact))];
}

/**
 * @param {RoleOptions} wanted
 * @returns {Part[]}
 */
function stateParts({ checked, disabled, level, expanded, pressed, selected }) {
  const stated = Object.entries({ expanded, pressed, selected }).filter(([, state]) => state !== undefined);
  /** @type {Part["keep"]} */
  const isAtLevel = (element) => Number(element["@aria-level"] ?? element.tag.slice(1)) === level;
  return [
    checked !== undefined && where("checked", (actual) => !!actual === checked),
    disabled !== undefined && where("enabled", (enabled) => enabled !== disabled),
    level !== undefined && { read: ["tag", "@aria-level"], keep: isAtLevel },
    ...stated.map(([name, state]) => where(`@aria-${name}`, (actual) => (actual === "true") === state)),
  ].filter((part) => part !== false);
}

export class Finder {
  /**
   * @param {Part[]} parts
   * @param {string} source The code that made it.
   * @param {(parts: Part[], source: string) => Locator} create
   */
  constructor(parts, source, create) {
    this.parts = parts;
    this.source = source;
    this.create = create;
  }

  toString() {
    return this.source;
  }

  /**
   * @param {Part[]} parts
   * @param {string} method
   * @param {unknown[]} args
   */
  narrowed(parts, method, ...args) {
    const spelled = args.filter((arg) => arg !== undefined).map(spell);
    return this.create([...this.parts, ...parts], `${this.source}.${method}(${spelled.join(", ")})`);
  }

  /**
   * @param {string | Locator} selector
   * @param {Filter} [filter]
   */
  locator(selector, filter) {
    const parts = selector instanceof Finder ? selector.parts : parseSelector(selector);
    return this.narrowed(
      [...inside(this.parts, parts).slice(this.parts.length), ...filterParts(filter)],
      "locator",
      selector,
      filter,
    );
  }

  /**
   * Targets reach into frames, so a frame's element is a container like any other.
   * @param {string} selector
   */
  frameLocator(selector) {
    return this.narrowed(parseSelector(selector), "frameLocator", selector);
  }

  /**
   * @param {string} role
   * @param {RoleOptions} [given]
   */
  getByRole(role, given) {
    const wanted = options(given, "name", "exact", "checked", "disabled", "expanded", "pressed", "selected", "level");
    const { name, exact } = wanted;
    refuseBlank(given, "name");
    const parts =
      name instanceof RegExp
        ? [{ find: { role } }, where("name", (actual) => says(actual, name))]
        : [{ find: { role, name: name === undefined ? name : `${name}`, exact } }];
    return this.narrowed([...parts, ...stateParts(wanted)], "getByRole", role, given);
  }

  /**
   * @param {Words} label
   * @param {Exactness} [given]
   */
  getByLabel(label, given) {
    const { exact } = options(given, "exact");
    const labelled = "input, select, textarea, [aria-label], [aria-labelledby]";
    const parts =
      label instanceof RegExp
        ? [{ find: { css: labelled } }, where("name", (name) => says(name, label))]
        : [{ find: { label, exact } }];
    return this.narrowed(parts, "getByLabel", label, given);
  }

  /**
   * @param {Words} text
   * @param {Exactness} [given]
   */
  getByText(text, given) {
    return this.narrowed(byText(text, options(given, "exact").exact), "getByText", text, given);
  }

  /**
   * @param {Words} placeholder
   * @param {Exactness} [given]
   */
  getByPlaceholder(placeholder, given) {
    const { exact } = options(given, "exact");
    const parts =
      placeholder instanceof RegExp ? byAttribute("placeholder", placeholder) : [{ find: { placeholder, exact } }];
    return this.narrowed(parts, "getByPlaceholder", placeholder, given);
  }

  /** @param {Words} testId */
  getByTestId(testId) {
    const parts = testId instanceof RegExp ? byAttribute("data-testid", testId) : [{ find: { testId } }];
    return this.narrowed(parts, "getByTestId", testId);
  }

  /**
   * @param {Words} text
   * @param {Exactness} [given]
   */
  getByAltText(text, given) {
    return this.narrowed(byAttribute("alt", text, options(given, "exact").exact), "getByAltText", text, given);
  }

  /**
   * @param {Words} text
   * @param {Exactness} [given]
   */
  getByTitle(text, given) {
    return this.narrowed(byAttribute("title", text, options(given, "exact").exact), "getByTitle", text, given);
  }
}
