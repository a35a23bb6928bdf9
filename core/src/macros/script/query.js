// Turns a locator's parts into elements. As much of it as can be is one target, which the executor waits for and
// checks. The rest, such as a regular expression or `last`, is worked out here from listings, and gives refs.

import { patiently } from "./clock.js";
import { PageError, WHOLE, step } from "./host.js";

/** @typedef {import("./selectors.js").Part} Part */
/** @typedef {import("./selectors.js").Listed} Listed */
/** @typedef {string | Record<string, unknown>} Target */

/**
 * The leading parts as one target, and the parts that are left.
 * @param {Part[]} parts
 * @param {Target} [within]
 * @returns {[Target | undefined, Part[]]}
 */
function split(parts, within) {
  let target = within;
  for (const [i, { find, nth }] of parts.entries()) {
    if (find) target = { ...find, within: target };
    else if (nth !== undefined && nth >= 0 && typeof target === "object" && !("nth" in target)) target.nth = nth;
    else return [target, parts.slice(i)];
  }
  return [target, []];
}

/**
 * @param {Target} target
 * @param {string[]} read
 * @param {string} [xpath]
 * @returns {Listed[]}
 */
function list(target, read, xpath) {
  return step("get_elements", { target, read, xpath, maxTokens: WHOLE }).elements;
}

/** @param {Listed[]} elements */
function distinct(elements) {
  return [...new Map(elements.map((element) => [element.ref, element])).values()];
}

/**
 * What matches now.
 * @param {Part[]} parts
 * @param {string[]} wanted The properties to read.
 * @param {Target} [within]
 * @returns {Listed[]}
 */
export function matches(parts, wanted = [], within = undefined) {
  const [target = { css: ":root" }, rest] = split(parts, within);
  const read = [...new Set([...wanted, ...rest.flatMap((part) => part.read ?? [])])];
  let found = list(target, read, rest[0]?.xpath);
  for (const { find, xpath, nth, or, keep } of rest.slice(rest[0]?.xpath ? 1 : 0)) {
    if (keep) found = found.filter((element, _, all) => keep(element, all));
    else if (nth !== undefined) found = found.slice(nth, nth + 1 || undefined);
    else if (or) found = distinct([...found, ...matches(or, read, within)]);
    else found = distinct(found.flatMap(({ ref }) => list(find ? { ...find, within: ref } : ref, read, xpath)));
  }
  return found;
}

/**
 * @param {Listed[]} found
 * @returns {Listed | undefined}
 */
export function atMostOne(found) {
  if (found.length <= 1) return found[0];
  const advice = "Narrow it with filter, or choose with first or nth.";
  throw new PageError("AMBIGUOUS", `${found.length} elements match. ${advice}`);
}

/**
 * Waits for the one element that matches.
 * @param {Part[]} parts
 * @param {string[]} read
 */
export function theOne(parts, read = []) {
  const found = atMostOne(patiently(() => matches(parts, read)));
  if (!found) throw new PageError("NOT_FOUND", "nothing matches it.");
  return found;
}

/**
 * The target for an action.
 * @param {Part[]} parts
 */
export function targetOf(parts) {
  const [target, rest] = split(parts);
  return target && !rest.length ? target : theOne(parts).ref;
}

/**
 * The one target that says all of it, if there is one.
 * @param {Part[]} parts
 */
export function wholeTarget(parts) {
  const [target, rest] = split(parts);
  return rest.length ? undefined : target;
}
