// Watches input as it arrives, and swallows any that would reach the wrong element.

import { nameOf } from "../aria/name.js";
import { roleOf } from "../aria/role.js";
import { conceal, isTextField, shownValue, takesText } from "../aria/state.js";
import { bridge } from "../dom/bridge.js";
import { forget } from "../dom/memo.js";
import { drawnText } from "../dom/text.js";
import {
  allRoots,
  closest,
  elementAt,
  encloses,
  focusedElement,
  is,
  lineage,
  parentOf,
  shadowOf,
} from "../dom/tree.js";
import { isRecordRow } from "../locate/durable.js";
import { namesake } from "../locate/matches.js";
import { coveredBy } from "./aim.js";

/** @import {Call, Verdict} from "../types.js" */

/** @type {(() => Verdict) | null} */
let judge = null;
let expiry = 0;
let endWatch = () => {};
let onPaste = () => {};
/** @type {{field: Element, value: string} | null} */
let lastTyped = null;
/** @type {Element[]} */
let typedInto = [];

/**
 * What was just typed is a secret, so no observation may show it, however the page has reformatted it.
 * @type {Call<"concealTyped">}
 */
export function concealTyped() {
  typedInto.forEach(conceal);
  lastTyped = null;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * @param {(event: Event) => void} watch
 * @param {() => Verdict} verdict
 */
function arm(watch, verdict) {
  // The host may die mid-step, and a person may then take over the window.
  expiry = performance.now() + 60_000;
  judge = verdict;
  bridge.listen();
  bridge.guard = (event) => {
    forget();
    if (performance.now() < expiry) watch(event);
  };
}

/** A paste of the step's own has reached the field, though no trusted event did. */
export function notePaste() {
  onPaste();
}

/**
 * What the guard has seen so far.
 * @type {Call<"verdict">}
 */
export function verdict() {
  return judge?.();
}

/** @type {Call<"disarm">} */
export function disarm() {
  bridge.guard = null;
  return verdict();
}

export function dropVerdict() {
  bridge.guard = judge = null;
  endWatch();
}

/**
 * For the frames that the target is not in: input that the browser routes here must not land.
 * @type {Call<"shield">}
 */
export function shield() {
  /** @type {Verdict} */
  const seen = { input: "unseen" };
  arm(
    (event) => {
      if (event.type === "pointermove" || event.type === "pointerover") return;
      seen.input = "blocked";
      swallow(event);
    },
    () => seen,
  );
}

/**
 * For a field whose value is set rather than typed.
 * @template {Element} Field
 * @param {Field} field
 * @param {(field: Field) => string} read
 */
export function guardValue(field, read) {
  const [role, name] = [roleOf(field), nameOf(field)];
  judge = () => {
    const now = field.isConnected ? field : namesake(role, name);
    const gone = now?.localName !== field.localName;
    return { input: "delivered", value: read(gone ? field : /** @type {Field} */ (now)), gone };
  };
}

/**
 * The event's own path decides, since a hover style may have changed what is at its point by now. Only where the path
 * ends at a shadow host does `top` tell the rest.
 * @param {Event} event
 * @param {Element} face
 * @param {Element} top
 */
function reaches(event, face, top) {
  const path = event.composedPath();
  const target = path[0] instanceof Element ? path[0] : null;
  return path.includes(face) || encloses(face, target) || (!!target && !!shadowOf(target) && encloses(face, top));
}

/**
 * What says which record a control is for: its own words, and the texts of its row.
 * @param {Element} face
 */
function wordingOf(face) {
  const row = closest(parentOf(face), isRecordRow);
  const texts = [];
  const walker = row && document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node; texts.length < 8 && (node = walker?.nextNode());) {
    if (node.textContent?.trim() && !face.contains(node)) texts.push(node.textContent);
  }
  return { own: `${face.ariaLabel ?? ""} ${face.textContent?.slice(0, 200)}`, texts, row };
}

/**
 * Whether the element now stands for something else, as a row does that a list has used again.
 * @param {Element} face
 * @param {ReturnType<typeof wordingOf>} before
 * @param {boolean} isPointedAt
 */
function isAnother(face, before, isPointedAt) {
  const now = wordingOf(face);
  const rowText = now.row?.textContent ?? "";
  // One text that changes may be a clock.
  const lost = before.texts.filter((text) => !rowText.includes(text));
  if (lost.length > 1 || (lost.length && lost[0] === before.texts[0])) return true;
  if (now.own === before.own || !isPointedAt) return now.own !== before.own;
  // A hover may add a hint, or turn "Following" into "Unfollow".
  const [was, says] = [before, now].map(({ own }) => new Set(own.match(/[\p{L}\p{N}]+/gu)));
  const isPlainButton = roleOf(face) === "button" && !/\d/.test(before.own) && (!now.row || now.texts.length > 0);
  return !was.isSubsetOf(says) && !(isPlainButton && was.isDisjointFrom(says));
}

/**
 * Lets a press through only if it lands on `face` and `face` still says the same.
 * @param {Element} face
 */
export function guardPointer(face) {
  lastTyped = null;
  const said = wordingOf(face);
  /** @type {Verdict} */
  const seen = { input: "unseen" };
  /** @type {Event | null} */
  let press = null;
  let [reacted, wasItself, tookFocus, place] = [false, false, false, ""];
  const placeNow = () => JSON.stringify(face.getBoundingClientRect());
  // Observers run right after each listener, while the event that caused the change is still in dispatch.
  const observer = new MutationObserver(() => void (reacted ||= !!press?.eventPhase));
  // The press gives it the focus, and a page may answer that by putting a field in its place.
  const listeners = new AbortController();
  /** @param {Event} event */
  const onFocus = (event) => {
    if (press && event.composedPath().includes(face)) [press, tookFocus] = [event, true];
  };
  for (const type of ["focus", "focusin"]) addEventListener(type, onFocus, { capture: true, signal: listeners.signal });
  endWatch = () => listeners.abort();
  arm(
    (event) => {
      if (!(event instanceof MouseEvent)) return;
      if (event.type === "pointerover")
        return void (wasItself ||= event.composedPath().includes(face) && !isAnother(face, said, false));
      const top = event.type.startsWith("pointer") ? elementAt(event.clientX, event.clientY) : null;
      const onFace = !!top && reaches(event, face, top);
      if (event.type === "pointermove") return void (seen.hovered = onFace);
      if (seen.input === "unseen" && event.type === "pointerdown") {
        seen.renamed = face.isConnected && isAnother(face, said, wasItself);
        seen.input = onFace && !seen.renamed ? "delivered" : "blocked";
        if (!onFace && face.isConnected) seen.obstacle = coveredBy(face, top);
        // Being pointed at may itself have moved it.
        place = encloses(face, top) ? placeNow() : "elsewhere";
        const changes = { subtree: true, childList: true, attributes: true, characterData: true };
        if (onFace) for (const root of allRoots(document)) observer.observe(root, changes);
      }
      if (event.type === "pointerdown" || event.type === "mousedown") press = event;
      if (event.type === "pointerup" && seen.input === "delivered" && place) {
        const left = !face.isConnected || (!onFace && placeNow() !== place);
        if (left && !reacted) seen.input = "slipped";
        place = "";
        observer.disconnect();
      }
      if (seen.input !== "delivered") swallow(event);
    },
    () => {
      observer.disconnect();
      const focus = seen.input === "slipped" && tookFocus && !face.isConnected ? focusedElement() : null;
      return focus && takesText(focus) ? { input: "delivered" } : seen;
    },
  );
}

/** @param {Element} field */
function heldBy(field) {
  return isTextField(field) ? field.value : drawnText(field);
}

/**
 * Whether the focus moving from one field to the other is one value flowing on, as a code's digits do.
 * @param {Element} from
 * @param {Element} to
 */
function flowsOn(from, to) {
  const near = [...lineage(from)].slice(1, 5).some((outer) => encloses(outer, to));
  const length = heldBy(from).length;
  const isFull = isTextField(from) && (from.maxLength > 0 ? length >= from.maxLength : length > 0 && length <= 4);
  const isNextBox = isTextField(to) && (to.maxLength > 0 ? to.maxLength <= 6 : !to.value && !is(from, "[maxlength]"));
  return near && takesText(to) && (isTextField(from) ? isFull && isNextBox : true);
}

/**
 * Lets keys through only to `field`, to what replaces it, or to the boxes that its value flows on into.
 * @param {Element} field
 * @param {boolean} anyAfterFirst A key press may move the focus before its own release.
 */
export function guardKeys(field, anyAfterFirst) {
  const fields = [field];
  /** @type {Verdict} */
  const seen = { input: "unseen", peak: "" };
  const held = () => fields.map(heldBy).join("");
  // Taking the focus from the last field may have made the page change it.
  const { field: before, value: was } = lastTyped ?? {};
  if (before?.isConnected && before !== field && was && shownValue(before) && shownValue(before) !== was) {
    seen.earlier = { name: nameOf(before), was, now: shownValue(before) };
  }
  [lastTyped, typedInto] = [null, fields];
  const observer = new MutationObserver(
    (records) =>
      void (seen.grew ||= records.some(({ target, addedNodes }) => addedNodes.length && !field.contains(target))),
  );
  observer.observe(document, { subtree: true, childList: true });
  endWatch = () => observer.disconnect();
  onPaste = () => void (seen.input = "delivered");
  arm(
    (event) => {
      if (event instanceof MouseEvent) return;
      const [focus, last] = [focusedElement(), fields[fields.length - 1]];
      if (event.type === "input" || event.type === "keyup") {
        if (held().length >= (seen.peak ?? "").length) seen.peak = held();
      } else if (focus && encloses(last, focus)) {
        if (seen.input === "unseen") seen.input = "delivered";
      } else if (seen.input !== "delivered") {
        seen.input = "blocked";
      } else if (focus && !last.isConnected && takesText(focus) && focus.localName === last.localName) {
        fields[fields.length - 1] = focus;
      } else if (focus && flowsOn(last, focus)) {
        fields.push(focus);
        if (isTextField(focus)) focus.select();
      } else if (!anyAfterFirst) {
        swallow(event);
      }
      if (seen.input === "blocked") swallow(event);
    },
    () => {
      lastTyped = anyAfterFirst ? null : { field, value: shownValue(field) };
      return { ...seen, value: held(), gone: !fields[fields.length - 1].isConnected };
    },
  );
}
