// What a person leaves in a field: its text and not its keystrokes, a choice, or files.

import { copyWhole, editableText, isPartlyDrawn } from "../act/editing.js";
import { SECRET_FIELDS } from "../act/secrets.js";
import { isEditor, surfaceOf } from "../aria/editors.js";
import { conceal, isPassword, isTextField, shownValue, takesText } from "../aria/state.js";
import { isDrawn, isOnShow } from "../aria/visibility.js";
import { isRich } from "../dom/editable.js";
import { forget } from "../dom/memo.js";
import { closest, encloses, focusedElement, is, lineage, under } from "../dom/tree.js";
import { standingControls } from "../locate/durable.js";
import { asksForCode } from "../settle/walls.js";
import { amend, begin, describe, shown } from "./gestures.js";

/** @import {Deed, NodeCall} from "../types.js" */
/** @import {Gesture} from "./gestures.js" */

const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;
/** A code has at least this many boxes of one character. */
const FEWEST_BOXES = 4;

/** @type {WeakSet<Element>} */
const entered = new WeakSet();
/** @type {WeakSet<FileList | File>} */
const given = new WeakSet();

/**
 * The boxes that share a code with this one, or else the field alone.
 * @param {Element} field
 */
function boxesAround(field) {
  const near = is(field, "[maxlength='1']") ? [...lineage(field)].slice(1, 4) : [];
  return near.map((outer) => under(outer, "input[maxlength='1']")).find((it) => it.length >= FEWEST_BOXES) ?? [field];
}

/** The field that keys go to now. An editor may be made of fields, one within another. */
export function fieldAtFocus() {
  const focus = focusedElement();
  if (!focus || !takesText(focus) || is(focus, "[readonly]")) return null;
  const caret = isRich(focus) ? getSelection()?.anchorNode : null;
  const around = caret instanceof Element ? caret : (caret?.parentElement ?? null);
  const inner = encloses(focus, around) && closest(around, (outer) => is(outer, "[contenteditable=true]"));
  return inner || boxesAround(focus)[0];
}

/**
 * Whether it is an editor that gives its text only when all of it is copied.
 * @param {Element} field
 */
export const hidesText = (field) => isPartlyDrawn(field) || (isEditor(field) && !isRich(field));

/**
 * @param {Element} field
 * @returns {Deed & {type: "type"}}
 */
function typedIn(field) {
  const boxes = boxesAround(field);
  const isCode = boxes.length > 1 || (field instanceof HTMLInputElement && asksForCode(field));
  const secret = isCode ? "code" : isPassword(field) || is(field, SECRET_FIELDS) ? "password" : undefined;
  if (secret) boxes.forEach(conceal);
  if (hidesText(field)) return { type: "type", text: "", isUnread: true };
  const text = isTextField(field)
    ? boxes.map((box) => (isTextField(box) ? box.value : "")).join("")
    : editableText(field);
  return { type: "type", text, secret };
}

/**
 * The gesture that this field's text is part of, which begins here if need be.
 * @param {Element} field
 */
export function typing(field) {
  const { last } = shown;
  if (last?.deed.type === "type" && last.element === field) return last;
  if (last?.deed.type === "click" && (last.deed.aim === "field" || last.element === field)) {
    if (last.element === field || encloses(last.element, field)) amend(last, { type: "lead" });
  }
  entered.add(field);
  return begin(field, typedIn(field));
}

/**
 * Reads the field again. A page may empty it as it takes the text, so only the person can make it shorter.
 * @param {Gesture} gesture
 * @param {boolean} mayShrink
 */
export function reread(gesture, mayShrink) {
  forget();
  const { deed, element, handled } = gesture;
  if (deed.type !== "type" || !element.isConnected) return;
  const now = typedIn(element);
  if (now.isUnread) return amend(gesture, now);
  if (now.text === deed.text || (!mayShrink && !now.text)) return;
  handled[0].facts.standing = now.secret || now.text.length < 3 ? [] : standingControls(now.text);
  amend(gesture, now);
}

/**
 * An editor may have drawn the last of its text only by now.
 * @param {Element} [pressed] A press in the editor itself only moves the caret.
 */
export function finishTyping(pressed) {
  const { last } = shown;
  if (last?.deed.type !== "type" || !isEditor(last.element)) return;
  if (!hidesText(last.element)) return reread(last, false);
  const staysIn = pressed && encloses(surfaceOf(last.element) ?? last.element, pressed);
  const text = last.deed.isUnread && !staysIn ? copyWhole(last.element) : null;
  if (text !== null) amend(last, { type: "type", text });
}

/**
 * A password manager fills a sign-in in with no key pressed. The person then sends it as their own.
 * @param {Element} control
 */
export function noteFilledSignIn(control) {
  const form = closest(control, (outer) => outer instanceof HTMLFormElement);
  const fields = (form ? under(form, "input") : []).filter((it) => isTextField(it) && isDrawn(it));
  const [password] = fields.filter(isPassword);
  if (!password || fields.length > 2 || !shownValue(password)) return;
  for (const field of fields.filter((it) => !entered.has(it) && shownValue(it))) typing(field);
}

/** @param {HTMLInputElement} input */
function noteFiles(input) {
  const files = [...(input.files ?? [])];
  if (!files.length || given.has(files[0])) return;
  given.add(files[0]);
  /** @type {Deed} */
  const deed = { type: "upload", names: files.map(({ name }) => name) };
  const { last } = shown;
  const opener = last?.deed.type === "click" && last.element !== input && !isOnShow(input) ? last : null;
  if (!opener) return void begin(input, deed);
  amend(opener, { type: "lead" });
  begin(opener.element, deed, () => opener.handled);
}

/**
 * An input that a script makes for one choice is in no document, so its events reach no listener of ours.
 * @type {NodeCall<"watchFiles">}
 */
export function watchFiles(input) {
  if (!(input instanceof HTMLInputElement) || input.getRootNode() === document) return;
  input.addEventListener("input", (event) => event.isTrusted && noteFiles(input), { capture: true });
  if (!input.isConnected) noteFiles(input);
}

/**
 * A page can have the browser fire this at a text field or a box, but at nothing that is worked through a picker.
 * @param {Element} field
 * @param {boolean} followsKey The person has just pressed a key, pasted or dropped something there.
 */
export function noteInput(field, followsKey) {
  if (field instanceof HTMLSelectElement) {
    const options = [...field.selectedOptions];
    const [values, sends] = [options.map(({ label }) => label), options.map(({ value }) => value)];
    const { last } = shown;
    const handle = () =>
      last?.element === field && last.deed.type === "lead" ? last.handled : [describe(field, false)];
    if (last?.element === field && last.deed.type === "choose") amend(last, { type: "choose", values, sends });
    else begin(field, { type: "choose", values, sends }, handle);
  } else if (field instanceof HTMLInputElement && field.type === "file") noteFiles(field);
  else if (field instanceof HTMLInputElement && (PICKED.test(field.type) || is(field, ":autofill"))) {
    reread(typing(field), true);
  } else if (followsKey && shown.last) reread(shown.last, true);
}
