// Playwright's page, and the few calls that are Wellworn's own.

import { defaults, exposed, options, spell } from "./calls.js";
import { later, until } from "./clock.js";
import { Finder } from "./finder.js";
import { Secret, WHOLE, ask, misuse, now, readLike, step, timedStep } from "./host.js";
import { Keyboard, Mouse, act, dialogHandlers, evaluate } from "./input.js";
import { Locator, createLocator } from "./locator.js";

/** @typedef {{timeout?: number, waitUntil?: string}} Loading */

/**
 * Whether `url` is the one wanted. In a string, `*` is any run within a segment and `**` is any run at all.
 * @param {string} url
 * @param {string | RegExp | ((url: string) => boolean)} wanted
 */
function isAt(url, wanted) {
  if (typeof wanted === "function") return !!wanted(url);
  if (wanted instanceof RegExp) return url.search(wanted) >= 0;
  const whole = wanted.startsWith("/") ? url.replace(/^(\w+:\/\/[^/]*).*/, "$1") + wanted : wanted;
  const pattern = whole.replace(/\*\*|[^\w]/g, (mark) => ({ "**": ".*", "*": "[^/]*" })[mark] ?? RegExp.escape(mark));
  return new RegExp(`^${pattern}/?$`).test(url);
}

/**
 * @param {string} tool
 * @param {Loading | undefined} given
 * @param {object} params
 */
function go(tool, given, params = {}) {
  act(tool, { ...params, waitUntil: options(given, "waitUntil").waitUntil });
}

export class Page extends Finder {
  keyboard = exposed(new Keyboard());
  mouse = exposed(new Mouse());

  constructor() {
    super([], "page", createLocator);
  }

  /** @type {(url: string, given?: Loading) => void} */
  goto(url, given) {
    if (typeof url !== "string") throw misuse(`goto takes a URL, and not ${spell(url)}.`);
    go("navigate", given, { url: ask("resolve", { url }) });
  }

  /** @param {Loading} [given] */
  goBack(given) {
    go("go_back", given);
  }

  /** @param {Loading} [given] */
  goForward(given) {
    go("go_forward", given);
  }

  /** @param {Loading} [given] */
  reload(given) {
    go("reload", given);
  }

  /** @returns {string} */
  url() {
    return ask("url");
  }

  title() {
    return step("scout", { maxTokens: 50 }).title;
  }

  content() {
    return step("get_html", { maxTokens: WHOLE }).text;
  }

  /** @type {(url: Parameters<typeof isAt>[1], given?: Loading) => Promise<void>} */
  waitForURL(url, given) {
    options(given, "waitUntil");
    return until(`the address to be ${spell(url)}`, () => isAt(step("get_url").text, url));
  }

  /**
   * An action waits for the page that it leads to, so only a quiet network is left to wait for.
   * @type {(state?: string, given?: Loading) => Promise<void>}
   */
  waitForLoadState(state, given) {
    options(given);
    return later(0, () => void (state === "networkidle" && timedStep("wait_for_network_idle")));
  }

  /** @param {Loading & {url?: string | RegExp}} [given] */
  waitForNavigation(given) {
    const { url, waitUntil } = options(given, "url", "waitUntil");
    return url ? this.waitForURL(url) : this.waitForLoadState(waitUntil);
  }

  /** @type {(url: string, given?: Loading) => Promise<object>} */
  waitForResponse(url, given) {
    options(given);
    if (typeof url !== "string") throw misuse('waitForResponse takes a pattern, such as "**/api/jobs/*".');
    return later(0, () => {
      const { url: actual, status } = timedStep("wait_for_response", { url });
      return { url: () => actual, status: () => status, ok: () => status >= 200 && status < 300 };
    });
  }

  /** @type {(selector: string, given?: {state?: string}) => Promise<Locator>} */
  waitForSelector(selector, given) {
    const locator = this.locator(selector);
    return new Locator(locator.parts, `${locator}`, createLocator).waitFor(given).then(() => locator.first());
  }

  /** @type {(code: Function | string, arg?: unknown, given?: {polling?: unknown}) => Promise<unknown>} */
  waitForFunction(code, arg, given) {
    options(given, "polling");
    return later(0, () => timedStep("wait_for_function", { code: `${code}`, args: arg }).value);
  }

  /** @param {number} ms */
  waitForTimeout(ms) {
    return later(ms, () => {});
  }

  /** @param {number} ms */
  setDefaultTimeout(ms) {
    options({ timeout: ms });
    defaults.timeout = now.timeout;
  }

  /** @type {(code: Function | string, arg?: unknown) => unknown} */
  evaluate(code, arg) {
    return evaluate(code, arg);
  }

  /** @type {(event: string, handle: (dialog: import("./input.js").Dialog) => unknown, once?: boolean) => void} */
  on(event, handle, once = false) {
    if (event !== "dialog") throw misuse(`the event ${spell(event)} is not offered here. Only "dialog" is.`);
    dialogHandlers.unshift({ handle, once });
  }

  /** @type {(event: string, handle: (dialog: import("./input.js").Dialog) => unknown) => void} */
  once(event, handle) {
    this.on(event, handle, true);
  }

  /** @param {string} event */
  waitForEvent(event) {
    const advice =
      event === "download" ? "Call download() on the link or the button." : 'For dialogs, use on("dialog").';
    throw misuse(`waitForEvent is not offered here. ${advice}`);
  }

  /**
   * The rows that the `extract` tool gives.
   * @type {(container: string, fields?: Record<string, string>) => Record<string, string | null>[]}
   */
  extract(container, fields) {
    return readLike(step("extract", { container, fields, maxTokens: WHOLE }).rows, "extract", { container, fields });
  }

  /**
   * What `extract` gives with `allPages`.
   * @param {string} container
   * @param {Record<string, string>} [fields]
   * @param {{next?: string, maxRows?: number, maxPages?: number}} [given]
   * @returns {{rows: Record<string, string | null>[], pages: number, complete: boolean, missing?: string}}
   */
  extractPages(container, fields, given) {
    const limits = options(given, "next", "maxRows", "maxPages");
    const { rows, pages, complete, missing } = step("extract", { container, fields, allPages: true, ...limits });
    return { rows, pages, complete, missing };
  }

  /**
   * The `scout` tool's result.
   * @param {{maxTokens?: number}} [given]
   */
  scout(given) {
    return step("scout", { maxTokens: options(given, "maxTokens").maxTokens });
  }

  markdown() {
    return step("get_markdown", { maxTokens: WHOLE }).text;
  }

  /**
   * Saves the file that an address gives.
   * @type {(url: string, given?: {name?: string}) => object}
   */
  download(url, given) {
    if (typeof url !== "string") throw misuse("download takes a URL. For a link or a button, call its own download().");
    return act("download", { url: ask("resolve", { url }), name: options(given, "name").name });
  }

  /**
   * Sends a request with the page's cookies. Its answer reads like that of the web's `fetch`.
   * @type {(url: string, given?: {method?: string, headers?: object, body?: unknown}) => object}
   */
  fetch(url, given) {
    if (typeof url !== "string") throw misuse(`fetch takes a URL, and not ${spell(url)}.`);
    const { method, headers, body } = options(given, "method", "headers", "body");
    const answer = act("fetch", { url: ask("resolve", { url }), method, headers, body });
    const text = async () => {
      if (answer.truncated || answer.base64) throw misuse("the answer is too long, or is not text. Use download.");
      return answer.body;
    };
    const { status } = answer;
    const ok = status >= 200 && status < 300;
    return { status, ok, url: answer.url, headers: answer.headers, text, json: () => text().then(JSON.parse) };
  }

  /**
   * Runs a stored flow, and gives its outputs.
   * @type {(name: string, args?: object) => object}
   */
  runFlow(name, args) {
    return act("run_flow", { name, args }).outputs;
  }

  /**
   * Has the run give this value if the function goes on to fail.
   * @param {unknown} value
   */
  keep(value) {
    ask("keep", { value: value ?? null });
  }

  /** @param {string} name */
  secret(name) {
    return new Secret(name);
  }
}

/**
 * Gives a class the locator's methods in their older form, which takes a selector first.
 * @param {Finder} prototype
 * @param {Record<string, (locator: Locator, ...args: any[]) => unknown>} methods
 */
function takeSelectors(prototype, methods) {
  for (const [name, method] of Object.entries(methods)) {
    /** @type {(this: Finder, selector: string, ...args: unknown[]) => unknown} */
    const value = function (selector, ...args) {
      return method(
        new Locator(this.locator(selector).parts, `${this}.locator(${spell(selector)})`, createLocator),
        ...args,
      );
    };
    Object.defineProperty(prototype, name, { value });
  }
}

const ACTIONS = "click dblclick hover fill type press check uncheck setChecked selectOption setInputFiles";
const READS =
  "textContent innerText innerHTML inputValue getAttribute isVisible isHidden isEnabled isDisabled isChecked";

/** @param {Locator} locator */
const firstOf = ({ parts, source }) => new Locator([...parts, { nth: 0 }], source, createLocator);

// In this form Playwright takes the first match. A read does here too, but an action must have only one.
for (const name of ACTIONS.split(" ")) {
  takeSelectors(Page.prototype, { [name]: (locator, ...args) => Reflect.get(locator, name).apply(locator, args) });
}
for (const name of READS.split(" ")) {
  takeSelectors(Page.prototype, { [name]: (all, ...args) => Reflect.get(all, name).apply(firstOf(all), args) });
}
takeSelectors(Finder.prototype, {
  $: (locator) => (locator.count() ? locator.first() : null),
  $$: (locator) => locator.all(),
  $eval: (locator, code, arg) => firstOf(locator).evaluate(code, arg),
  $$eval: (locator, code, arg) => locator.evaluateAll(code, arg),
});
