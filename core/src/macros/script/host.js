// The one door out of the engine. Every call through it blocks until the host has answered.

/** @typedef {{call?: string, line?: number}} Place */

/** @type {{askHost(request: string): string, compile(source: string): Function}} */
export const { askHost, compile } = /** @type {any} */ (globalThis);
for (const name of ["askHost", "compile"]) Reflect.deleteProperty(globalThis, name);

/** A call of `page` that failed. */
export class PageError extends Error {
  /**
   * @param {string} code One of Wellworn's error codes.
   * @param {string} message
   * @param {number} [step] The step that failed, if one did.
   */
  constructor(code, message, step) {
    super(message);
    // Playwright code tells a missing element by this name.
    this.name = ["TIMEOUT", "NOT_FOUND", "COVERED", "DISABLED"].includes(code) ? "TimeoutError" : "PageError";
    this.code = code;
    this.step = step;
    this.place = now.place;
  }
}

/** Stands for a secret, whose value never enters the engine. */
export class Secret {
  /** @param {string} name */
  constructor(name) {
    if (typeof name !== "string" || !/^[^{}]+$/.test(name)) throw misuse('secret takes a name: secret("pass").');
    this.name = name;
  }

  toString() {
    throw misuse("a secret cannot be read or joined to text. Pass it to fill, by itself.");
  }
}

/** The call that is being served, and how long it may wait. */
export const now = {
  /** @type {Place} */
  place: {},
  /** @type {number | undefined} */
  timeout: undefined,
  steps: 0,
  /** @type {{value: unknown, tool: string, params: object} | undefined} What it last read, and a step that reads that. */
  like: undefined,
};

/** @type {Map<unknown, unknown>} The promises that were rejected with nothing to catch it, and why. */
export const unhandled = new Map();

/** A call that failed, though nothing awaited it, must not pass for one that worked. */
export function throwUnhandled() {
  for (const reason of unhandled.values()) throw reason;
}

/** @param {string} message */
export function misuse(message) {
  return new PageError("BAD_INPUT", message);
}

/**
 * What JSON would lose or refuse, in a form that it keeps.
 * @param {string} _key
 * @param {unknown} value
 */
export function portable(_key, value) {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint" || value instanceof RegExp || value instanceof Error) return `${value}`;
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/**
 * A step's strings are templates. Whatever the code passes stays text, and only a `Secret` is a placeholder.
 * @param {string} key
 * @param {unknown} value
 */
function asTemplate(key, value) {
  if (value instanceof Secret) return `\${SECRET:${value.name}}`;
  const plain = portable(key, value);
  return typeof plain === "string" ? plain.replaceAll("${", () => "$${") : plain;
}

/**
 * @param {string} what
 * @param {object} [details]
 * @returns {any}
 */
export function ask(what, details = {}) {
  const { value, failure } = JSON.parse(askHost(JSON.stringify({ ask: what, ...details }, portable)));
  if (failure) throw new PageError(failure.code, failure.message, failure.step);
  return value;
}

/**
 * Runs one step in the executor, and gives its result.
 * @param {string} tool
 * @param {object} [params]
 */
export function step(tool, params = {}) {
  now.steps++;
  return ask("step", { tool, params: JSON.parse(JSON.stringify(params, asTemplate)), place: now.place });
}

/**
 * Says that the code has learnt something of the page, or waited for it, as this step would. With none, no step would.
 * @param {string} [tool]
 * @param {object} [params]
 */
export function tell(tool, params = {}) {
  ask("told", { tool, params: JSON.parse(JSON.stringify(params, asTemplate)) });
}

/**
 * Gives the value, and notes the step that would read the same.
 * @template T
 * @param {T} value
 * @param {string} tool
 * @param {object | undefined} params
 */
export function readLike(value, tool, params) {
  now.like = params && { value, tool, params };
  return value;
}

/**
 * As `step`, for a tool that waits: it takes the call's timeout.
 * @param {string} tool
 * @param {object} [params]
 */
export function timedStep(tool, params = {}) {
  return step(tool, { ...params, timeoutMs: now.timeout });
}

/** A budget in tokens that leaves nothing out. The engine's memory is the limit. */
export const WHOLE = 10_000_000;
