// The controls and headings of a page, with repeated rows folded, ranked by how likely they are to matter.

import { shownRole } from "../aria/clickables.js";
import { fieldDrawing } from "../aria/editors.js";
import { nameOf } from "../aria/name.js";
import { CONTROL_ROLES, DIALOG_ROLES, FIELD_ROLES, LANDMARK_ROLES, TOGGLE_ROLES, roleOf, words } from "../aria/role.js";
import { isLaidOut, isOnShow } from "../aria/visibility.js";
import { uninspectedHosts } from "../dom/closed_roots.js";
import { labelsOf } from "../dom/labels.js";
import { UNREAD, drawnText, excerpt } from "../dom/text.js";
import { childElements, closest, encloses, is, numberOf, shadowOf, styleOf } from "../dom/tree.js";
import { brief, contextOf, headingLevel, isPressedItem } from "../locate/brief.js";
import { durableTargets, isKnownByName, isRecordRow } from "../locate/durable.js";
import { isLoading } from "../settle/loading.js";
import { notices } from "../settle/notices.js";
import { wall } from "../settle/walls.js";

/** @import {AnyKind, Call, Zone} from "../types.js" */

/** @typedef {Exclude<AnyKind, "alerts">} Kind */
/** @typedef {{element: Element | null, zone: Zone}} Section */

/**
 * @typedef {object} Item
 * @property {Element} element
 * @property {Kind} kind
 * @property {Section} section
 * @property {number} [rows] For the first of some folded rows: how many there are.
 * @property {number} [rank] Lower is shown first.
 */

/** @type {Record<Zone, Record<Kind, [number, number]>>} The rank of the first of a kind, and the step to each next. */
const RANKS = {
  dialog: {
    fields: [-900, 1],
    buttons: [-900, 1],
    headings: [-900, 2],
    rows: [-900, 2],
    links: [-890, 2],
    landmarks: [-900, 2],
  },
  main: { fields: [0, 1], buttons: [0, 2], headings: [0, 4], rows: [0, 4], links: [2, 2], landmarks: [4, 6] },
  rest: { fields: [10, 4], buttons: [24, 6], headings: [60, 12], rows: [50, 12], links: [24, 4], landmarks: [10, 20] },
  footer: {
    fields: [60, 6],
    buttons: [60, 6],
    headings: [200, 12],
    rows: [200, 12],
    links: [90, 8],
    landmarks: [200, 12],
  },
};
/** More like siblings than this are folded. */
const FEW_ROWS = 8;
/** In tokens, with a name of one word. */
const CHEAPEST_LINE = 6;
const PLAIN_TAGS = words("span div p td code em strong b i");
/** In pixels. */
const LARGEST_ICON = 64;

/**
 * @param {Element} element
 * @param {string} role
 * @returns {Kind | null}
 */
export function kindOf(element, role) {
  if (FIELD_ROLES.has(role)) return role === "listbox" && element.localName !== "select" ? null : "fields";
  if (role === "link") return "links";
  if (role === "heading") return "headings";
  if (role !== "clickable" && !isPressedItem(element, role)) return CONTROL_ROLES.has(role) ? "buttons" : null;
  // An editor's lines and scroll bars are parts of its text box.
  if (fieldDrawing(element)) return null;
  // A wrapper that only passes clicks to the control inside it is not a second control, unless it hides that control.
  const inner = element.querySelectorAll("a[href], button, input, select, [role]");
  return [...inner].some(isOnShow) ? null : "buttons";
}

/**
 * Whether a picture is too small to have parts of its own to press.
 * @param {Element} svg
 */
function isIcon(svg) {
  return (
    svg.clientWidth <= LARGEST_ICON && svg.clientHeight <= LARGEST_ICON && !svg.querySelector("a, [role], [onclick]")
  );
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {Section} outer
 * @returns {Section}
 */
function sectionAt(element, role, outer) {
  if (DIALOG_ROLES.has(role)) return { element, zone: "dialog" };
  if (!LANDMARK_ROLES.has(role) || outer.zone === "dialog") return outer;
  if (role === "form" || role === "region") return nameOf(element) ? { element, zone: outer.zone } : outer;
  if (role === "main" || role === "search") return { element, zone: "main" };
  return { element, zone: role === "contentinfo" || outer.zone === "footer" ? "footer" : "rest" };
}

/**
 * Most elements are such, and whether one is laid out takes longer to ask than this.
 * @param {Element} element
 * @param {Section} outer
 */
function isPlainLeaf(element, outer) {
  if (!PLAIN_TAGS.has(element.localName) || element.firstElementChild || shadowOf(element)) return false;
  const role = shownRole(element);
  return sectionAt(element, role, outer) === outer && !kindOf(element, role);
}

/** Walks the page once, and gives its items in order with a count of what folding left out. */
function survey() {
  /** @type {Record<string, number>} */
  const skipped = {};
  /**
   * @param {string} kind
   * @param {number} count
   */
  const skip = (kind, count) => void (skipped[kind] = (skipped[kind] ?? 0) + count);

  /**
   * @param {Element} element
   * @param {Section} outer
   * @returns {Item[]}
   */
  const visit = (element, outer) => {
    if (UNREAD.has(element.localName) || isPlainLeaf(element, outer)) return [];
    if (!isLaidOut(element) && !(element instanceof HTMLInputElement && labelsOf(element).length)) return [];
    const role = shownRole(element);
    const section = sectionAt(element, role, outer);
    const kind = kindOf(element, role);
    const own = kind && element.getAttribute("aria-hidden") !== "true" ? [{ element, kind, section }] : [];
    if (kind && kind !== "headings" && !/^(treeitem|menuitem|combobox|clickable|listitem|cell|gridcell)$/.test(role))
      return own;
    if (element.localName === "svg" && isIcon(element)) return own;
    const children = element.localName === "select" ? [] : childElements(element);
    const groups = children.map((child) => visit(child, section));
    if (children.length > FEW_ROWS) fold(children, groups, section, skip);
    const items = own.length ? [...own, ...groups.flat()] : groups.length === 1 ? groups[0] : groups.flat();
    // A landmark with nothing to act on, such as a receipt, is listed by itself so that it can be read.
    return section !== outer && !items.length && excerpt(element, 1)
      ? [{ element, kind: "landmarks", section: outer }]
      : items;
  };
  const hasMain = !!document.querySelector("main, [role=main]");
  return {
    items: visit(document.documentElement ?? document.createElement("html"), {
      element: null,
      zone: hasMain ? "rest" : "main",
    }),
    skipped,
    skip,
  };
}

/**
 * What makes siblings rows of one list, or null for one that must stand alone.
 * @param {Element} child
 * @param {Item[]} items
 */
function shapeOf(child, items) {
  const isListed = /^(row|listitem)$/.test(roleOf(child));
  if (items.length > 16 || (!items.length && !isListed) || items.some(({ rows }) => rows) || !isLaidOut(child))
    return null;
  // The lines of a form look alike too, but each asks for something else.
  const marks = items.map(({ element, kind }) => {
    const isAsking = kind === "fields" && !TOGGLE_ROLES.has(roleOf(element));
    return isAsking ? (isListed ? nameOf(element).replace(/\d+/g, "") : numberOf(element)) : roleOf(element);
  });
  return `${child.localName} ${isListed ? "" : child.classList[0]} ${[...new Set(marks)]}`;
}

/**
 * Keeps the first few of each run of like rows, in place.
 * @param {Element[]} children
 * @param {Item[][]} groups The items of each child.
 * @param {Section} section
 * @param {(kind: string, count: number) => void} skip
 */
function fold(children, groups, section, skip) {
  for (const [shape, run] of Map.groupBy(children.keys(), (i) => shapeOf(children[i], groups[i]))) {
    if (shape === null || run.length <= FEW_ROWS) continue;
    const [first] = run;
    // A menu's entries differ in meaning, so more of them show. One row of data stands for the rest.
    const isMenu = groups[first].length === 1 && excerpt(children[first], 60) === excerpt(groups[first][0].element, 60);
    if (isMenu && run.length <= 3 * FEW_ROWS) continue;
    const folded = run.slice(isMenu ? FEW_ROWS : 1);
    skip("rows", folded.length);
    for (const i of folded) for (const { kind } of groups[i].splice(0)) skip(kind, 1);
    groups[first].unshift({ element: children[first], kind: "rows", section, rows: run.length });
  }
}

/** @param {Item[]} items */
function rank(items) {
  /** @type {Record<string, number>} */
  const counts = {};
  let submits = 0;
  let sample = /** @type {Item | null} */ (null);
  for (const item of items) {
    const { element, kind, section } = item;
    const minor = kind === "headings" && headingLevel(element) > 2;
    const key = `${section.zone} ${kind} ${minor}`;
    const [first, step] = RANKS[section.zone][kind];
    counts[key] = (counts[key] ?? 0) + 1;
    item.rank = first + step * (counts[key] - 1) + (minor ? 20 : 0);
    // However long a form is, its end matters. What cannot be used yet matters less.
    if (section.zone === "main" && is(element, "form :is(input[type=submit], button[type=submit])"))
      item.rank = Math.min(item.rank, step * ++submits);
    if (is(element, ":disabled:not([type=submit])")) item.rank += 30;
    if (kind === "rows") sample = item;
    // A sample is of no use without its controls.
    else if (sample && encloses(sample.element, element)) {
      item.rank = Math.min(item.rank, (sample.rank ?? 0) + 1);
      // Nor are they without the count of its likes.
      sample.rank = Math.min(sample.rank ?? 0, item.rank);
    }
  }
  putTitlesFirst(items);
}

/**
 * A row's checkbox says little until the row's title is known.
 * @param {Item[]} items
 */
function putTitlesFirst(items) {
  items.forEach((box, i) => {
    const row = box.kind === "fields" && TOGGLE_ROLES.has(roleOf(box.element)) && closest(box.element, isRecordRow);
    const title = row && items.slice(i + 1, i + 4).find((it) => it.kind === "links" && encloses(row, it.element));
    const [own, its] = [box.rank ?? 0, (title && title.rank) || 0];
    if (title && its >= own) [title.rank, box.rank] = [own, its + 1];
  });
}

/**
 * @param {Item} item
 * @param {boolean} withTarget
 */
function describe({ element, kind, rows, section }, withTarget) {
  if (kind === "rows") {
    const name = drawnText(element, 120)
      .split(/[\t\n]+/)
      .filter(Boolean)
      .join(" | ");
    return { node: numberOf(element), role: "row", name: name.slice(0, 120), rows };
  }
  const line = brief(element);
  const [target] = withTarget ? durableTargets(element, { most: 1 }) : [];
  const isPlainlyNamed = line.name && isKnownByName(element);
  const href = kind === "links" && !line.name ? element.getAttribute("href") : null;
  const context = isPlainlyNamed || line.name.length > 60 ? undefined : (href ?? contextOf(element));
  // The section's heading has said that much.
  const isSaid = section.element && [nameOf(section.element), roleOf(section.element)].includes(context ?? "");
  return { ...line, target, context: isSaid ? undefined : context };
}

/**
 * The fewest tokens that the item's line can take.
 * @param {Item} item
 */
function leastCost({ element, kind }) {
  const name = kind === "rows" || kind === "landmarks" ? "" : nameOf(element).slice(0, 80);
  return CHEAPEST_LINE + Math.max(0, name.split(/[^\p{L}]+/u).filter(Boolean).length - 1);
}

/**
 * Names and targets are the costly part, so only the items that could fit get them.
 * @type {Call<"scout">}
 */
export function scout({ budget, withTargets }) {
  const { items, skipped, skip } = survey();
  rank(items);
  const chosen = new Set();
  for (const item of items.toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0))) {
    if (budget < CHEAPEST_LINE) {
      if (styleOf(item.element).visibility === "visible") skip(item.kind, 1);
    } else if (isOnShow(item.element)) {
      chosen.add(item);
      budget -= leastCost(item);
    }
  }
  const sections = Map.groupBy(
    items.filter((item) => chosen.has(item)),
    ({ section }) => section,
  );
  return {
    title: document.title.slice(0, 200),
    sections: [...sections].map(([{ element, zone }, members]) => ({
      zone,
      landmark: element && {
        node: numberOf(element),
        role: roleOf(element),
        name: nameOf(element).slice(0, 200),
        target: withTargets ? durableTargets(element, { most: 1 })[0] : undefined,
      },
      items: members.map((item) => ({ ...describe(item, withTargets), kind: item.kind, rank: item.rank ?? 0 })),
    })),
    skipped,
    notices: notices(),
    wall: wall(),
    loading: isLoading(),
    suspects: uninspectedHosts(false).length > 0,
    // A page with nothing to act on, such as an error page, is known by its words.
    lead: chosen.size < 4 && document.body ? excerpt(document.body, 200) : undefined,
  };
}
