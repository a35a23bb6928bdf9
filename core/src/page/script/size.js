// Refuses what is too large to walk. The figures come from the host, which also words the refusal.

import { memo } from "./memo.js";
import { allRoots, treeParent } from "./tree.js";

/** @typedef {{elements: number, depth: number, text: number, cells: number, brackets: number}} Limits */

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

/**
 * Gives the number of its elements.
 * @type {(root: Document | ShadowRoot) => number}
 */
const checkTree = memo((root) => {
  const elements = root.querySelectorAll("*");
  checkLimit("elements", elements.length);
  // Each element is at most one level below the one before it, so few need to be measured.
  for (let i = 0; i < elements.length;) {
    const depth = depthOf(elements[i]);
    checkLimit("depth", depth);
    i += limits.depth - depth + 1;
  }
  return elements.length;
});

export function checkPage() {
  // Finding the shadow roots is itself a walk.
  checkTree(document);
  checkLimit(
    "elements",
    allRoots(document).reduce((sum, root) => sum + checkTree(root), 0),
  );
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
export function textLength(answer) {
  if (typeof answer === "string") return answer.length;
  return answer && typeof answer === "object" ? Object.values(answer).reduce((sum, it) => sum + textLength(it), 0) : 0;
}
