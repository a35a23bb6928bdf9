// What a site record needs in order to tell a page's own controls from the data that the page shows.

import { floats } from "../act/click_effect.js";
import { nameOf } from "../aria/name.js";
import { FIELD_ROLES, TOGGLE_ROLES, ariaRole, isControl, roleOf } from "../aria/role.js";
import { isDrawn } from "../aria/visibility.js";
import { excerpt } from "../dom/text.js";
import { closest, encloses, everywhere, is, parentOf } from "../dom/tree.js";
import { isRow } from "../locate/durable.js";
import { choose } from "../locate/matches.js";

/** @import {Call} from "../types.js" */

/** Bounds the time that a large page takes. */
const CONTROLS_WEIGHED = 120;

/** @param {Element} element */
function isInMenu(element) {
  return !!closest(element, (outer) => /^(navigation|banner|contentinfo|menubar|toolbar)$/.test(ariaRole(outer)));
}

/**
 * The row, list item or card of data that holds a control.
 * @param {Element} control
 */
function recordAround(control) {
  const role = roleOf(control);
  // The lines of a form look alike too, but each asks for something else.
  const isAsking = FIELD_ROLES.has(role) && !TOGGLE_ROLES.has(role);
  /** @param {Element} outer */
  const isRecord = (outer) => {
    if (isAsking) return ariaRole(outer) === "row";
    if (/^(row|listitem|article)$/.test(ariaRole(outer))) return true;
    return isRow(outer) && outer.getElementsByTagName("*").length < 40;
  };
  return isInMenu(control) ? null : closest(control, isRecord);
}

/**
 * Whether it is a kind of control that is often named after data: a choice, an account's menu, a bare clickable.
 * @param {Element} control
 */
function mayBearData(control) {
  const role = roleOf(control);
  if (role === "link") return !isInMenu(control) || !!control.querySelector("img");
  if (role === "button") return is(control, "[aria-haspopup], [aria-expanded], [aria-pressed], :has(img)");
  return !FIELD_ROLES.has(role) || TOGGLE_ROLES.has(role);
}

/** The words that say what this page is about. */
function subjectOfPage() {
  const fields = /** @type {HTMLInputElement[]} */ (everywhere("input:is([type=text], [type=email], :not([type]))"));
  const headings = everywhere("h1, h2").slice(0, 2);
  const texts = [document.title, ...headings.map((heading) => heading.textContent)];
  return [...texts, ...fields.slice(0, 20).map(({ value }) => value)].map((text) => `${text}`.slice(0, 200)).join(" ");
}

/** @param {Element} control */
function bearingsOf(control) {
  const record = recordAround(control);
  return { row: record && excerpt(record, 200), mayBearData: mayBearData(control) };
}

/** @param {Element} element */
export function settingOf(element) {
  return {
    ...bearingsOf(closest(element, isControl) ?? element),
    subject: subjectOfPage(),
    url: window === top ? location.href : null,
  };
}

/**
 * The page's controls, less those in tables, which are data.
 * @type {Call<"structure">}
 */
export function structure() {
  const controls = [];
  const kinds = ["input:not([type=hidden]), select, textarea, button, [role=button], [role=textbox]", "a[href]"];
  for (const kind of kinds) {
    let room = CONTROLS_WEIGHED / kinds.length;
    for (const control of everywhere(kind).slice(0, 1000)) {
      if (Element.prototype.closest.call(control, "tbody") || !isDrawn(control)) continue;
      const href = control instanceof HTMLAnchorElement ? control.href : null;
      controls.push({ role: roleOf(control), name: nameOf(control).slice(0, 100), href, ...bearingsOf(control) });
      if (--room === 0) break;
    }
  }
  return { url: location.href, subject: subjectOfPage(), controls };
}

/**
 * The one visible element that a target finds, and whether another target is in the same banner or dialog.
 * @type {Call<"visibleElement">}
 */
export function visibleElement({ target, other }) {
  const { elements } = choose(target, true);
  if (elements.length !== 1 || !isDrawn(elements[0])) return null;
  const control = closest(elements[0], isControl) ?? elements[0];
  const parent = parentOf(control);
  const box = closest(control, floats) ?? (parent && !is(parent, "body, main, form") ? parent : control);
  return {
    name: nameOf(control).slice(0, 100),
    href: control instanceof HTMLAnchorElement ? control.href : null,
    holdsOther: !!other && choose(other, true).elements.some((element) => encloses(box, element)),
  };
}
