// Tells a key that gives a command from one that only edits a field's text.

import { isEditor } from "../aria/editors.js";
import { focusedElement, is, referenced } from "../dom/tree.js";
import { chooses } from "./choices.js";
import { fieldAtFocus, finishTyping, hidesText, noteFilledSignIn, reread, typing } from "./fields.js";
import { amend, begin, describe, shown } from "./gestures.js";

/** @import {Gesture} from "./gestures.js" */

const HELD_KEYS = /^(Alt|AltGraph|CapsLock|Control|Fn|Meta|NumLock|OS|Shift)$/;
const EDITING_KEYS = /^(.|Backspace|Delete|Insert|Dead|Process|Unidentified)$/u;
const CARET_KEYS = /^(Arrow.+|Home|End|Page.+)$/;
const EDITING_CHORDS = /^([acvxyz]|Backspace|Delete|Arrow.+|Home|End)$/i;
const BUTTONS = "a[href], button, summary, input:is([type=button], [type=submit], [type=image])";
const BOXES = "input:is([type=checkbox], [type=radio])";
/** In milliseconds: how long after a key the browser may act on it. */
const KEY_LAG = 500;

/** When the person last pressed a key that edits, pasted or dropped text. */
let editedAt = -Infinity;
/** Their last key is one that the browser turns into a click. */
let isActivating = false;

/** @type {{key: Gesture, text: Gesture} | null} A key in an editor, which may yet turn out to be part of its text. */
let undecided = null;

export const followsEdit = () => performance.now() - editedAt < KEY_LAG;

/** Whether a click that comes now is the doing of the person's key. It says so once. */
export function takeActivation() {
  const was = isActivating;
  isActivating = false;
  return was;
}

/** @param {KeyboardEvent} event */
function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const held = [(ctrlKey || metaKey) && "ControlOrMeta", altKey && "Alt", shiftKey && "Shift"];
  return [...held, key === " " ? "Space" : key.length === 1 ? key.toLowerCase() : key].filter(Boolean).join("+");
}

/** The person is about to change the text of the field that has the focus. */
export function noteEdit() {
  const field = fieldAtFocus();
  editedAt = performance.now();
  const gesture = field && typing(field);
  // An editor that takes the input for itself fires no event of the browser's.
  if (gesture && isEditor(gesture.element)) setTimeout(() => shown.last === gesture && reread(gesture, true));
}

/** @param {KeyboardEvent} event */
export function noteKey(event) {
  const { key, ctrlKey, metaKey, altKey, isComposing } = event;
  if (!key || HELD_KEYS.test(key)) return;
  decide();
  isActivating = false;
  const [field, focus] = [fieldAtFocus(), focusedElement() ?? document.documentElement];
  const isCommand = (ctrlKey || metaKey) && !event.getModifierState("AltGraph");
  const [option] = referenced(focus, "aria-activedescendant");
  if (field && (isComposing || (isCommand ? EDITING_CHORDS : EDITING_KEYS).test(key))) {
    return isCommand && /^([ac]|Arrow.+|Home|End)$/i.test(key) ? undefined : noteEdit();
  }
  if (field && hidesText(field) && /^(Enter|Tab)$/.test(chordOf(event))) return noteEdit();
  editedAt = -Infinity;
  if (!isCommand && !altKey) {
    if (key === "Enter" && option && chooses(option)) return;
    if (CARET_KEYS.test(key) && (field || is(focus, "[aria-activedescendant], [role=combobox]"))) return;
    if (is(focus, "select") && !/^(Tab|Escape)$/.test(key)) return;
    isActivating = key === "Enter" ? is(focus, BUTTONS) : key === " " && is(focus, `${BUTTONS}, ${BOXES}`);
    isActivating ||= is(focus, "[type=radio]") && CARET_KEYS.test(key);
    if (isActivating) return;
  }
  finishTyping();
  if (key === "Enter" && field) noteFilledSignIn(field);
  const mayEdit =
    field && !isCommand && /^(Enter|Tab)$/.test(key) && !(field instanceof HTMLInputElement) && !hidesText(field);
  const text = mayEdit ? typing(field) : null;
  // A step sends its key to where the last one left the focus.
  const isPlaced = focus === document.body || !!field === (shown.last?.deed.type === "type") || key !== "Enter";
  const gesture = begin(focus, { type: "key", chord: chordOf(event) }, () =>
    isPlaced ? [] : [describe(focus, false)],
  );
  undecided = text && { key: gesture, text };
  setTimeout(() => void (event.defaultPrevented && (gesture.reaction = "acted")));
}

/** A key that has left the same field with more text was part of that text. */
export function decide() {
  const { key, text } = undecided ?? {};
  undecided = null;
  if (!key || text?.deed.type !== "type" || shown.last !== key || fieldAtFocus() !== text.element) return;
  const before = text.deed;
  reread(text, false);
  if (text.deed.text.length <= before.text.length) return void (text.deed === before || amend(text, before));
  amend(key, { type: "trail" });
  shown.last = text;
}

export function noteRelease() {
  decide();
  // A mask may refuse the key, and write the field itself.
  if (followsEdit() && shown.last) reread(shown.last, false);
}
