// What the host can call. `page/world.rs` joins these modules into one script.

import { blur, checkedState, commit, enter, fieldKind, focus, point, scroll, through, toggle } from "./actions.js";
import { brief, briefInContext, contextOf } from "./brief.js";
import { fillClipboard } from "./clipboard.js";
import { endDrag, forbidClick, isNativeDrag, landing, watchDrag } from "./drag.js";
import { durableTargets, standingControls } from "./durable.js";
import { copiedFromEditor, drawnInEditor, focusEditor, pasteText, selectPart } from "./editing.js";
import { find, haystack } from "./find.js";
import { concealTyped, disarm, shield, verdict } from "./guard.js";
import { adoptRoot, suspectHosts } from "./hosts.js";
import { identityOf, keysOf, likenessToKeep, portraits } from "./likeness.js";
import { listing } from "./listing.js";
import { kindOfRow, mainRows } from "./lists.js";
import { busyRegionsDone, signsOfWork } from "./loading.js";
import { choose, isNarrowedExactly, isWithin, matchesOf } from "./locate.js";
import { markdown } from "./markdown.js";
import { html, links } from "./markup.js";
import { forget } from "./memo.js";
import { nameOf } from "./name.js";
import { asksForCode, wall } from "./notices.js";
import { option, select } from "./options.js";
import { watchClick } from "./outcome.js";
import { outline } from "./outline.js";
import { extentOfRows, wayOn } from "./pagers.js";
import { secretAtFocus } from "./person.js";
import { controlAreas, drawMarks, pose, posedArea } from "./picture.js";
import { FAINT, isDrawn, isLaidOut, isOnShow, reachOf } from "./reach.js";
import { readText, textOf } from "./read.js";
import { begin, breathe, changed, painted, rest } from "./rest.js";
import { isControl } from "./role.js";
import { extract, sweep } from "./rows.js";
import { scout } from "./scout.js";
import { checkLimit, checkPage, textLength } from "./size.js";
import { fieldBehind, isInSearch, isPassword, shownValue, takesText } from "./state.js";
import { settingOf, sighting, structure } from "./structure.js";
import { EXACT, squash } from "./text.js";
import { dropZone, fileField, saveDocument, tookDragEvent } from "./transfer.js";
import { closest, elementNumbered, everywhere, is, numberOf, styleOf } from "./tree.js";

/** @typedef {import("./locate.js").Query} Query */

/** Enough to tell that a text which was typed begins with what its field held. */
const LONGEST_HELD = 2000;

/** @type {Record<string, (element: Element, request: any) => object>} What can be done with a located element. */
const operations = {
  point,
  enter,
  focus,
  toggle,
  fieldKind,
  select,
  scroll,
  identify: () => ({ status: "ready" }),
  text: readText,
  shownText: (element) =>
    isLaidOut(element) && styleOf(element).visibility === "visible"
      ? { status: "ready", text: textOf(element) }
      : { status: "hidden" },
  dropZone,
  fileField,
  html,
  kindOfRow,
  landing,
  links,
  markdown,
  outline,
  pose,
};

/**
 * @typedef {object} Search
 * @property {Query} target
 * @property {boolean} [toPress]
 */

/** @param {Search} search */
const search = ({ target, toPress }) => choose(target, toPress);

/** @param {import("./locate.js").Choice} choice */
function summary({ elements, rank, exact, doubtful }) {
  const matches = elements.slice(0, 8).map(elements.length > 1 ? briefInContext : brief);
  return { count: elements.length, rank, exact, doubtful, matches };
}

/**
 * What the executor and a recording need to know of an element that a step used.
 * @param {Element} element
 * @param {{reading: boolean, pressing?: boolean, typed: string[], most: number, text?: string} | null} record
 */
function factsAbout(element, record) {
  const field = record?.reading ? null : fieldBehind(element, takesText);
  const link = closest(element, (outer) => outer instanceof HTMLAnchorElement);
  const passwords = field && isPassword(field) ? everywhere("input").filter(isPassword).filter(isDrawn) : [];
  const inSameForm = passwords.filter((input) => input.closest("form") === field?.closest("form"));
  return {
    identity: identityOf(element),
    label: field && nameOf(field),
    password: !!field && isPassword(field),
    newPassword: inSameForm.length > 1 || !!field?.matches("[autocomplete=new-password]"),
    targets: record ? durableTargets(element, record) : [],
    likeness: record ? likenessToKeep(element, record) : undefined,
    keys: record && !record.reading ? keysOf(element) : [],
    ...watchClick(element, record),
    code: !!field && (asksForCode(field) || field.matches("[maxlength='1']")),
    searches: isInSearch(field ?? element),
    submits: !!closest(element, (outer) => is(outer, "form button:not([type=button], [type=reset]), [type=submit]")),
    held:
      record && !record.reading && (field || element instanceof HTMLSelectElement)
        ? shownValue(field ?? element).slice(0, LONGEST_HELD)
        : null,
    setting: settingOf(element),
    standing: record?.text ? standingControls(record.text) : [],
    href: link?.hasAttribute("href") ? `${/** @type {HTMLAnchorElement} */ (link).href}` : null,
  };
}

/** @type {Record<string, (request: any) => unknown>} What may go over the whole page, and so has to weigh it first. */
const walks = {
  /** @param {Search} request */
  locate: (request) => summary(search(request)),

  /**
   * Locates and, if there is one sure match, operates on it in the same breath.
   * @param {Search & {operation: string, request: object, evenIfDoubtful: boolean, record?: any}} request
   */
  act({ operation, request, evenIfDoubtful, record, ...wanted }) {
    const choice = search(wanted);
    const found = summary(choice);
    if (found.count !== 1 || (found.doubtful && !evenIfDoubtful)) return { found };
    const [element] = choice.elements;
    const narrowedExactly = isNarrowedExactly(wanted.target);
    found.matches[0].context = narrowedExactly ? undefined : contextOf(element);
    return {
      found,
      facts: { ...factsAbout(element, record), narrowedExactly },
      outcome: operations[operation](element, request),
    };
  },

  /** @param {{target: Query}} request */
  census({ target }) {
    const matches = matchesOf(target);
    const exact = matches.filter((match) => match.fit === EXACT);
    const best = exact.length ? exact : matches;
    const counted = target.nth === undefined ? best.map(({ element }) => element) : choose(target).elements;
    return { present: counted.length, visible: counted.filter(isOnShow).length };
  },

  /**
   * Controls whose names are near to one that matched nothing.
   * @param {{words: string}} request
   */
  lookalikes({ words }) {
    const wanted = squash(words);
    const pairs = (/** @type {string} */ text) => new Set([...text].map((_, i) => text.slice(i, i + 2)));
    const controls = everywhere("a[href], button, input, select, textarea, summary, [role]").slice(0, 1500);
    const scored = controls.filter(isControl).map((element) => {
      const [own, other] = [pairs(squash(nameOf(element))), pairs(wanted)];
      return { element, score: own.intersection(other).size / Math.max(1, Math.min(own.size, other.size)) };
    });
    const near = scored.filter(({ element, score }) => score >= 0.5 && isDrawn(element));
    return near
      .sort((a, b) => b.score - a.score)
      .slice(0, 4)
      .map(({ element }) => brief(element));
  },

  /**
   * A link that leads to `url`, which a flow can follow in place of an address that the site made up.
   * @param {{url: string, typed: string[]}} request
   */
  linkTo({ url, typed }) {
    const links = /** @type {HTMLAnchorElement[]} */ (everywhere("a[href]"));
    // A list often adds its own state to its links' queries.
    const link = [links.filter(({ href }) => href === url), links.filter(({ href }) => `${href}`.split("?")[0] === url)]
      .flat()
      .find(isOnShow);
    return link ? factsAbout(link, { reading: false, typed, most: 8 }) : null;
  },

  /** @param {{node: number, record: {reading: boolean, typed: string[], most: number}}} request */
  facts({ node, record }) {
    const element = elementNumbered(node);
    return element ? factsAbout(element, record) : null;
  },

  /** @param {{node: number}} request */
  frameFacts({ node }) {
    const frame = elementNumbered(node);
    if (!frame) return { reachable: false, shown: false, name: "" };
    const [target] = durableTargets(frame, { most: 1 });
    return { reachable: reachOf(frame) >= FAINT, shown: isOnShow(frame), name: nameOf(frame), target };
  },

  /** @param {{operation: string, request: object}} request */
  onRoot: ({ operation, request }) =>
    operations[operation](document.documentElement ?? document.createElement("html"), request),

  wall: () => wall() ?? null,
  pageText: () => (document.documentElement ? textOf(document.documentElement) : ""),
  suspectHosts,
  controlAreas,
  extentOfRows,
  extract,
  find,
  isWithin,
  haystack,
  listing,
  mainRows,
  portraits,
  scout,
  sighting,
  signsOfWork,
  structure,
  wayOn,
};

/** @type {Record<string, (request: any) => unknown>} */
const methods = {
  viewSize: () => [innerWidth, innerHeight],
  encoding: () => document.characterSet,
  hasFocus: () => document.hasFocus(),
  root: () => numberOf(document.documentElement),
  adoptRoot,
  element: elementNumbered,
  numberOf,
  begin,
  blur,
  breathe,
  busyRegionsDone,
  changed,
  checkedState,
  commit,
  concealTyped,
  copiedFromEditor,
  disarm,
  drawMarks,
  drawnInEditor,
  endDrag,
  fillClipboard,
  focusEditor,
  forbidClick,
  isNativeDrag,
  option,
  painted,
  pasteText,
  posedArea,
  rest,
  saveDocument,
  secretAtFocus,
  selectPart,
  shield,
  sweep,
  through,
  tookDragEvent,
  verdict,
  watchDrag,
};

/**
 * @param {string} method
 * @param {unknown} request
 */
export function main(method, request) {
  forget();
  try {
    if (method in methods) return methods[method](request);
    checkPage();
    const answer = walks[method](request);
    checkLimit("text", textLength(answer));
    return answer;
  } finally {
    forget();
  }
}
