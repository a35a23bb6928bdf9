// What a person means by the pointer: a click on a control, a tick, a drag or a scroll.

import { isHandle } from "../aria/clickables.js";
import { nameOf } from "../aria/name.js";
import { ariaRole, isControl } from "../aria/role.js";
import { isScroller } from "../aria/scrollers.js";
import { fieldBehind, isChecked, isDisabled, takesText } from "../aria/state.js";
import { isLaidOut, isOnShow } from "../aria/visibility.js";
import { fieldDrawing } from "../aria/editors.js";
import { excerpt } from "../dom/text.js";
import { closest, elementAt, encloses, is, numberOf } from "../dom/tree.js";
import { chooses } from "./choices.js";
import { finishTyping, noteFilledSignIn } from "./fields.js";
import { amend, begin, describe, lookSoon, shown } from "./gestures.js";
import { decide } from "./keys.js";
import { noteHover, takeRevealers } from "./reveals.js";
import { endScrolling, noteScrolling } from "./scrolling.js";

/** @import {Aimed, Deed, Handled, Point} from "../types.js" */
/** @import {Gesture} from "./gestures.js" */

const BUTTONS = /** @type {const} */ (["left", "middle", "right"]);
const MODIFIERS = /** @type {const} */ (["Alt", "Control", "Meta", "Shift"]);
/** Their `input` event says what came of the press. */
const PICKERS = "select, option, input:is([type=file], [type=range], [type=color])";
/** In pixels. A hand that clicks moves less. */
const SHORTEST_DRAG = 12;
/** Of the viewport. Anything larger is the page's background. */
const LARGEST_THING = 0.2;

/** @type {{gesture: Gesture, from: Point, over: Element | null} | null} */
let held = null;

/**
 * The innermost element under the pointer, in a closed shadow root too.
 * @param {MouseEvent} event
 */
export function targetOf(event) {
  return elementAt(event.clientX, event.clientY) ?? document.documentElement;
}

/**
 * The control that a press on `target` works. An icon stands for its button, and a label for its field.
 * @param {Element} target
 * @returns {[Element, Aimed]}
 */
function meantBy(target) {
  const editor = fieldDrawing(target);
  const holder = closest(target, (outer) => isControl(outer) || outer instanceof HTMLLabelElement || takesText(outer));
  const control = holder instanceof HTMLLabelElement ? holder.control : holder;
  const field = control && takesText(control) ? closest(control, (outer) => ariaRole(outer) !== "generic") : editor;
  const isField = field && takesText(field) && !is(field, "[readonly]") && ariaRole(field) !== "button";
  if (isField)
    return [closest(field, (outer) => is(outer, "input, textarea, [contenteditable=true]")) ?? field, "field"];
  const isWorked = control && (isOnShow(control) || isChecked(control) !== null || !holder || holder === control);
  const pressed = (isWorked ? control : holder) ?? closest(target, isHandle);
  if (pressed || is(target, "canvas")) return [pressed ?? target, "control"];
  const { width, height } = target.getBoundingClientRect();
  const isThing = width * height < LARGEST_THING * innerWidth * innerHeight && !is(target, "html, body");
  return [
    closest(target, (outer) => !(outer instanceof SVGElement) || is(outer, "svg")) ?? target,
    isThing ? "plain" : "background",
  ];
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
function offsetIn({ clientX, clientY }, element) {
  const { x, y } = element.getBoundingClientRect();
  return { x: Math.round(clientX - x), y: Math.round(clientY - y) };
}

/** @param {Element} radio */
function groupOf(radio) {
  const holder = closest(radio, (outer) => is(outer, "form, [role=radiogroup], html")) ?? radio;
  return `${numberOf(holder)} ${radio.getAttribute("name") ?? (is(holder, "[role=radiogroup]") || numberOf(radio))}`;
}

/**
 * By the pointer, or by the key that the browser turns into a click.
 * @param {Element} target
 * @param {MouseEvent} event
 */
export function noteClick(target, event) {
  const [element, aim] = meantBy(target);
  const revealers = takeRevealers(element);
  if (aim === "field" && shown.last?.deed.type === "type" && shown.last.element === element) return null;
  if (isDisabled(element) || (!event.button && chooses(element, target))) return null;
  if (is(element, "button, [type=submit]")) noteFilledSignIn(element);
  if (is(element, PICKERS)) return begin(closest(element, (outer) => is(outer, "select")) ?? element, { type: "lead" });
  for (const revealer of revealers) begin(revealer, { type: "hover" });
  const modifiers = MODIFIERS.filter((name) => event.getModifierState(name));
  const [role, checked] = [ariaRole(element), isChecked(element)];
  const isBox = /^(checkbox|radio|switch)$/.test(role) && !event.button && !modifiers.length;
  // A real `click` comes after the box has turned.
  const wanted = role === "radio" || (event.type === "click" && element instanceof HTMLInputElement) === checked;
  if (isBox)
    return begin(element, { type: "check", checked: wanted, group: role === "radio" ? groupOf(element) : null });
  const position = is(element, "canvas") ? offsetIn(event, element) : undefined;
  /** @type {Deed} */
  const deed = { type: "click", aim, button: BUTTONS[event.button] ?? "left", count: 1, modifiers, position };
  const field = aim === "control" ? fieldBehind(element, (inner) => ariaRole(inner) === "combobox") : null;
  const isFront = field && field !== element && isLaidOut(field) && nameOf(field);
  /** @type {Handled[] | undefined} */
  let asList;
  const gesture = begin(element, deed, () => {
    asList = isFront ? [describe(field, false)] : undefined;
    return [describe(element, true)];
  });
  return Object.assign(gesture, { asList });
}

/** @param {MouseEvent} event */
export function notePress(event) {
  const target = targetOf(event);
  decide();
  finishTyping(target);
  noteHover(target, pressedLast());
  endScrolling();
  const onBar = isScroller(target) && (event.offsetX > target.clientWidth || event.offsetY > target.clientHeight);
  const gesture = onBar ? void noteScrolling(target, Infinity) : noteClick(target, event);
  held = gesture ? { gesture, from: { x: event.clientX, y: event.clientY }, over: null } : null;
}

/**
 * Only `mousedown` says how many presses have come in a row.
 * @param {MouseEvent} event
 */
export function noteRepeat({ detail }) {
  const [again, first] = [held?.gesture, held?.gesture.before];
  if (detail !== 2 || again?.deed.type !== "click" || first?.deed.type !== "click" || again.deed.aim === "field")
    return;
  const isEager = is(first.element, "a[href], form button:not([type=button]), [type=submit]");
  // Each press of any other button counts, as a stepper's does.
  if (isEager ? again.element !== first.element : /^(button|combobox|menuitem)$/.test(ariaRole(first.element))) return;
  amend(first, { ...first.deed, count: isEager ? 1 : 2 });
  amend(again, { type: "trail" });
}

const pressedLast = () => (shown.last?.deed.type === "hover" ? undefined : shown.last?.element);

/** @param {MouseEvent} event */
export function noteMove(event) {
  const target = targetOf(event);
  if (!held) return noteHover(target, pressedLast());
  const { element } = held.gesture;
  // What is dragged, or its copy, may be under the pointer all the way.
  const beneath = document.elementsFromPoint(event.clientX, event.clientY);
  const isApart = (/** @type {Element} */ it) => !encloses(element, it) && excerpt(it, 40) !== excerpt(element, 40);
  held.over = [target, ...beneath].slice(0, 3).find(isApart) ?? held.over;
}

/** @param {MouseEvent} event `pointerup`, or the `drop` of a drag that the browser has taken over. */
export function noteRelease(event) {
  const { gesture, from } = held ?? {};
  endScrolling();
  if (held) noteMove(event);
  const over = held?.over;
  held = null;
  if (!gesture || !from || gesture !== shown.last) return;
  lookSoon();
  const { deed, element } = gesture;
  const hasMoved = Math.hypot(event.clientX - from.x, event.clientY - from.y) > SHORTEST_DRAG;
  if (!hasMoved || deed.type !== "click" || deed.aim === "field") return;
  const isDrop = event.type === "drop";
  if (!isDrop && getSelection()?.isCollapsed === false) return amend(gesture, { type: "trail" });
  const to = is(element, "canvas")
    ? element
    : over && (closest(over, (outer) => is(outer, "[draggable=true]")) ?? over);
  if (!to || (!isDrop && targetOf(event) === element && ariaRole(element) === "button")) return;
  // A track or a canvas is aimed at by the place in it.
  const position = encloses(to, element) && !excerpt(to, 1) ? offsetIn(event, to) : undefined;
  gesture.handled = [gesture.handled[0], describe(to, false)];
  if (isDrop || position) gesture.reaction = "acted";
  amend(gesture, { type: "drag", from: deed.position, to: position });
}

/** The browser's own drag has ended with no drop. */
export function noteDragEnd() {
  if (held) amend(held.gesture, { type: "trail" });
  held = null;
}

/** @param {DragEvent} event */
export function noteDrop(event) {
  const names = held ? [] : [...(event.dataTransfer?.files ?? [])].map(({ name }) => name);
  if (!names.length) return noteRelease(event);
  const target = targetOf(event);
  begin(fieldBehind(target, (it) => is(it, "[type=file]")) ?? meantBy(target)[0], { type: "upload", names });
}
