// Refuses what is too large to walk. The figures come from the host, which also words the refusal.

import { memo } from "./memo.js";
import { allRoots, elementCount, treeParent } from "./tree.js";

/** @import {Limits} from "../types.js" */

/** @type {Limits} */
let limits;

/** @param {Limits} given */
export function setLimits(given) {
  limits = given;
}

/**
 * @param {keyof Limits} limit
 * @param {number} amount
 */
export function checkLimit(limit, amount) {
  if (amount > limits[limit]) throw new RangeError(`over the limit: ${limit}`);
}

/** @param {Node | null} node */
function depthOf(node) {
  let depth = 0;
  for (; node instanceof Element && depth <= limits.depth; node = treeParent(node)) depth++;
  return depth;
}

/** @type {(root: Document | ShadowRoot) => true} */
const checkTree = memo((root) => {
  const elements = root.querySelectorAll("*");
  checkLimit("elements", elements.length);
  // Each element is at most one level below the one before it, so few need to be measured.
  for (let i = 0; i < elements.length;) {
    const depth = depthOf(elements[i]);
    checkLimit("depth", depth);
    i += limits.depth - depth + 1;
  }
  return true;
});

export function checkPage() {
  // Finding the shadow roots is itself a walk.
  checkTree(document);
  allRoots(document).forEach(checkTree);
  checkLimit("elements", elementCount());
}

export function isPageTooLarge() {
  try {
    checkPage();
    return false;
  } catch (error) {
    if (error instanceof RangeError) return true;
    throw error;
  }
}

/**
 * The characters in an answer's strings.
 * @param {unknown} answer
 * @returns {number}
 */
function textLength(answer) {
  if (typeof answer === "string") return answer.length;
  return answer && typeof answer === "object" ? Object.values(answer).reduce((sum, it) => sum + textLength(it), 0) : 0;
}

/**
 * Adds up the text of an answer's parts, and refuses it as soon as there is too much.
 * @returns {(part: unknown) => void}
 */
export function textCounter() {
  let total = 0;
  return (part) => checkLimit("text", (total += textLength(part)));
}
