// Text as a person reads and compares it.

import { memo } from "./memo.js";
import { childrenOf, styleOf } from "./tree.js";

export const EXACT = 2;
export const LOOSE = 1;

// U+0640 shows, but only stretches an Arabic word.
const INVISIBLE = /[\u00ad\u061c\u0640\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g;
export const UNREAD = new Set(["script", "style", "noscript", "template", "head", "title"]);

/** @param {string} text */
export function collapse(text) {
  return text
    .replace(/[\u200b\u2060]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function clip(text, limit) {
  return text.length > limit
    ? `${text
        .slice(0, limit)
        .toWellFormed()
        .replace(/\ufffd$/, "")}…`
    : text;
}

/**
 * Drops what does not count in a name: case, spacing, invisible characters and a trailing `:` or `*`.
 * @type {(text: string) => string}
 */
export const normal = memo((text) => {
  const isAscii = !/[^\t-~]/.test(text);
  // A caller is shown a lone surrogate as U+FFFD, and can ask for it in no other way.
  const folded = isAscii ? text : text.toWellFormed().replace(INVISIBLE, "").normalize("NFKC").replace(/[‘’]/g, "'");
  const plain = collapse(folded).toLowerCase();
  let end = plain.length;
  while (end && ":* ".includes(plain[end - 1])) end--;
  return plain.slice(0, end) || plain;
});

/** @param {string} text */
export function squash(text) {
  return normal(text).replaceAll(" ", "");
}

/** "Do not save" is no loose match for "Save". */
const NEGATION = /(\b(not|never|cancel|undo|without)|n't) (\S+ )?$/;

// Scripts written without spaces have no word edges to look for.
const WORD = String.raw`[[\p{L}\p{N}]--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}]]`;
// "bob" is not a word of "bob.smith" or "bob+2@example.test".
const ENDS_IN_WORD = new RegExp(`${WORD}[.+_@\\-]?$`, "v");
const STARTS_IN_WORD = new RegExp(`^[.+_@\\-]?${WORD}`, "v");

/**
 * Where `words` stands in `text` as whole words, or -1.
 * @param {string} text
 * @param {string} words
 */
export function indexOfWords(text, words) {
  const [opens, closes] = [STARTS_IN_WORD.test(words), ENDS_IN_WORD.test(words)];
  for (let at = text.indexOf(words); at >= 0 && words; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    const cutsLeft = opens && ENDS_IN_WORD.test(text.slice(Math.max(0, at - 2), at));
    const cutsRight = closes && STARTS_IN_WORD.test(text.slice(end, end + 2));
    if (!cutsLeft && !cutsRight) return at;
  }
  return -1;
}

/**
 * `EXACT`, `LOOSE` or 0.
 * @param {string} text
 * @param {string} wanted
 */
export function fit(text, wanted) {
  const [have, want] = [normal(text), normal(wanted)];
  if (have === want) return EXACT;
  const respaced = !/\d/.test(want) && squash(have) === squash(want);
  const at = indexOfWords(have, want);
  return respaced || (at >= 0 && !NEGATION.test(have.slice(Math.max(0, at - 20), at))) ? LOOSE : 0;
}

/**
 * The text that is drawn, through shadow roots, with a line for each block and a tab between cells.
 * An element that is itself hidden gives the text that it would draw.
 * @param {Element} element
 * @param {number} limit Stops once it has about this much.
 */
export function drawnText(element, limit = Infinity) {
  /** @type {string[]} */
  const pieces = [];
  let [length, gap] = [0, ""];
  const hidden = styleOf(element).visibility !== "visible";
  /** @param {string} wider */
  const separate = (wider) => void (gap = " \t\n".indexOf(wider) >= " \t\n".indexOf(gap) ? wider : gap);
  /** @param {string} text */
  const write = (text) => {
    if (!text) return;
    length += text.length;
    pieces.push(pieces.length ? gap : "", text);
    gap = "";
  };
  /** @param {Element} parent */
  const visit = (parent) => {
    const { visibility, whiteSpaceCollapse } = styleOf(parent);
    const folded = parent instanceof HTMLDetailsElement && !parent.open;
    for (const child of childrenOf(parent)) {
      if (length > limit) return;
      if (folded && child.nodeName !== "SUMMARY") continue;
      if (child instanceof Element) enter(child);
      if (!(child instanceof Text) || (visibility !== "visible" && !hidden)) continue;
      const text = whiteSpaceCollapse === "collapse" ? child.data.replace(/[ \t\r\n]+/g, " ") : child.data;
      if (whiteSpaceCollapse !== "collapse") write(text);
      else {
        if (text.startsWith(" ")) separate(" ");
        write(text.replace(/^ | $/g, ""));
        if (text.endsWith(" ")) separate(" ");
      }
    }
  };
  /** @param {Element} child */
  const enter = (child) => {
    const { display, contentVisibility } = styleOf(child);
    if (UNREAD.has(child.localName) || display === "none" || contentVisibility === "hidden") return;
    if (child instanceof SVGDescElement || child instanceof SVGMetadataElement) return;
    if (child.localName === "br") return separate("\n");
    const inline = display === "inline" || display === "contents";
    const edge = inline ? "" : display === "table-cell" ? "\t" : display.startsWith("inline") ? " " : "\n";
    // A block inside a cell must not break the row's line before the cell's first word.
    if (edge && !(edge === "\n" && gap === "\t")) separate(edge);
    if (child instanceof HTMLSelectElement) write([...child.selectedOptions].map(({ label }) => label).join(", "));
    else if (!/^(textarea|iframe|video|audio|canvas|object)$/.test(child.localName)) visit(child);
    if (edge === "\t") gap = gap === "\n" && !child.nextElementSibling ? gap : "\t";
    else if (edge) separate(edge);
  };
  visit(element);
  return pieces.join("").trim();
}

/**
 * The start of the drawn text, on one line.
 * @param {Element} element
 * @param {number} limit
 */
export function excerpt(element, limit) {
  return clip(collapse(drawnText(element, limit).replace(/[\t\n]+/g, " ")), limit);
}
