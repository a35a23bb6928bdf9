// Choosing from a list, native or built from other elements.

import { nameOf } from "../aria/name.js";
import { ariaRole, looksClickable } from "../aria/role.js";
import { innerScroller, scrollerOf } from "../aria/scrollers.js";
import { fieldBehind, isChecked, isDisabled, takesText } from "../aria/state.js";
import { FAINT, isDrawn, isOnShow, reachOf } from "../aria/visibility.js";
import { EXACT, fit } from "../dom/text.js";
import {
  closest,
  elementNumbered,
  encloses,
  everywhere,
  is,
  numberOf,
  parentOf,
  referenced,
  under,
} from "../dom/tree.js";
import { brief } from "../locate/brief.js";
import { matchesOf } from "../locate/matches.js";
import { unsuited } from "./aim.js";
import { announceChange, obstacleTo, stage } from "./fields.js";
import { guardValue } from "./guard.js";
import { begin } from "./step.js";

/** @import {Call, NotReady, Operation} from "../types.js" */

const OPTIONS = "[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem]";
const RADIOS = "input[type=radio], [role=radio]";

/** @type {Set<Element>} What showed before the list was opened, and so is not part of it. */
let shownBefore = new Set();

/** @param {Element} option */
export function valueOfOption(option) {
  if (option instanceof HTMLOptionElement) return option.value;
  return option.getAttribute("data-value") ?? option.getAttribute("value");
}

/**
 * By label, or else by value.
 * @template {Element} T
 * @param {T[]} options
 * @param {string} wanted
 */
function optionsCalled(options, wanted) {
  /** @param {Element} option */
  const labelOf = (option) => (option instanceof HTMLOptionElement ? option.label : nameOf(option));
  const labelled = options.filter((option) => fit(labelOf(option), wanted) === EXACT);
  const valued = options.filter((option) => valueOfOption(option) === wanted);
  const both = labelled.filter((option) => valued.includes(option));
  return [both, labelled, valued].find((group) => group.length) ?? [];
}

/**
 * The labels most like the one wanted come first.
 * @param {string[]} labels
 * @param {string} wanted
 * @returns {NotReady}
 */
function noSuchOption(labels, wanted) {
  const start = wanted.slice(0, 3).toLowerCase();
  const isLike = (/** @type {string} */ label) => Number(label.toLowerCase().includes(start));
  return {
    status: "no_option",
    wanted,
    options: labels.toSorted((a, b) => isLike(b) - isLike(a)).slice(0, 12),
    count: labels.length,
  };
}

/**
 * @param {HTMLSelectElement} list
 * @param {string[]} values
 * @returns {ReturnType<Operation<"select">>}
 */
function chooseNative(list, values) {
  // A styled list often hides the real one, and follows its changes.
  const obstacle = isDrawn(list) || !list.parentElement || !isDrawn(list.parentElement) ? obstacleTo(list) : null;
  if (obstacle || isDisabled(list)) return obstacle ?? { status: "disabled" };
  if (values.length !== 1 && !list.multiple) return unsuited("takes one value");
  /** @type {HTMLOptionElement[]} */
  const chosen = [];
  for (const value of values) {
    const found = optionsCalled([...list.options], value);
    const usable = found.filter((option) => !is(option, ":disabled"));
    if (!found.length)
      return noSuchOption(
        [...list.options].map(({ label }) => label),
        value,
      );
    if (!usable.length) return { status: "disabled" };
    if (new Set(usable.map((option) => option.value)).size > 1) {
      return { status: "several_options", wanted: value, options: usable.map((option) => option.value) };
    }
    chosen.push(usable[0]);
  }
  begin();
  stage(() => {
    const unchanged = [...list.options].every((option) => option.selected === chosen.includes(option));
    if (!unchanged) {
      list.focus();
      for (const option of list.options) option.selected = chosen.includes(option);
      announceChange(list);
    }
    return {
      status: "ready",
      unchanged,
      holds: chosen
        .map(({ label }) => label)
        .sort()
        .join(),
    };
  });
  guardValue(list, (now) =>
    [...now.selectedOptions]
      .map(({ label }) => label)
      .sort()
      .join(),
  );
  return { status: "ready", native: true, node: numberOf(list), sends: chosen.map(({ value }) => value) };
}

/**
 * The styled list that a person works in place of a native one, which it keeps where no press can reach.
 * @param {Element} list
 */
function frontOf(list) {
  if (!(list instanceof HTMLSelectElement) || !isDrawn(list) || isOnShow(list) || isDisabled(list)) return null;
  const front = closest(parentOf(list), looksClickable);
  // One of a single pixel is kept for screen readers, so the page follows it.
  return front && under(front, "select").length === 1 && list.getBoundingClientRect().width > 1 ? front : null;
}

/**
 * Readies the choice in a native list. For any other, says how it must be worked.
 * @type {Operation<"select">}
 */
export function select(element, { values }) {
  const field =
    fieldBehind(
      element,
      (inner) => inner instanceof HTMLSelectElement || /^(combobox|listbox)$/.test(ariaRole(inner)),
    ) ?? element;
  const list = frontOf(field) ?? field;
  if (list instanceof HTMLSelectElement) return chooseNative(list, values);
  if (isDisabled(list)) return { status: "disabled" };
  const inline = under(list, `${OPTIONS}, ${RADIOS}`).some((option) => reachOf(option) >= FAINT);
  const isPlainButton =
    is(list, "a[href], button, input") &&
    !is(list, "[role=combobox], [list], [aria-haspopup], [aria-expanded], [aria-controls]");
  if (isPlainButton && !takesText(list))
    return unsuited("is not a list. If it opens one, click it and then the option");
  const open = inline || list.getAttribute("aria-expanded") === "true";
  const lookalikes = values.flatMap((text) => matchesOf({ text, exact: true }).map((match) => match.element));
  shownBefore = new Set(open ? [] : [...everywhere(OPTIONS), ...lookalikes].filter(isDrawn));
  const typeable = takesText(list) && !list.hasAttribute("readonly");
  return { status: "ready", native: false, node: numberOf(list), open, typeable, suggests: list.hasAttribute("list") };
}

/** @param {Element} list */
function optionsOf(list) {
  const popups = [list, ...under(list, "[aria-controls]")].flatMap((owner) => [
    ...referenced(owner, "aria-controls"),
    ...referenced(owner, "aria-owns"),
  ]);
  const own = [...under(list, RADIOS), ...[list, ...popups].flatMap((popup) => under(popup, OPTIONS))];
  const options = own.length ? [...new Set(own)] : everywhere(OPTIONS).filter((option) => !shownBefore.has(option));
  return options.filter((option) => reachOf(option) >= FAINT);
}

/**
 * Finds an option of a list that is open. With `seek`, scrolls on when it is not there: long lists draw
 * only the options in view.
 * @type {Call<"option">}
 */
export function option({ node, value, seek }) {
  const list = elementNumbered(node) ?? document.body;
  const options = optionsOf(list);
  let found = optionsCalled(options, value);
  if (!options.length) {
    const appeared = matchesOf({ text: value, exact: true }).map((match) => match.element);
    found = appeared.filter((next) => !shownBefore.has(next) && reachOf(next) >= FAINT);
  }
  if (found.length > 1)
    return { status: "several_options", wanted: value, options: found.map((next) => brief(next).name) };
  if (found.length) {
    const multiple = !!found[0].closest("[aria-multiselectable=true]");
    const isMarked = found[0].getAttribute("aria-selected") === "true";
    const chosen = isChecked(found[0]) || (multiple && isMarked);
    // While one types, the mark is on whichever option the keys have reached.
    const selected = isMarked && !takesText(list);
    return { status: "ready", node: numberOf(found[0]), chosen, selected, sends: valueOfOption(found[0]) };
  }
  const scroller = options.length ? scrollerOf(options[0]) : null;
  if (seek && scroller && (encloses(list, scroller) || !encloses(scroller, list)) && innerScroller(scroller)) {
    const before = scroller.scrollTop;
    scroller.scrollBy({ top: scroller.clientHeight, behavior: "instant" });
    if (scroller.scrollTop !== before) return { status: "moving" };
  }
  return noSuchOption(options.map(nameOf), value);
}
