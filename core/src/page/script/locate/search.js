// What the host asks about a target, before or without acting on it.

import { nameOf } from "../aria/name.js";
import { isControl } from "../aria/role.js";
import { FAINT, isDrawn, isOnShow, reachOf } from "../aria/visibility.js";
import { EXACT, squash } from "../dom/text.js";
import { elementNumbered, everywhere } from "../dom/tree.js";
import { brief, briefInContext } from "./brief.js";
import { durableTargets } from "./durable.js";
import { choose, matchesOf } from "./matches.js";

/** @import {Call, Found} from "../types.js" */
/** @import {Choice} from "./matches.js" */

/**
 * @param {Choice} choice
 * @returns {Found}
 */
export function summary({ elements, rank, exact, doubtful }) {
  const matches = elements.slice(0, 8).map(elements.length > 1 ? briefInContext : brief);
  return { count: elements.length, rank, exact, doubtful, matches };
}

/** @type {Call<"locate">} */
export function locate({ target, toPress }) {
  return summary(choose(target, toPress));
}

/** @type {Call<"census">} */
export function census({ target }) {
  const matches = matchesOf(target);
  const exact = matches.filter((match) => match.fit === EXACT);
  const best = exact.length ? exact : matches;
  const counted = target.nth === undefined ? best.map(({ element }) => element) : choose(target).elements;
  return { present: counted.length, visible: counted.filter(isOnShow).length };
}

/** @type {Call<"lookalikes">} */
export function lookalikes({ words }) {
  const wanted = squash(words);
  const pairs = (/** @type {string} */ text) => new Set([...text].map((_, i) => text.slice(i, i + 2)));
  const controls = everywhere("a[href], button, input, select, textarea, summary, [role]").slice(0, 1500);
  const scored = controls.filter(isControl).map((element) => {
    const [own, other] = [pairs(squash(nameOf(element))), pairs(wanted)];
    return { element, score: own.intersection(other).size / Math.max(1, Math.min(own.size, other.size)) };
  });
  const near = scored.filter(({ element, score }) => score >= 0.5 && isDrawn(element));
  return near
    .sort((a, b) => b.score - a.score)
    .slice(0, 4)
    .map(({ element }) => brief(element));
}

/** @type {Call<"frameFacts">} */
export function frameFacts({ node }) {
  const frame = elementNumbered(node);
  if (!frame) return { reachable: false, shown: false, name: "" };
  const [target] = durableTargets(frame, { most: 1 });
  return { reachable: reachOf(frame) >= FAINT, shown: isOnShow(frame), name: nameOf(frame), target };
}
