// Playwright's locator.

import { exposed, options, spell } from "./calls.js";
import { until } from "./clock.js";
import { Finder, filterParts } from "./finder.js";
import { Secret, misuse, readLike, tell } from "./host.js";
import { act, append, evaluate } from "./input.js";
import { atMostOne, matches, targetOf, theOne, wholeTarget } from "./query.js";

/** @typedef {import("./selectors.js").Part} Part */
/** @typedef {import("./selectors.js").Listed} Listed */
/** @typedef {{timeout?: number}} Timeout */
/** @typedef {string | {value?: string, label?: string, index?: number}} Option */

/**
 * @param {Part[]} parts
 * @param {string} source
 * @returns {Locator}
 */
export function createLocator(parts, source) {
  return exposed(new Locator(parts, source, createLocator));
}

/**
 * @param {Locator} locator
 * @param {string} tool
 * @param {object} params
 */
function actOn({ parts }, tool, params = {}) {
  return act(tool, { target: targetOf(parts), ...params });
}

/**
 * @param {Locator} locator
 * @param {string} property
 * @param {Timeout} [given]
 */
function readOne({ parts }, property, given) {
  options(given);
  const element = theOne(parts, [property]);
  const isText = ["text", "textContent", "value"].includes(property);
  return readLike(element[property], "get_text", isText ? { target: wholeTarget(parts) ?? element.ref } : undefined);
}

/**
 * What matches now. As in Playwright, a hidden element has no role.
 * @param {Locator} locator
 * @param {string[]} read
 */
function readAll({ parts }, ...read) {
  const isByRole = parts.findLast((part) => part.find ?? part.xpath)?.find?.role;
  const found = matches(parts, isByRole ? [...read, "visible"] : read);
  return isByRole && isByRole !== "option" && !found.some((element) => element.visible) ? [] : found;
}

/**
 * @param {Locator} locator
 * @param {"text" | "textContent"} property
 */
function readTexts(locator, property) {
  const [texts, container] = [readAll(locator, property).map((it) => it[property]), wholeTarget(locator.parts)];
  return readLike(texts, "extract", container ? { container, fields: { text: "" } } : undefined);
}

/** @param {Listed[]} elements */
function pathsOf(elements) {
  if (elements.every(({ path }) => path)) return elements.map(({ path }) => path);
  throw misuse("evaluate cannot reach into a frame or a shadow root. Use innerText, getAttribute or page.extract.");
}

export class Locator extends Finder {
  /** @param {import("./finder.js").Filter} filter */
  filter(filter) {
    return this.narrowed(filterParts(filter), "filter", filter);
  }

  first() {
    return this.narrowed([{ nth: 0 }], "first");
  }

  last() {
    return this.narrowed([{ nth: -1 }], "last");
  }

  /** @param {number} nth */
  nth(nth) {
    if (!Number.isInteger(nth)) throw misuse(`nth takes a whole number, and not ${spell(nth)}.`);
    return this.narrowed([{ nth }], "nth", nth);
  }

  /** @param {Locator} other */
  or(other) {
    return this.narrowed([{ or: other.parts }], "or", other);
  }

  contentFrame() {
    return this.narrowed([], "contentFrame");
  }

  count() {
    return readAll(this).length;
  }

  all() {
    return readAll(this).map((_, i) => this.nth(i));
  }

  allTextContents() {
    return readTexts(this, "textContent");
  }

  allInnerTexts() {
    return readTexts(this, "text");
  }

  /** @param {Timeout} [given] */
  textContent(given) {
    return readOne(this, "textContent", given);
  }

  /** @param {Timeout} [given] */
  innerText(given) {
    return readOne(this, "text", given);
  }

  /** @param {Timeout} [given] */
  innerHTML(given) {
    return readOne(this, "html", given);
  }

  /** @param {Timeout} [given] */
  inputValue(given) {
    return readOne(this, "value", given);
  }

  /** @type {(name: string, given?: Timeout) => string | null} */
  getAttribute(name, given) {
    return readOne(this, `@${name}`, given);
  }

  isVisible() {
    return atMostOne(matches(this.parts, ["visible"]))?.visible ?? false;
  }

  isHidden() {
    return !this.isVisible();
  }

  /** @param {Timeout} [given] */
  isEnabled(given) {
    return readOne(this, "enabled", given);
  }

  /** @param {Timeout} [given] */
  isDisabled(given) {
    return !this.isEnabled(given);
  }

  /** @param {Timeout} [given] */
  isEditable(given) {
    return readOne(this, "editable", given);
  }

  /** @param {Timeout} [given] */
  isChecked(given) {
    return !!readOne(this, "checked", given);
  }

  /** @param {Timeout & {state?: string}} [given] */
  waitFor(given) {
    const { state = "visible" } = options(given, "state");
    if (!/^(visible|hidden|attached|detached)$/.test(state)) throw misuse(`${spell(state)} is not a state.`);
    const counts = (/** @type {Listed} */ element) => element.visible || state.endsWith("tached");
    const isWanted = state === "visible" || state === "attached";
    const target = wholeTarget(this.parts);
    const waiting = until(`it to be ${state}`, () => matches(this.parts, ["visible"]).some(counts) === isWanted);
    return waiting.then(() => void (target && tell("wait_for_selector", { target, state })));
  }

  /** @param {Timeout & {button?: string, clickCount?: number, modifiers?: string[], position?: object}} [given] */
  click(given) {
    const { button, clickCount, modifiers, position } = options(given, "button", "clickCount", "modifiers", "position");
    actOn(this, "click", { button, clickCount, modifiers, position });
  }

  /** @param {Timeout} [given] */
  dblclick(given) {
    this.click({ ...given, clickCount: 2 });
  }

  /**
   * Clicks it, and saves the file that comes of that.
   * @param {Timeout & {name?: string}} [given]
   */
  download(given) {
    return actOn(this, "download", { name: options(given, "name").name });
  }

  /** @param {Timeout & {position?: object}} [given] */
  hover(given) {
    actOn(this, "hover", { position: options(given, "position").position });
  }

  /** @type {(text: string | number | Secret, given?: Timeout) => void} */
  fill(text, given) {
    options(given);
    const isText = typeof text === "string" || Number.isFinite(text) || text instanceof Secret;
    if (!isText) throw misuse(`fill takes text, and not ${spell(text)}.`);
    actOn(this, "type", { text });
  }

  /** @param {Timeout} [given] */
  clear(given) {
    this.fill("", given);
  }

  /** @type {(text: string | Secret, given?: Timeout) => void} */
  pressSequentially(text, given) {
    options(given);
    append(this.parts, text);
  }

  /** @type {(text: string | Secret, given?: Timeout) => void} */
  type(text, given) {
    this.pressSequentially(text, given);
  }

  /** @type {(key: string, given?: Timeout) => void} */
  press(key, given) {
    options(given);
    actOn(this, "press_key", { key });
  }

  /** @type {(checked: boolean, given?: Timeout) => void} */
  setChecked(checked, given) {
    options(given);
    actOn(this, "check", { checked: !!checked });
  }

  /** @param {Timeout} [given] */
  check(given) {
    this.setChecked(true, given);
  }

  /** @param {Timeout} [given] */
  uncheck(given) {
    this.setChecked(false, given);
  }

  /** @type {(wanted: Option | Option[], given?: Timeout) => void} */
  selectOption(wanted, given) {
    options(given);
    /** @param {number} nth */
    const labelAt = (nth) => theOne([...this.parts, { xpath: ".//option" }, { nth }], ["textContent"]).textContent;
    /** @param {Option} it */
    const nameOf = (it) => (typeof it === "object" ? (it.label ?? it.value ?? labelAt(it.index ?? NaN)) : it);
    actOn(this, "select_option", { value: [wanted].flat().map(nameOf) });
  }

  /** @type {(paths: string | string[], given?: Timeout) => void} */
  setInputFiles(paths, given) {
    options(given);
    actOn(this, "upload", { paths: [paths].flat() });
  }

  /** @type {(other: Locator, given?: Timeout) => void} */
  dragTo(other, given) {
    options(given);
    act("drag", { from: targetOf(this.parts), to: targetOf(other.parts) });
  }

  /** @param {Timeout} [given] */
  scrollIntoViewIfNeeded(given) {
    options(given);
    actOn(this, "scroll");
  }

  /**
   * Scrolls the pane that the element is, or is in. Says whether it moved.
   * @param {number} dy
   */
  scrollBy(dy) {
    return !act("scroll", { target: targetOf(this.parts), dy }).text.startsWith("still");
  }

  /** @type {(code: Function | string, arg?: unknown) => unknown} */
  evaluate(code, arg) {
    return evaluate(code, arg, { paths: pathsOf([theOne(this.parts, ["path"])]), all: false });
  }

  /** @type {(code: Function | string, arg?: unknown) => unknown} */
  evaluateAll(code, arg) {
    return evaluate(code, arg, { paths: pathsOf(readAll(this, "path")), all: true });
  }
}
