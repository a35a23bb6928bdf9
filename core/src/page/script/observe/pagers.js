// Finds the way from some rows to those that follow them: a link, a numbered pager, a button or a scroll.

import { nameOf } from "../aria/name.js";
import { scrollerOf, scrollsDown } from "../aria/scrollers.js";
import { isDisabled } from "../aria/state.js";
import { isOnShow } from "../aria/visibility.js";
import { collapse, drawnText } from "../dom/text.js";
import { childElements, closest, encloses, everywhere, is, lineage, numberOf, parentOf, under } from "../dom/tree.js";
import { choose } from "../locate/matches.js";
import { drawnRows } from "./rows.js";

/** @import {Call} from "../types.js" */

const PRESSED = "a[href], button, input:is([type=button], [type=submit]), [role=button], [role=link], [onclick]";
const NEXT = /^\W*((go to )?(the )?next( page| results| \d+)?|older( \w+)?)\W*$/i;
const MORE = /^\W*((load|show|view|see) (\d+ )?(more|older)( \w+)?|more( results)?)\W*$/i;
const PAGER = /pag(er|inat|ing|e-?(nav|link|number|item|list))/i;
const CURRENT = /(^|[-_ ])(current|active|selected|this-page)($|[-_ ])/i;
const PAGE_PARAMETER = /^(p|pg|page|paged|page_?(no|num|number))$/i;
const CURSOR_PARAMETER = /^@?(after|cursor|offset|start|startwith|skip|page_?token)$/i;

/** @param {Element} element */
const labellingOf = (element) =>
  ["class", "id", "aria-label"].map((name) => element.getAttribute(name) ?? "").join(" ");

/** @param {Element} element */
const isInPager = (element) => [...lineage(element)].slice(0, 5).some((outer) => PAGER.test(labellingOf(outer)));

/** @param {Element} control */
function isOff(control) {
  const isStyledOff = [...lineage(control)].slice(0, 2).some((outer) => /(^|[-_ ])disabled\b/.test(labellingOf(outer)));
  const leadsHere = control instanceof HTMLAnchorElement && !control.hash && control.href === location.href;
  return isDisabled(control) || isStyledOff || (leadsHere && !/^#?$/.test(control.getAttribute("href") ?? ""));
}

/**
 * The controls outside the rows, the nearest first. The Next of a form's next step would send that form.
 * @param {Element[]} rows
 */
function controlsNear(rows) {
  const [outers, own] = [[...lineage(rows[0])], new Set(rows)];
  /** @param {Element} control */
  const distance = (control) => outers.findIndex((outer) => encloses(outer, control));
  /** @param {Element} control */
  const posts = (control) =>
    is(control, "form[method=post i] :is(button:not([type=button]), [type=submit])") && !isInPager(control);
  const controls = everywhere(PRESSED).filter((it) => !closest(it, (outer) => own.has(outer)) && !posts(it));
  return controls
    .map((control) => ({ control, distance: distance(control) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ control }) => control);
}

/**
 * Where a numbered pager stands, and its control for the page after that.
 * @param {Element[]} controls
 */
function numberedPager(controls) {
  const numberOn = (/** @type {Element} */ it) => Number(/^\s*(\d{1,6})\s*$/.exec(it.textContent ?? "")?.[1]);
  const first = controls.find((control) => numberOn(control) && isOnShow(control));
  const entriesIn = (/** @type {Element} */ outer) =>
    under(outer, "*").filter((it) => !it.firstElementChild && numberOn(it));
  const pager = [...lineage(parentOf(first ?? document))].slice(0, 3).find((outer) => entriesIn(outer).length > 1);
  if (!pager) return null;
  const controlOf = (/** @type {Element} */ entry) => closest(entry, (outer) => controls.includes(outer));
  /** @param {Element} entry */
  const isMarked = (entry) =>
    [...lineage(entry)]
      .slice(0, 3)
      .some(
        (it) =>
          it !== pager &&
          encloses(pager, it) &&
          (is(it, "[aria-current]:not([aria-current=false])") || CURRENT.test(labellingOf(it))),
      );
  const entries = entriesIn(pager);
  const current =
    entries.find(isMarked) ?? entries.find((entry) => !controlOf(entry) || isOff(controlOf(entry) ?? entry));
  const page = current ? numberOn(current) : 0;
  const following = entries.find((entry) => numberOn(entry) === page + 1);
  const hasLater = entries.some((entry) => numberOn(entry) > page && controlOf(entry));
  return { page, next: page && following ? controlOf(following) : null, hasLater };
}

/**
 * Links to this same address that name a later part of the list, in whatever language they are labelled.
 * @param {Element[]} controls
 */
function pagingLinks(controls) {
  const here = new URL(location.href);
  const links = controls.filter((it) => it instanceof HTMLAnchorElement).filter((it) => it.pathname === here.pathname);
  /** @param {HTMLAnchorElement} link */
  const leapOf = (link) => {
    for (const [key, value] of new URLSearchParams(link.search)) {
      const now = here.searchParams.get(key);
      if (PAGE_PARAMETER.test(key)) return Number(value) - Number(now ?? 1);
      if (CURSOR_PARAMETER.test(key) && value !== now) return /^\d+$/.test(value) ? +value - Number(now) : 1;
    }
    return 0;
  };
  return links.filter((link) => leapOf(link) > 0 && isOnShow(link)).sort((a, b) => leapOf(a) - leapOf(b));
}

/**
 * What the words around the rows say of their number: "1–10 of 250", "250 results", "Page 1 of 7".
 * @param {Element[]} rows
 */
function statedCounts(rows) {
  const own = new Set(rows.flatMap((row) => [row, parentOf(row)]));
  const beside = [...lineage(rows[0])].slice(1, 8).flatMap((outer) => childElements(outer));
  const others = beside.filter((it) => !own.has(it) && !encloses(it, rows[0]) && !is(it, "header, aside"));
  const text = collapse(others.map((it) => (it.checkVisibility() ? drawnText(it, 300) : "")).join(" | "));
  const figure = (/** @type {string | undefined} */ digits) => Number(digits?.replaceAll(",", "") ?? 0);
  const [, ranged] = /\d ?(?:[-–]|to) ?\d[\d,]* of (\d[\d,]*)/.exec(text) ?? [];
  const [, counted] =
    /(?<![\d.])(\d[\d,]*) (?:results|items|rows|records|entries|matches)\b(?! (per|in|selected))/i.exec(text) ?? [];
  const [, page, pages] = /\bpage (\d+) (?:of|\/) (\d[\d,]*)/i.exec(text) ?? [];
  return { total: figure(ranged ?? counted), hasLater: figure(page) < figure(pages) };
}

/** @type {Call<"nextPage">} */
export function nextPage({ rows: wanted, next }) {
  const rows = drawnRows(wanted);
  if (!rows.length) return null;
  const controls = next ? [] : controlsNear(rows);
  const pager = numberedPager(controls);
  /** @param {Element} control */
  const isNext = (control) => {
    const name = nameOf(control);
    const isArrow = /^[›>→❯]$/.test(name) || (name === "»" && !controls.some((it) => /^[›>]$/.test(nameOf(it))));
    const isMarked = /(^|[-_ ])next($|[-_ ])/i.test(
      `${labellingOf(control)} ${labellingOf(parentOf(control) ?? control)}`,
    );
    return is(control, "[rel~=next]") || NEXT.test(name) || isArrow || (isMarked && isInPager(control));
  };
  const isMore = (/** @type {Element} */ control) =>
    MORE.test(nameOf(control)) && !is(control, "[aria-haspopup], [aria-expanded]");
  const named = next
    ? choose(next).elements.find(isOnShow)
    : controls.find((it) => (isNext(it) || isMore(it)) && isOnShow(it));
  const control = named ?? pager?.next ?? pagingLinks(controls)[0];
  const isEnd = control ? isOff(control) : !!next || (!!pager?.page && !pager.hasLater);
  const { total, hasLater } = statedCounts(rows);
  return {
    way: isEnd ? "end" : control ? "press" : "scroll",
    node: control && numberOf(control),
    page: pager?.page ?? 0,
    total,
    hasLaterPages: hasLater || !!(pager?.page && pager.hasLater),
  };
}

/** @type {Call<"extentOfRows">} */
export function extentOfRows({ rows: wanted, scrolls }) {
  const rows = drawnRows(wanted);
  if (!rows.length) return 0;
  const pane = closest(rows[rows.length - 1], scrollsDown) ?? scrollerOf(document.documentElement);
  if (scrolls) pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
  return pane.scrollHeight > pane.clientHeight ? pane.scrollHeight : rows.length;
}
