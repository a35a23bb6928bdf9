// Makes the plain methods of `page` and its locators behave as Playwright's do, and notes where each call is from.

import { Secret, misuse, now, tell } from "./host.js";

/** Methods that give their answer at once. The others give a promise. */
const IMMEDIATE = new Set(
  `locator frameLocator contentFrame getByRole getByLabel getByText getByPlaceholder getByTestId getByAltText
  getByTitle filter first last nth or url on once keep secret setDefaultTimeout`.split(/\s+/),
);

/** Methods whose answer says only that they have worked. */
const UNTELLING = new Set("goto goBack goForward reload download waitForSelector waitForResponse".split(" "));

/** Options that change nothing here: every action checks its element and waits for what it causes. */
const NEEDLESS = ["timeout", "force", "noWaitAfter", "delay", "strict"];

/** What the language itself looks for on any object. */
const PROBED = ["then", "toJSON"];

/** Playwright takes a timeout of 0 for none. */
const LONGEST_WAIT = 86_400_000;

export const defaults = {
  /** @type {number | undefined} */
  timeout: undefined,
};

/**
 * The line of the macro that is nearest the top of a stack trace.
 * @param {unknown} stack
 */
export function lineIn(stack) {
  const found = /[( ]macro:(\d+)/.exec(`${stack}`);
  return found ? Number(found[1]) : undefined;
}

/**
 * An argument as the code has it, in short.
 * @param {unknown} value
 * @returns {string}
 */
export function spell(value) {
  if (value instanceof Secret) return `secret(${spell(value.name)})`;
  if (typeof value === "function") return "…";
  if (typeof value === "string") return JSON.stringify(value);
  if (value?.constructor !== Object) return `${value}`;
  const fields = Object.entries(value).map(([key, inner]) => `${key}: ${spell(inner)}`);
  return `{${fields.join(", ")}}`;
}

/**
 * Takes a call's timeout, and refuses an option that would be ignored though it matters, such as `trial`.
 * @template {object} T
 * @param {T | undefined} given
 * @param {string[]} known
 * @returns {Partial<T>}
 */
export function options(given, ...known) {
  /** @type {Record<string, any>} */
  const all = given ?? {};
  const odd = Object.keys(all).find((key) => all[key] !== undefined && ![...known, ...NEEDLESS].includes(key));
  if (odd) throw misuse(`the option ${spell(odd)} is not offered here. It takes ${[...known, "timeout"].join(", ")}.`);
  const timeout = all.timeout ?? now.timeout;
  now.timeout = timeout === 0 ? LONGEST_WAIT : timeout && Math.ceil(timeout);
  return given ?? {};
}

/** @param {object} object */
function methodsOf(object) {
  const names = [];
  for (let kind = Object.getPrototypeOf(object); kind !== Object.prototype; kind = Object.getPrototypeOf(kind)) {
    names.push(...Object.getOwnPropertyNames(kind));
  }
  return names.filter((name) => !["constructor", "toString", "narrowed"].includes(name)).sort();
}

/**
 * Makes a call, and tells the host what it has given the code, so that a recording can keep a step that gives the same.
 * @param {string} method
 * @param {() => unknown} call
 */
function told(method, call) {
  /** @param {unknown} value */
  const given = (value) => {
    const like = now.like?.value === value ? now.like : undefined;
    now.like = undefined;
    if (value !== undefined && !UNTELLING.has(method)) tell(like?.tool, like?.params);
    return value;
  };
  /** @param {unknown} error */
  const thrown = (error) => {
    tell();
    throw error;
  };
  try {
    const value = call();
    return value instanceof Promise ? value.then(given, thrown) : given(value);
  } catch (error) {
    return thrown(error);
  }
}

/**
 * The object as a macro sees it. Its methods call each other directly, so only the macro's own calls pass here.
 * @template {object} T
 * @param {T} object
 * @returns {T}
 */
export function exposed(object) {
  return new Proxy(object, {
    get(target, name) {
      /** @type {any} */
      const member = Reflect.get(target, name);
      if (typeof name === "symbol" || PROBED.includes(name) || name === "constructor") return member;
      if (name in target && typeof member !== "function") return member;
      return (/** @type {unknown[]} */ ...args) => {
        if (name === "toString") return `${target}`;
        // What is typed may be a password that no step has learnt of yet.
        const shown = /^(fill|type|pressSequentially|insertText)$/.test(name) ? "…" : args.map(spell).join(", ");
        now.place = { call: `${target}.${name}(${shown})`, line: lineIn(new Error().stack) };
        now.timeout = defaults.timeout;
        if (!member) throw misuse(`${name} is not offered here. There are: ${methodsOf(target).join(" ")}.`);
        if (name === "url") tell("get_url");
        const call = () => member.apply(target, args);
        return IMMEDIATE.has(name) ? call() : Promise.try(() => told(name, call));
      };
    },
  });
}
