// The parts that a locator is a chain of, and Playwright's selector strings as such parts.

import { spell } from "./calls.js";
import { misuse } from "./host.js";

/** @typedef {{ref: string} & Record<string, any>} Listed An element, with the properties that were read. */

/**
 * One of these at a time, but that `read` goes with `keep`.
 * @typedef {object} Part
 * @property {Record<string, unknown>} [find] A target, looked for inside what has matched so far.
 * @property {string} [xpath]
 * @property {number} [nth] From the end, if negative.
 * @property {Part[]} [or]
 * @property {(element: Listed, all: Listed[]) => boolean} [keep]
 * @property {string[]} [read]
 */

/** @typedef {string | RegExp} Words */

/**
 * Playwright's rule: a string is any part of the text, in any case, unless it must be exact.
 * @param {string | null} text
 * @param {Words} wanted
 */
export function says(text, wanted, exact = false) {
  /** @param {unknown} words */
  const tidy = (words) => `${words}`.replace(/\s+/g, " ").trim();
  if (text === null) return false;
  if (wanted instanceof RegExp) return tidy(text).search(wanted) >= 0;
  return exact ? tidy(text) === tidy(wanted) : tidy(text).toLowerCase().includes(tidy(wanted).toLowerCase());
}

/**
 * @param {string} property
 * @param {(value: any) => boolean} test
 * @returns {Part}
 */
export function where(property, test) {
  return { read: [property], keep: (element) => test(element[property]) };
}

/**
 * The innermost elements that show the text.
 * @param {Words} text
 * @param {boolean} [exact]
 * @returns {Part[]}
 */
export function byText(text, exact) {
  if (!(text instanceof RegExp)) return [{ find: { text: `${text}`, exact } }];
  /** @type {Part["keep"]} */
  const isInnermost = ({ path }, all) => !path || !all.some((other) => other.path?.startsWith(`${path} `));
  return [
    { xpath: "descendant-or-self::*[text()[normalize-space()]][not(self::script | self::style | ancestor::head)]" },
    where("text", (shown) => says(shown, text)),
    { read: ["path"], keep: isInnermost },
  ];
}

/**
 * The parts, with each of their alternatives too, looked for inside what `outer` matches.
 * @param {Part[]} outer
 * @param {Part[]} parts
 * @returns {Part[]}
 */
export function inside(outer, parts) {
  return [...outer, ...parts.map((part) => (part.or ? { or: inside(outer, part.or) } : part))];
}

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const PSEUDO = new RegExp(String.raw`^:(?:visible\b|(has-text|text|text-is)\(\s*(${QUOTED})\s*\))`);

/** @param {string} quoted */
function unquote(quoted) {
  return quoted.slice(1, -1).replace(/\\(.)/g, "$1");
}

/**
 * Where `mark` first matches outside quotes and brackets, or -1.
 * @param {string} selector
 * @param {RegExp} mark
 */
function topLevelIndex(selector, mark) {
  let depth = 0;
  for (const { 0: token, index } of selector.matchAll(new RegExp(String.raw`${QUOTED}|\\.|.`, "gs"))) {
    if (!depth && mark.test(selector.slice(index))) return index;
    depth += Number(token === "(" || token === "[") - Number(token === ")" || token === "]");
  }
  return -1;
}

/**
 * CSS, with Playwright's own pseudo-classes at the end of any compound.
 * @param {string} css
 * @returns {Part[]}
 */
function parseCss(css) {
  const at = topLevelIndex(css, PSEUDO);
  if (at < 0) return [{ find: { css: css.replace(/^\s*>/, ":scope >").trim() } }];
  const comma = topLevelIndex(css, /^,/);
  if (comma >= 0) return [...parseCss(css.slice(0, comma)), { or: parseCss(css.slice(comma + 1)) }];
  const parts = parseCss(css.slice(0, at).replace(/(^|[\s>+~])$/, "$1*"));
  let rest = css.slice(at);
  for (let found; (found = PSEUDO.exec(rest)); rest = rest.slice(found[0].length)) {
    const [, kind, quoted] = found;
    parts.push(
      kind ? where("text", (text) => says(text, unquote(quoted), kind === "text-is")) : where("visible", Boolean),
    );
  }
  if (!rest.trim()) return parts;
  if (/^\s*[+~]|^[^\s>]/.test(rest)) throw misuse(`${spell(rest)} cannot follow :has-text or :visible. Use filter.`);
  return [...parts, ...parseCss(rest)];
}

/**
 * @param {string} text
 * @returns {Part[]}
 */
function parseText(text) {
  const [, pattern, flags] = /^\/(.+)\/([a-z]*)$/s.exec(text) ?? [];
  if (pattern) return byText(new RegExp(pattern, flags));
  return new RegExp(`^(${QUOTED})$`).test(text) ? byText(unquote(text), true) : byText(text);
}

/**
 * @param {string} selector
 * @returns {Part[]}
 */
export function parseSelector(selector) {
  if (typeof selector !== "string" || !selector.trim()) throw misuse(`${spell(selector)} is not a selector.`);
  const joint = topLevelIndex(selector, /^>>/);
  if (joint >= 0) return inside(parseSelector(selector.slice(0, joint)), parseSelector(selector.slice(joint + 2)));
  const [, engine, body] = /^(?:([\w-]+)=)?(.*)$/s.exec(selector.trim()) ?? [];
  switch (engine ?? (/^\(*(\/|\.\.|\.\/)/.test(body) ? "xpath" : /^["']/.test(body) ? "text" : "css")) {
    case "css":
      return parseCss(body);
    case "text":
      return parseText(body);
    case "xpath":
      // As in Playwright, `//` starts from what has matched so far.
      return [{ xpath: body.replace(/^(\(*)\/\//, "$1.//") }];
    case "nth":
      return [{ nth: Number(body) }];
    case "id":
      return [{ find: { css: `[id=${JSON.stringify(body)}]` } }];
    case "data-testid":
      return [{ find: { testId: body } }];
    default:
      throw misuse(`the selector engine ${spell(engine)} is not offered here. Use CSS, text=, xpath= or getByRole.`);
  }
}
