// What the page is telling its user: alerts and validation messages.

import { nameOf } from "../aria/name.js";
import { FIELDS } from "../aria/state.js";
import { isDrawn, isOnShow } from "../aria/visibility.js";
import { bridge } from "../dom/bridge.js";
import { memo } from "../dom/memo.js";
import { excerpt } from "../dom/text.js";
import { allThat, closest, encloses, everywhere, is, numberOf, referenced } from "../dom/tree.js";

/** @import {Notice} from "../types.js" */

const ANNOUNCED = "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output";
const KINDS = [
  "alert",
  "error",
  "flash",
  "toast",
  "snackbar",
  "notice",
  "notification",
  "success",
  "warning",
  "invalid",
];
const CLASS_WORD = new RegExp(`(^|[-_ ])(${KINDS.join("|")})(s|list|note|message|msg)?($|[-_ ])`, "i");
const FAULT = /error|danger|invalid|fail/i;
/** What style libraries call it. A variant such as `hover:text-red-700` says nothing of the message. */
const FAULT_STYLE = /(^| )(destructive|negative|(bg|text)-(red(-\d+)?|negative|destructive))( |$)/;
const LONGEST_NOTICE = 300;
const MOST_NOTICES = 8;

/** @param {Element} element */
const classesOf = (element) => Element.prototype.getAttribute.call(element, "class") ?? "";

/** @type {(classes: string) => boolean} A large page has few different lists of classes. */
const hasClassWord = memo((classes) => CLASS_WORD.test(classes));

/**
 * Most pages mark a message only by a class, and use the same words for buttons, badges and wrappers.
 * @param {Element} element
 */
function isPlacedLikeMessage(element) {
  if (is(element, FIELDS) || element.querySelector(FIELDS)) return false;
  const elsewhere = `a, button, label, nav, pre, code${FAULT.test(classesOf(element)) ? "" : ", td, article"}`;
  return !closest(element, (outer) => is(outer, elsewhere));
}

/**
 * A count or a word on a control, or a label for a record's state. It tells nothing of the step.
 * @param {Element} element
 * @param {string} text
 */
function isBadge(element, text) {
  const isCount = /^\d+\+?$/.test(text) && !is(element, "output, [aria-live]");
  const isOnControl = closest(element, (outer) => is(outer, "a[href], button, [role=tab], [role=menuitem]"));
  const isLabel = /(^|[-_ ])(badge|pill|chip|counter|count|tag)($|[-_ ])/i.test(classesOf(element));
  return (isLabel && text.length <= 24) || (isCount && (!!isOnControl || !is(element, ANNOUNCED)));
}

/** @param {Element} message */
function looksLikeFault(message) {
  const marked = ["type", "variant", "status", "severity", "kind"].map((name) => `[data-${name}=error]`).join();
  const classes = classesOf(message);
  const isStyled = FAULT.test(classes) || FAULT_STYLE.test(classes);
  return isStyled || is(message, marked) || !!message.querySelector(`[class*=error i], ${marked}`);
}

/** @returns {Notice[]} */
export function notices() {
  /** @type {Map<Element, Notice>} */
  const found = new Map();
  /**
   * @param {Element} element
   * @param {string} text
   * @param {boolean} error
   */
  const add = (element, text, error) => found.set(element, { node: numberOf(element), text, error });
  /** @param {Element} element */
  const isNew = (element) =>
    found.size < MOST_NOTICES &&
    ![...found.keys()].some((other) => encloses(other, element) || encloses(element, other));
  for (const [field, message] of bridge.refused) {
    if (field.isConnected && is(field, ":invalid") && isNew(field)) add(field, `${nameOf(field)}: ${message}`, true);
  }
  for (const field of everywhere("[aria-invalid=true]")) {
    const notes = [...referenced(field, "aria-errormessage"), ...referenced(field, "aria-describedby")].filter(isDrawn);
    const note = notes.find((next) => FAULT.test(`${classesOf(next)} ${next.id}`)) ?? notes.at(-1);
    const label = nameOf(field).replace(/[:* ]+$/, "");
    if (note && isNew(note) && excerpt(note, 1)) add(note, `${label}: ${excerpt(note, LONGEST_NOTICE)}`, true);
  }
  const announced = new Set(everywhere(ANNOUNCED));
  for (const element of allThat((next) => hasClassWord(classesOf(next)) || announced.has(next))) {
    if (!(announced.has(element) || isPlacedLikeMessage(element)) || !isNew(element) || !isOnShow(element)) continue;
    const text = excerpt(element, LONGEST_NOTICE);
    if (isBadge(element, text)) continue;
    const fits = text.length <= LONGEST_NOTICE || is(element, "[role=alert]");
    if (text && fits && element.checkVisibility({ opacityProperty: true })) add(element, text, looksLikeFault(element));
  }
  return [...found.values()];
}
