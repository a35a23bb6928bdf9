// CSS with `:visible` and `:has-text()`. The browser knows neither, so a selector that has one is matched here,
// a compound at a time. Any other goes to the browser whole.

import { isDrawn } from "../aria/visibility.js";
import { memo } from "../dom/memo.js";
import { checkLimit } from "../dom/size.js";
import { UNREAD, normal } from "../dom/text.js";
import { childrenOf, everywhere, is, under } from "../dom/tree.js";

/** @typedef {(element: Element, scope: Element | null) => boolean} Condition */

/**
 * @typedef {object} Compound
 * @property {string} combinator What joins it to the compound before it.
 * @property {string} css The part that the browser can match.
 * @property {Condition[]} conditions
 */

const SELECTOR_TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\[\da-f]{1,6}\s?|\\.|:+[\w-]+\(?|\s*[>+~,]\s*|\s+|./gis;
const OPENING_BRACKET = /^(:.*\(|[([])$/;
const CLOSING_BRACKET = /^[)\]]$/;

/** @type {(selector: string) => boolean} */
const isExtended = memo((selector) => selectorTokens(selector).some((token) => /^:(visible|has-text\()$/i.test(token)));

/** @param {string} selector */
function selectorTokens(selector) {
  const tokens = [...(selector.trim().match(SELECTOR_TOKEN) ?? [])];
  // Both this parser and the browser's recurse on brackets.
  let depth = 0;
  for (const token of tokens) {
    if (OPENING_BRACKET.test(token)) checkLimit("brackets", ++depth);
    else if (CLOSING_BRACKET.test(token) && depth) depth--;
  }
  return tokens;
}

/**
 * In the browser's own words, by which the error is known as the caller's mistake.
 * @param {string} selector
 */
function invalidSelector(selector) {
  return new SyntaxError(`Failed to execute 'select': '${selector}' is not a valid selector.`);
}

/**
 * Takes the tokens up to the bracket that closes the one just taken, and gives what is between the two.
 * @param {string[]} tokens
 */
function takeBracketed(tokens) {
  let depth = 1;
  const end = tokens.findIndex((token) => {
    if (OPENING_BRACKET.test(token)) depth++;
    return CLOSING_BRACKET.test(token) && --depth === 0;
  });
  if (end < 0) throw new SyntaxError("a bracket is not closed");
  return tokens
    .splice(0, end + 1)
    .slice(0, -1)
    .join("");
}

/** @param {string} argument A CSS string, or bare words. */
function unquoted(argument) {
  const [first, ...others] = selectorTokens(argument);
  const isQuoted = /^["']/.test(first ?? "");
  if (isQuoted && (others.length || first.length < 2)) throw new SyntaxError("the quotes do not pair");
  return (isQuoted ? first.slice(1, -1) : argument).replace(/\\(?:([\da-f]{1,6})\s?|(.))/gis, (_, hex, plain) =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : plain,
  );
}

/** @type {(element: Element) => string} Its text, shown or not, with that of its shadow roots. */
const heldText = memo((element) => {
  if (UNREAD.has(element.localName)) return "";
  if (element.localName === "br") return " ";
  if (is(element, "input:is([type=submit], [type=button], [type=reset])")) return element.getAttribute("value") ?? "";
  const textOfChild = (/** @type {Node} */ child) =>
    child instanceof Element ? heldText(child) : child instanceof Text ? child.data : "";
  return childrenOf(element).map(textOfChild).join("");
});

/**
 * @param {string} opening Such as `:not(`.
 * @param {string} argument
 * @returns {Condition}
 */
function conditionFor(opening, argument) {
  if (opening === ":has-text(") {
    const wanted = normal(unquoted(argument));
    if (!wanted) throw new SyntaxError("there is no text");
    return (element) => normal(heldText(element)).includes(wanted);
  }
  const chains = chainsOf(argument);
  if (opening === ":has(") {
    return (element) =>
      chains.some((chain) => {
        const around = /[+~]/.test(chain[0].combinator) ? element.parentElement : element;
        const anchored = [{ combinator: " ", css: "*", conditions: [isScope] }, ...chain];
        const candidates = around?.querySelectorAll(chain[chain.length - 1].css) ?? [];
        return [...candidates].some((candidate) => fitsChain(candidate, anchored, element));
      });
  }
  if (!/^:(not|is|where)\($/.test(opening)) throw new SyntaxError("it cannot hold these");
  return (element, scope) => chains.some((chain) => fitsChain(element, chain, scope)) !== (opening === ":not(");
}

/** @type {Condition} */
function isScope(element, scope) {
  return element === (scope ?? document.documentElement);
}

/**
 * @param {string} selector
 * @returns {Compound[][]} One chain for each part between commas.
 */
function chainsOf(selector) {
  const blank = (combinator = " ") => /** @type {Compound} */ ({ combinator, css: "", conditions: [] });
  const chains = [[blank()]];
  for (const tokens = selectorTokens(selector); tokens.length;) {
    const token = /** @type {string} */ (tokens.shift());
    const [chain, word] = [chains[chains.length - 1], token.trim().toLowerCase()];
    const compound = chain[chain.length - 1];
    if (word === ",") chains.push([blank()]);
    else if (/^[>+~]?$/.test(word)) {
      const leads = chain.length === 1 && !compound.css && !compound.conditions.length;
      if (leads) compound.combinator = word;
      else chain.push(blank(word || " "));
    } else if (word === ":visible") compound.conditions.push(isDrawn);
    else if (word === ":scope") compound.conditions.push(isScope);
    else if (word === "[") compound.css += `[${takeBracketed(tokens)}]`;
    else if (/^:.*\($/.test(word)) {
      const argument = takeBracketed(tokens);
      if (word === ":has-text(" || isExtended(argument)) compound.conditions.push(conditionFor(word, argument));
      else compound.css += `${token}${argument})`;
    } else compound.css += token;
  }
  for (const compound of chains.flat()) {
    if (!compound.css && !compound.conditions.length) throw new SyntaxError("a part is empty");
    // A mistake must show even on a page where matching never gets as far as it.
    new DocumentFragment().querySelector((compound.css ||= "*"));
  }
  return chains;
}

/** @type {(selector: string) => Compound[][]} */
const parsedSelector = memo((selector) => {
  try {
    const chains = chainsOf(selector);
    if (chains.every((chain) => chain[0].combinator === " ")) return chains;
  } catch {
    // Whatever the cause, the caller is shown the whole selector.
  }
  throw invalidSelector(selector);
});

/**
 * How far a miss reaches. Trying on past that would take exponential time.
 * @typedef {"fits" | "not this" | "no earlier sibling" | "no ancestor"} Fitting
 */

/**
 * Whether the element is what the chain's compounds, up to `last`, describe.
 * @param {Element} element
 * @param {Compound[]} chain
 * @param {Element | null} scope
 * @param {number} last
 * @returns {Fitting}
 */
function fitting(element, chain, scope, last) {
  const { combinator, css, conditions } = chain[last];
  if (!is(element, css) || !conditions.every((holds) => holds(element, scope))) return "not this";
  if (last === 0) return "fits";
  const isSideways = /[+~]/.test(combinator);
  const back = isSideways ? "previousElementSibling" : "parentElement";
  // A form's fields can stand in for its properties, so the getter is taken from the prototype.
  const stepBack = (/** @type {Element} */ from) => Reflect.get(Element.prototype, back, from);
  for (let other = stepBack(element); other; other = stepBack(other)) {
    const found = fitting(other, chain, scope, last - 1);
    if (found === "fits" || found === "no ancestor" || combinator === "+") return found;
    if (combinator === ">" || (isSideways && found === "no earlier sibling")) return "no earlier sibling";
  }
  return isSideways ? "no earlier sibling" : "no ancestor";
}

/**
 * @param {Element} element
 * @param {Compound[]} chain
 * @param {Element | null} scope
 */
function fitsChain(element, chain, scope) {
  return fitting(element, chain, scope, chain.length - 1) === "fits";
}

/**
 * @param {Element} element
 * @param {string} selector
 * @param {Element | null} scope
 */
export function isSelected(element, selector, scope = element) {
  if (!isExtended(selector)) return is(element, selector);
  return parsedSelector(selector).some((chain) => fitsChain(element, chain, scope));
}

/**
 * Every match under `scope`, or with none in the document.
 * @param {string} selector
 * @param {Element | null} scope
 */
export function selectAll(selector, scope = null) {
  const among = (/** @type {string} */ css) => (scope ? under(scope, css) : everywhere(css));
  if (!isExtended(selector)) return among(selector);
  const subjects = parsedSelector(selector).map((chain) => chain[chain.length - 1].css);
  return among(subjects.join()).filter((element) => isSelected(element, selector, scope));
}
