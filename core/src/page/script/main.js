// The script's entry points. `page/calls/` declares them, and `tsc` holds these to those declarations.

import { carryFile, giveFiles, probedFiles, startProbe } from "./act/carrying.js";
import { fillClipboard } from "./act/clipboard.js";
import { endDrag, forbidClick, isNativeDrag, landing, watchDrag } from "./act/drag.js";
import { copiedFromEditor, drawnInEditor, focusEditor, pasteText, selectPart } from "./act/editing.js";
import { blur, enter, fieldKind, focus, makeChange } from "./act/fields.js";
import { concealTyped, disarm, shield, verdict } from "./act/guard.js";
import { option, select } from "./act/options.js";
import { approach, point, scroll, through } from "./act/pointer.js";
import { secretAtFocus } from "./act/secrets.js";
import { begin, settle } from "./act/step.js";
import { checkedState, toggle } from "./act/toggles.js";
import { dropZone, fileField, saveDocument, tookDragEvent } from "./act/transfer.js";
import { adoptRoot, suspectHosts } from "./dom/closed_roots.js";
import { forget } from "./dom/memo.js";
import { checkPage, setLimits, textCounter } from "./dom/size.js";
import { elementNumbered, numberOf, onceNumbered } from "./dom/tree.js";
import { contextOf } from "./locate/brief.js";
import { candidates, unchangedMatch } from "./locate/likeness.js";
import { choose, isNarrowedExactly, isWithin } from "./locate/matches.js";
import { census, frameFacts, locate, lookalikes, summary } from "./locate/search.js";
import { facts, factsAbout, linkTo } from "./observe/facts.js";
import { find, haystack } from "./observe/find.js";
import { listing } from "./observe/listing.js";
import { kindOfRow, mainRows } from "./observe/lists.js";
import { markdown } from "./observe/markdown.js";
import { html, links } from "./observe/markup.js";
import { outline } from "./observe/outline.js";
import { extentOfRows, nextPage } from "./observe/pagers.js";
import { controlAreas, drawMarks, pose, posedArea } from "./observe/picture.js";
import { pageText, readText } from "./observe/read.js";
import { extract, sweep } from "./observe/rows.js";
import { scout } from "./observe/scout.js";
import { structure, visibleElement } from "./observe/structure.js";
import { watchFiles } from "./person/fields.js";
import { showProgress, stopWatching, watchPerson } from "./person/watch.js";
import { busyRegionsDone, signsOfWork } from "./settle/loading.js";
import { changed, painted, yieldToPage } from "./settle/pauses.js";
import { enableSkipping } from "./settle/skip_animation.js";
import { wall } from "./settle/walls.js";

/** @import {Call, Calls, Entry, Operations} from "./types.js" */

/** @type {Operations} What can be done with a located element. */
const operations = {
  identify: () => ({ status: "ready" }),
  text: readText,
  approach,
  dropZone,
  enter,
  fieldKind,
  fileField,
  focus,
  html,
  kindOfRow,
  landing,
  links,
  markdown,
  outline,
  point,
  pose,
  scroll,
  select,
  toggle,
};

/**
 * @param {string} name
 * @param {Element} element
 * @param {unknown} request
 */
function operate(name, element, request) {
  return operations[/** @type {keyof Operations} */ (name)](element, /** @type {never} */ (request));
}

/** @type {Call<"act">} */
function act({ target, toPress, evenIfDoubtful, unchanged, record, operation, request }) {
  if (unchanged) target = { node: unchangedMatch(target, unchanged) ?? -1 };
  const choice = choose(target, toPress);
  const found = summary(choice);
  if (found.count !== 1 || (found.doubtful && !evenIfDoubtful)) return { found };
  const [element] = choice.elements;
  const narrowedExactly = isNarrowedExactly(target);
  found.matches[0].context = narrowedExactly ? undefined : contextOf(element);
  const facts = { ...factsAbout(element, record), narrowedExactly };
  const readiness = operate(operation, element, request);
  const { x, y, width, height } = element.getBoundingClientRect();
  return { found, facts, readiness, area: { x, y, width, height }, view: [innerWidth, innerHeight] };
}

/** @type {Call<"onRoot">} */
function onRoot({ operation, request }) {
  return operate(operation, document.documentElement ?? document.createElement("html"), request);
}

/** What may go over the whole page, and so has to weigh it first. */
const walks = {
  act,
  candidates,
  census,
  controlAreas,
  extentOfRows,
  extract,
  facts,
  find,
  frameFacts,
  haystack,
  isWithin,
  linkTo,
  listing,
  locate,
  lookalikes,
  mainRows,
  nextPage,
  onRoot,
  pageText,
  scout,
  signsOfWork,
  structure,
  suspectHosts,
  sweep,
  visibleElement,
  wall,
};

/** @type {Calls} */
const entryPoints = {
  ...walks,
  element: ({ node }) => elementNumbered(node),
  encoding: () => document.characterSet,
  fileInput: ({ node }) => onceNumbered(node),
  hasFocus: () => document.hasFocus(),
  numberOf: (node) => numberOf(/** @type {Element} */ (node)),
  pixelRatio: () => devicePixelRatio,
  root: () => numberOf(document.documentElement),
  viewSize: () => [innerWidth, innerHeight],
  adoptRoot,
  begin,
  blur,
  busyRegionsDone,
  carryFile,
  changed,
  checkedState,
  concealTyped,
  copiedFromEditor,
  disarm,
  drawMarks,
  drawnInEditor,
  endDrag,
  fillClipboard,
  focusEditor,
  forbidClick,
  giveFiles,
  isNativeDrag,
  makeChange,
  option,
  painted,
  pasteText,
  posedArea,
  probedFiles,
  saveDocument,
  secretAtFocus,
  selectPart,
  settle,
  shield,
  showProgress,
  startProbe,
  stopWatching,
  through,
  tookDragEvent,
  verdict,
  watchDrag,
  watchFiles,
  watchPerson,
  yieldToPage,
};

/**
 * @param {keyof Calls} name
 * @param {never} request
 */
function dispatch(name, request) {
  forget();
  try {
    if (!(name in walks)) return entryPoints[name](request);
    checkPage();
    const reply = entryPoints[name](request);
    textCounter()(reply);
    return reply;
  } finally {
    forget();
  }
}

/**
 * Takes and gives JSON, but for a node, which goes by reference.
 * @param {keyof Calls} name
 * @param {string | Node} request
 */
function dispatchText(name, request) {
  const reply = dispatch(name, /** @type {never} */ (typeof request === "string" ? JSON.parse(request) : request));
  if (reply instanceof Promise) return reply.then((value) => JSON.stringify(value));
  return reply instanceof Node ? reply : JSON.stringify(reply);
}

/**
 * Gives the function that the host calls from then on.
 * @type {Entry<"start">}
 */
export function start({ limits, skipsAnimations }) {
  setLimits(limits);
  enableSkipping(skipsAnimations);
  return dispatchText;
}
