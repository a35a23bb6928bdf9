// What `engine.rs` calls: starts the macro's function, keeps it going, and reports how it ended.

import { exposed, lineIn } from "./calls.js";
import { clearTimeout, isWaiting, runNextTimer, setTimeout } from "./clock.js";
import { PageError, Secret, ask, compile, misuse, now, portable, throwUnhandled, unhandled } from "./host.js";
import { Page } from "./page.js";

/** What code reaches for that the engine does not have, and what to use. */
const ELSEWHERE = [
  ["document window location localStorage", "The code runs outside the page: use locators, or page.evaluate."],
  ["fetch require process XMLHttpRequest", "A macro has no files, network or process of its own."],
  ["expect", "Use waitFor, or an if and a throw."],
  ["URL URLSearchParams", "Use encodeURIComponent. page.goto takes a relative address."],
];

/** @type {{value: unknown} | undefined} */
let returned;

/** @param {unknown[]} values */
function log(...values) {
  const words = values.map((value) => (typeof value === "string" ? value : JSON.stringify(value, portable)));
  ask("log", { line: words.map(String).join(" ").slice(0, 10_000) });
}

/**
 * The code may be a function, a module whose default export is one, or the body of one. Lines keep their numbers.
 * @param {string} code
 */
function functionFrom(code) {
  const source = code.replace(/^[ \t]*(export[ \t]+default|module\.exports[ \t]*=)/m, "return ");
  // A script often ends in `main();`, which nothing would wait for.
  const body = source.replace(/([;}]\s*\n)(?=[\w$]+\([\w$, ]*\)(\.catch\(.*\))?;?\s*$)/, "$1return ");
  try {
    return compile(`(async (page, args) => (${source.trimEnd().replace(/;$/, "")}\n))`);
  } catch (asExpression) {
    try {
      return compile(`(async (page, args) => {{${body}\n}})`);
    } catch (asBody) {
      // The reading that got further is the one that was meant.
      const [first, second] = [asExpression, asBody].map((error) => lineIn(/** @type {Error} */ (error).stack) ?? 0);
      throw first > second ? asExpression : asBody;
    }
  }
}

/** @param {any} error */
function fail(error) {
  if (error instanceof PageError) {
    const { code, message, place, step } = error;
    return ask("threw", { code, message, place, step, cause: "page" });
  }
  const text = error instanceof Error ? `${error}` : (JSON.stringify(error, portable) ?? "undefined");
  const missing = /^ReferenceError: '?(\w+)'? is not defined/.exec(text)?.[1] ?? "";
  const [, advice] = ELSEWHERE.find(([names]) => names.split(" ").includes(missing)) ?? [];
  // With no memory left for an error, the engine throws null.
  const isMemory = error === null || /^InternalError: (out of memory|string too long)/.test(text);
  ask("threw", {
    code: "SCRIPT_ERROR",
    message: advice ? `${missing} is not defined. ${advice}` : text.slice(0, 10_000),
    place: { line: lineIn(error?.stack) },
    cause: isMemory ? "memory" : advice ? "page" : "code",
  });
}

/** @param {{code: string, args: Record<string, any>, secrets: string[], onlyCompile: boolean}} program */
async function run({ code, args, secrets, onlyCompile }) {
  const outer = functionFrom(code);
  if (onlyCompile) return null;
  for (const name of secrets) args[name] = new Secret(args[name]);
  const page = exposed(new Page());
  // For `async ({ page }) => …`, as tests are written.
  Object.assign(page, { page });
  let given = await outer(page, args);
  if (given === undefined && !now.steps && !isWaiting() && /\bfunction\b|=>/.test(code)) given = lastFunctionIn(code);
  return typeof given === "function" ? given(page, args) : given;
}

/**
 * For code that has only defined things: the function that it ends in, or the one that it declares to take a page.
 * @param {string} code
 */
function lastFunctionIn(code) {
  const declared = [...code.matchAll(/^async function ([\w$]+)\s*\([\s{]*page\b/gm)];
  const endsInOne = /^(async\s*)?\([\s{]*page\b.*=>/m.test(code);
  const last = endsInOne ? compile(code) : declared.length === 1 && compile(`${code}\n;${declared[0][1]}`);
  if (typeof last === "function") return last;
  throw misuse("it defined functions, and called none. Give one, as `async (page, args) => {...}`.");
}

/** @param {string} program */
export function start(program) {
  const console = { log, info: log, warn: log, error: log, debug: log };
  Object.assign(globalThis, { console, setTimeout, clearTimeout, secret: Page.prototype.secret });
  run(JSON.parse(program)).then((value) => (returned = { value }), fail);
}

/** @type {(promise: unknown, reason: unknown, isHandled: boolean) => void} */
export function noteRejection(promise, reason, isHandled) {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/** Called when no code is left to run. Says whether there is some again. */
export function idle() {
  try {
    throwUnhandled();
    if (returned && isWaiting()) log("it returned during a wait, so whatever was to follow that wait did not run");
    if (returned) ask("returned", { value: typeof returned.value === "function" ? null : (returned.value ?? null) });
    else if (runNextTimer()) return true;
    else
      throw Object.assign(new PageError("SCRIPT_ERROR", "it waits for a promise that nothing will settle."), {
        place: {},
      });
  } catch (error) {
    fail(error);
  }
  return false;
}
