// A page's main content as Markdown. A frame is left as its number between two NULs, for the host to fill in.

import { nameOf } from "../aria/name.js";
import { ariaRole, words } from "../aria/role.js";
import { isTextField, shownValue } from "../aria/state.js";
import { isDrawn, openDialogs } from "../aria/visibility.js";
import { drawnText } from "../dom/text.js";
import { encloses, everywhere, numberOf, styleOf } from "../dom/tree.js";
import { headingLevel } from "../locate/brief.js";
import { isFrameElement, isInline, shownChildren } from "./shown.js";
import { ariaNumber, gridOf } from "./tables.js";

/** @import {Operation} from "../types.js" */

const FURNITURE = words("navigation banner contentinfo complementary search");
/** @type {Record<string, string>} */
const EMPHASES = { strong: "**", b: "**", em: "*", i: "*", del: "~~", s: "~~" };

/** @param {string} text */
const escapeMarks = (text) => text.replace(/[\\`*[\]]|<(?=[a-z/!])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu, "\\$&");

/** @param {string} text */
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

/** @param {string} text */
const withoutNul = (text) => text.replaceAll("\0", "");

/**
 * More backticks than any run in the code.
 * @param {string} code
 * @param {number} least
 */
function fenceFor(code, least) {
  return "`".repeat([...code.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length + 1), least));
}

/**
 * Wraps the words and leaves the space around them outside, where Markdown needs it.
 * @param {string} text
 * @param {(words: string) => string} wrap
 */
function wrapWords(text, wrap) {
  const inner = oneLine(text);
  return inner ? `${/^\s/.test(text) ? " " : ""}${wrap(inner)}${/\s$/.test(text) ? " " : ""}` : text && " ";
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function markdownUrl(element, attribute) {
  const url = URL.parse(element.getAttribute(attribute) ?? "", element.baseURI);
  if (!url || !element.getAttribute(attribute) || /^(javascript|data|blob):$/.test(url.protocol)) return null;
  const isHere = url.hash && url.href.split("#")[0] === location.href.split("#")[0];
  return (isHere ? url.hash : url.href).replaceAll("(", "%28").replaceAll(")", "%29").replaceAll(" ", "%20");
}

/** Text in runs, which make up a paragraph, and in finished blocks. */
class Prose {
  /** @type {string[]} */
  blocks = [];
  run = "";

  /** @param {string} [block] */
  add(block) {
    const lines = this.run.split("\n").map(oneLine).filter(Boolean);
    // Words that only look like a heading, a quotation or a list must not become one.
    const plain = lines.map((line) => line.replace(/^(?=[#>|]|[-+] |---|===|~~~)|(?<=^\d+)(?=[.)] )/, "\\"));
    this.blocks.push(...[plain.join("\n"), block ?? ""].filter(Boolean));
    this.run = "";
  }
}

/**
 * @param {Element} element
 * @param {Set<string>} omitted Roles to leave out.
 */
function blocksIn(element, omitted) {
  const prose = new Prose();
  writeChildren(element, prose, omitted);
  prose.add();
  return prose.blocks;
}

/**
 * The element's content for use inside a line.
 * @param {Element} element
 * @param {Set<string>} omitted
 */
function runIn(element, omitted) {
  const prose = new Prose();
  writeChildren(element, prose, omitted);
  return [...prose.blocks.map((block) => ` ${block.replace(/^#+ /, "")} `), prose.run].join("");
}

/**
 * @param {Element} element
 * @param {Prose} prose
 * @param {Set<string>} omitted
 */
function writeChildren(element, prose, omitted) {
  const spaces = styleOf(element).whiteSpaceCollapse === "collapse" ? /\s+/g : /[^\S\n]+/g;
  for (const child of shownChildren(element)) {
    if (child instanceof Text) prose.run += escapeMarks(withoutNul(child.data).replace(spaces, " "));
    else if (!omitted.has(ariaRole(child))) writeElement(child, prose, omitted);
  }
}

/**
 * @param {Element} element
 * @param {Prose} prose
 * @param {Set<string>} omitted
 */
function writeElement(element, prose, omitted) {
  const block = blockOf(element, omitted);
  if (block !== null) return prose.add(block);
  const isOwnLine = !isInline(element);
  if (isOwnLine) prose.add();
  const span = spanOf(element, omitted);
  if (span === null) writeChildren(element, prose, omitted);
  else prose.run += span;
  if (isOwnLine) prose.add();
}

/**
 * Null for an element that is no special kind of block.
 * @param {Element} element
 * @param {Set<string>} omitted
 * @returns {string | null}
 */
function blockOf(element, omitted) {
  if (isFrameElement(element)) return isDrawn(element) ? `\0${numberOf(element)}\0` : "";
  if (element.localName === "pre") {
    const code = withoutNul(drawnText(element));
    const classes = [element, element.querySelector("code")].map((part) => part?.getAttribute("class")).join(" ");
    const [fence, language] = [fenceFor(code, 3), /\blang(?:uage)?-([\w+-]+)/.exec(classes)?.[1] ?? ""];
    return code && `${fence}${language}\n${code}\n${fence}`;
  }
  switch (ariaRole(element)) {
    case "heading": {
      const title = oneLine(runIn(element, omitted));
      return title && `${"#".repeat(Math.min(6, headingLevel(element)))} ${title}`;
    }
    case "separator":
      return "---";
    case "blockquote":
      return blocksIn(element, omitted)
        .join("\n\n")
        .replace(/^(?=[^])/gm, "> ")
        .replace(/^> $/gm, ">");
    case "list":
      return listOf(element, omitted);
    case "table":
    case "grid":
    case "treegrid":
      return tableOf(element, omitted);
    default:
      return null;
  }
}

/**
 * Null for an element that is no special kind of span.
 * @param {Element} element
 * @param {Set<string>} omitted
 * @returns {string | null}
 */
function spanOf(element, omitted) {
  const tag = element.localName;
  if (tag === "br") return "\n";
  if (styleOf(element).visibility !== "visible") return null;
  /** @param {string} text */
  const plain = (text) => escapeMarks(oneLine(withoutNul(text)));
  if (isTextField(element) || tag === "select") return ` ${plain(shownValue(element))} `;
  if (element instanceof HTMLInputElement) {
    return /^(checkbox|radio)$/.test(element.type) ? `[${element.checked ? "x" : " "}] ` : "";
  }
  if (ariaRole(element) === "img") {
    const [name, source] = [plain(nameOf(element)), markdownUrl(element, "src")];
    return name && source ? `![${name}](${source})` : name;
  }
  if (/^(code|kbd|samp)$/.test(tag) && !element.querySelector("a[href]")) {
    const code = oneLine(withoutNul(drawnText(element)));
    const [fence, pad] = [fenceFor(code, 1), code.includes("`") ? " " : ""];
    return code && `${fence}${pad}${code}${pad}${fence}`;
  }
  const url = tag === "a" && markdownUrl(element, "href");
  if (url) {
    const text = runIn(element, omitted);
    return wrapWords(text.trim() ? text : plain(nameOf(element)), (label) => `[${label}](${url})`);
  }
  const mark = Object.hasOwn(EMPHASES, tag) && EMPHASES[tag];
  return mark ? wrapWords(runIn(element, omitted), (inner) => `${mark}${inner}${mark}`) : null;
}

/**
 * @param {Element} list
 * @param {Set<string>} omitted
 * @returns {string}
 */
function listOf(list, omitted) {
  let number = list instanceof HTMLOListElement ? list.start : null;
  /**
   * @param {Element} parent
   * @returns {Element[]}
   */
  const itemsIn = (parent) =>
    shownChildren(parent).flatMap((child) => {
      if (child instanceof Text) return [];
      return child.localName === "slot" ? itemsIn(child) : [child];
    });
  const items = itemsIn(list).flatMap((item) => {
    // Pages often put a sublist beside its item instead of inside it.
    if (ariaRole(item) === "list") return listOf(item, omitted).replace(/^(?=.)/gm, "  ") || [];
    const text = blocksIn(item, omitted).join("\n");
    const bullet = number === null ? "- " : `${number++}. `;
    return text ? bullet + text.replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`) : [];
  });
  return items.join("\n");
}

/**
 * Null for a table that only lays a page out.
 * @param {Element} table
 * @param {Set<string>} omitted
 */
function tableOf(table, omitted) {
  const grid = gridOf(table);
  const used = new Set(grid.flatMap(({ cells }) => Object.keys(cells).map(Number)));
  const [columns, width] = [[...used].sort((a, b) => a - b), used.size];
  if (!width || (!grid[0].isHeader && (width < 2 || table.querySelector("table, h1, h2, pre")))) return null;
  /** @param {(x: number) => string} textAt */
  const line = (textAt) => `| ${columns.map(textAt).join(" | ")} |`;
  /** @param {Element | undefined} cell */
  const textIn = (cell) => (cell ? oneLine(runIn(cell, omitted)).replace(/\\?\|/g, "\\|") : "");
  const rows = grid.map(({ cells }) => line((x) => textIn(cells[x])));
  const head = grid[0].isHeader ? rows.shift() : line(() => "");
  const caption = table instanceof HTMLTableElement && table.caption ? `${textIn(table.caption)}\n\n` : "";
  const isPartial = ariaNumber(table, "rowcount") > grid.length || ariaNumber(table, "colcount") > width;
  const note = isPartial ? "\n\n(The page draws only this part of the table. `extract` reads the rest.)" : "";
  return caption + [head, line(() => "---"), ...rows].join("\n") + note;
}

/**
 * The root element stands for the main content, and any dialog that lies over it.
 * @type {Operation<"markdown">}
 */
export function markdown(element) {
  const prose = new Prose();
  if (element === document.documentElement) {
    const mains = everywhere("main, [role=main]").filter((main) => isDrawn(main) && drawnText(main, 1));
    const parts = [...(mains.length ? mains : [element]), ...openDialogs(document)];
    const outermost = parts.filter((part) => !parts.some((outer) => outer !== part && encloses(outer, part)));
    for (const part of outermost) writeElement(part, prose, FURNITURE);
    prose.add();
  }
  // A page that is all navigation is better shown than left blank.
  if (!prose.blocks.length) writeElement(element, prose, new Set());
  prose.add();
  return { status: "ready", content: prose.blocks.join("\n\n") };
}
