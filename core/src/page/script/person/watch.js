// Listens to a person while they show a task. Only what the browser vouches for counts, and of that only the events
// that a page cannot make it fire.

import { forget } from "../dom/memo.js";
import { encloses, focusedElement } from "../dom/tree.js";
import { drawBar, partFor, raiseBar, rearrange, removeBar } from "./bar.js";
import { finishTyping, noteInput } from "./fields.js";
import { endGestures, look, lookSoon, noteHandling, shown, tell } from "./gestures.js";
import * as keys from "./keys.js";
import { aimPick, pick } from "./picking.js";
import * as pointer from "./pointer.js";
import { noteRest } from "./reveals.js";
import { endScrolling, noteScroll, noteScrolling } from "./scrolling.js";

/** @import {Call, Mode} from "../types.js" */

const PRESSES = "pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu".split(" ");
/** Where the bar cannot tell that its host has gone, Done still takes it away after this many milliseconds. */
const LAST_WAIT = 10_000;

let listeners = new AbortController();
/** @type {{steps: string[], mode: Mode}} */
const view = { steps: [], mode: "steps" };
/** The press that is under way began on the bar, or was a pick, so the page gets none of it. */
let isOurs = false;

/** @param {Mode} mode */
function enter(mode) {
  view.mode = mode;
  drawBar(view.steps, mode);
}

/** @param {NonNullable<ReturnType<typeof partFor>>} part */
function press(part) {
  if (part === "steps" || part === "move") return rearrange(part);
  if (part === "bar" || view.mode === "busy") return;
  keys.decide();
  finishTyping();
  endScrolling();
  look(true);
  enter(part === "done" ? "busy" : view.mode === part ? "steps" : part);
  tell(part === "done" ? { isDone: true } : { mode: view.mode });
  if (part === "done") setTimeout(stopWatching, LAST_WAIT);
}

/**
 * Says whether the event is for the bar or for a pick, and not for the page.
 * @param {Event} event
 */
function takes(event) {
  const [part, { mode }, { type }] = [partFor(event), view, event];
  if (type === "pointerdown") isOurs = !!part || mode !== "steps";
  if (event instanceof KeyboardEvent) {
    if (type === "keydown" && event.key === "Escape" && (mode === "text" || mode === "rows")) press(mode);
    return !!part || mode !== "steps";
  }
  if (!(event instanceof MouseEvent)) return false;
  const isByKey = type === "click" && !event.detail;
  if (!PRESSES.includes(type)) {
    if (type === "pointerover" && mode !== "busy" && mode !== "steps" && !part) aimPick(pointer.targetOf(event), mode);
    return type === "pointerover" && (!!part || mode !== "steps");
  }
  if (isByKey ? !part : !isOurs) return false;
  if (part && (isByKey || type === "pointerup")) press(part);
  else if (type === "pointerup" && mode !== "busy" && mode !== "steps" && pick(pointer.targetOf(event), mode))
    enter("busy");
  // The focus stays where the person left it.
  event.preventDefault();
  return true;
}

/** @param {MouseEvent} event */
function noteKeyedClick(event) {
  const focus = focusedElement();
  // Enter in a field clicks its form's button too, and a page can have a label click its box.
  const isAtFocus = focus && event.target instanceof Element && encloses(event.target, focus);
  if (isAtFocus && !event.detail && keys.takeActivation()) pointer.noteClick(focus, event);
}

/** @param {Event} event */
function fieldOf(event) {
  const [first, focus] = [/** @type {Element} */ (event.composedPath()[0]), focusedElement()];
  // From outside a closed root, its host stands for whatever is in it.
  return focus && encloses(first, focus) ? focus : first;
}

/** @type {{[Type in keyof WindowEventMap]?: (event: WindowEventMap[Type]) => unknown}} */
const HANDLERS = {
  pointerover: pointer.noteMove,
  dragenter: pointer.noteMove,
  pointerdown: pointer.notePress,
  mousedown: pointer.noteRepeat,
  pointerup: pointer.noteRelease,
  drop: pointer.noteDrop,
  dragend: pointer.noteDragEnd,
  click: noteKeyedClick,
  wheel: (event) => noteScrolling(pointer.targetOf(event)),
  scroll: noteScroll,
  keydown: keys.noteKey,
  keyup: keys.noteRelease,
  beforeinput: (event) =>
    event.inputType !== "insertLineBreak" && event.inputType !== "insertParagraph" && keys.noteEdit(),
  paste: keys.noteEdit,
  input: (event) => noteInput(fieldOf(event), keys.followsEdit()),
};

/** @param {Event} event */
function hear(event) {
  if (!event.isTrusted) return;
  forget();
  if (takes(event)) return event.stopImmediatePropagation();
  HANDLERS[/** @type {keyof WindowEventMap} */ (event.type)]?.(/** @type {never} */ (event));
  if (PRESSES.includes(event.type) || event.type === "keydown") noteHandling(event);
  forget();
}

/** @type {Call<"watchPerson">} */
export function watchPerson() {
  listeners.abort();
  const { signal } = (listeners = new AbortController());
  for (const type of new Set([...PRESSES, "keypress", ...Object.keys(HANDLERS)])) {
    addEventListener(type, hear, { capture: true, signal, passive: type === "wheel" });
  }
  const show = () => {
    forget();
    enter(view.mode);
    noteRest();
    lookSoon();
  };
  addEventListener("DOMContentLoaded", show, { signal });
  // A dialog that opens goes on top.
  addEventListener("toggle", ({ target }) => target instanceof HTMLDialogElement && raiseBar(), {
    capture: true,
    signal,
  });
  /** @param {any} event */
  const noteTraversal = ({ navigationType, userInitiated }) =>
    navigationType === "traverse" && !userInitiated && tell({ wentBackByItself: true });
  Reflect.get(globalThis, "navigation")?.addEventListener("navigate", noteTraversal, { signal });
  view.mode = "steps";
  if (document.readyState !== "loading") show();
  tell({ isHello: true });
}

/** @type {Call<"showProgress">} */
export function showProgress({ steps, typed, named, mode }) {
  if (listeners.signal.aborted) return;
  [view.steps, shown.typed, shown.named] = [steps, typed, named];
  enter(mode ?? view.mode);
}

/** @type {Call<"stopWatching">} */
export function stopWatching() {
  if (listeners.signal.aborted) return;
  listeners.abort();
  keys.decide();
  finishTyping();
  endGestures();
  removeBar();
}
