// What acts on the page without a locator: the keyboard, the wheel, dialogs, and code that runs in it.

import { options } from "./calls.js";
import { Secret, WHOLE, misuse, throwUnhandled, timedStep } from "./host.js";
import { targetOf, theOne } from "./query.js";

/** @typedef {import("./selectors.js").Part} Part */

/** @type {{handle: (dialog: Dialog) => unknown, once: boolean}[]} */
export const dialogHandlers = [];

/**
 * Runs an action, and hands a dialog that it opened to the macro's handler.
 * @param {string} tool
 * @param {object} params
 */
export function act(tool, params) {
  throwUnhandled();
  const result = timedStep(tool, params);
  for (const opened of result.dialogs ?? []) {
    if (tool === "dialog" && opened.accepted !== undefined) continue;
    const [handler] = dialogHandlers;
    if (handler?.once) dialogHandlers.shift();
    handler?.handle(new Dialog(opened));
  }
  return result;
}

export class Dialog {
  /** @param {{type: string, message: string, accepted?: boolean}} opened */
  constructor(opened) {
    this.opened = opened;
  }

  type() {
    return this.opened.type;
  }

  message() {
    return this.opened.message;
  }

  /** @param {string} [promptText] */
  async accept(promptText) {
    // An alert has been answered already, and another answer would be kept for the next dialog.
    if (this.opened.accepted === undefined) act("dialog", { accept: true, promptText });
  }

  async dismiss() {
    if (this.opened.accepted === undefined) act("dialog", { accept: false });
  }
}

/**
 * Types after what the field holds.
 * @param {Part[]} parts
 * @param {string | Secret} text
 */
export function append(parts, text) {
  const { value, "@type": type } = theOne(parts, ["value", "@type"]);
  if (value && (text instanceof Secret || type === "password" || value === "•••")) {
    throw misuse("nothing can be added to a secret, nor a secret to text. Use fill, with the whole value.");
  }
  act("type", { target: targetOf(parts), text: value ? `${value}${text}` : text });
}

/**
 * Runs a function in the page, under the host's policy for `run_js`.
 * @param {Function | string} code
 * @param {unknown} arg
 * @param {{paths: string[], all: boolean}} [elements] Its first argument.
 */
export function evaluate(code, arg, elements) {
  const withElements = `({ paths, all, arg }) => {
    const found = paths.map((path) => document.querySelector(path));
    return (${code}\n)(all ? found : found[0], arg);
  }`;
  const source = elements ? withElements : `${code}`;
  return act("run_js", { code: source, args: elements ? { ...elements, arg } : arg, maxTokens: WHOLE }).value;
}

export class Keyboard {
  toString() {
    return "page.keyboard";
  }

  /**
   * @param {string} key
   * @param {object} [given]
   */
  press(key, given) {
    options(given);
    act("press_key", { key });
  }

  /**
   * @param {string | Secret} text
   * @param {object} [given]
   */
  type(text, given) {
    options(given);
    append([{ find: { css: ":focus" } }], text);
  }

  /** @param {string | Secret} text */
  insertText(text) {
    this.type(text);
  }
}

export class Mouse {
  toString() {
    return "page.mouse";
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  wheel(dx, dy) {
    act("scroll", { dx, dy });
  }
}
