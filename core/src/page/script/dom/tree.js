// The document as it is drawn: through shadow roots and slots.

import { bridge } from "./bridge.js";
import { memo } from "./memo.js";

/** @typedef {Document | ShadowRoot | Element} Scope */

// A form's fields shadow its properties by name, even here, so these go round the element.
const parentNodeOf = /** @type {() => Node | null} */ (
  Object.getOwnPropertyDescriptor(Node.prototype, "parentNode")?.get
);

/**
 * @param {Element} element
 * @param {string} selector
 */
export function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

export const styleOf = memo((/** @type {Element} */ element) => getComputedStyle(element));

/** Each reading of a style is a call into the browser, and this one is asked of every element, more than once. */
export const cursorOf = memo((/** @type {Element} */ element) => getComputedStyle(element).cursor);

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? bridge.closedRoots.get(element) ?? null;
}

/** @type {(root: ShadowRoot) => Map<Node, Element>} The slot that draws each of the host's children. */
const slotsIn = memo((root) => {
  const slots = [...root.querySelectorAll("slot")].filter((slot) => slot instanceof HTMLSlotElement);
  return new Map(slots.flatMap((slot) => slot.assignedNodes().map((node) => [node, slot])));
});

/**
 * The parent as the page wrote it, which for a shadow root's child is the host.
 * @param {Node} node
 */
export function treeParent(node) {
  const parent = parentNodeOf.call(node);
  return parent instanceof ShadowRoot ? parent.host : parent;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNodeOf.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  return (root && slotsIn(root).get(node)) ?? parent;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Element} element */
export function childElements(element) {
  if (element instanceof HTMLSlotElement) return childrenOf(element).filter((child) => child instanceof Element);
  // Each node that a script touches costs it a wrapper, so this steps over the text.
  const children = [];
  let child = (shadowOf(element) ?? element).firstElementChild;
  for (; child; child = child.nextElementSibling) children.push(child);
  return children;
}

/**
 * The element, then each of its ancestors.
 * @param {Element | null} element
 * @returns {Generator<Element>}
 */
export function* lineage(element) {
  for (; element; element = parentOf(element)) yield element;
}

/**
 * @param {Element | null} element
 * @param {(candidate: Element) => unknown} test
 */
export function closest(element, test) {
  for (; element; element = parentOf(element)) if (test(element)) return element;
  return null;
}

/**
 * `closest`, which notes each answer in `known`, so that no ancestor is tried twice however deep the page is.
 * @param {Element | null} element
 * @param {(candidate: Element) => unknown} test
 * @param {Map<Element, Element | null>} known
 */
function closestKnowing(element, test, known) {
  const passed = [];
  for (; element && !known.has(element) && !test(element); element = parentOf(element)) passed.push(element);
  const found = element && known.has(element) ? (known.get(element) ?? null) : element;
  for (const inner of passed) known.set(inner, found);
  return found;
}

/**
 * `closest` for a fixed test that many elements are put to. It keeps a memo, so it is for a module's top level.
 * @param {(candidate: Element) => unknown} test
 * @returns {(element: Element | null) => Element | null}
 */
export function nearest(test) {
  /** @type {(document: Document) => Map<Element, Element | null>} */
  const known = memo(() => new Map());
  return (element) => closestKnowing(element, test, known(document));
}

/**
 * Finds which of these is at or nearest around an element.
 * @param {Set<Element>} candidates
 * @returns {(element: Element | null) => Element | null}
 */
export function nearestOf(candidates) {
  const known = new Map();
  return (element) => closestKnowing(element, (outer) => candidates.has(outer), known);
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
export function encloses(outer, inner) {
  return (
    Node.prototype.contains.call(outer, inner) ||
    (allRoots(document).length > 1 && !!closest(inner, (next) => next === outer))
  );
}

/** @type {(root: Document | ShadowRoot) => Element[]} Those of this tree alone. */
const elementsIn = memo((root) => {
  const elements = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node; (node = walker.nextNode());) elements.push(/** @type {Element} */ (node));
  return elements;
});

/** How many elements the document and its shadow roots have. */
export const elementCount = () => allRoots(document).reduce((sum, root) => sum + elementsIn(root).length, 0);

/** @type {(root: Document | ShadowRoot) => (Document | ShadowRoot)[]} The root, and every shadow root under it. */
export const allRoots = memo((root) => {
  const roots = [root];
  for (const element of elementsIn(root)) {
    const shadow = shadowOf(element);
    if (shadow) for (const inner of allRoots(shadow)) roots.push(inner);
  }
  return roots;
});

/**
 * Spreading would take twice as long.
 * @param {NodeListOf<Element>} nodes
 */
function listed(nodes) {
  const elements = [];
  for (let i = 0, count = nodes.length; i < count; i++) elements.push(nodes[i]);
  return elements;
}

/** @type {(selector: string) => Element[]} Every match in the document and its shadow roots, as drawn. */
export const everywhere = memo((selector) =>
  asDrawn(allRoots(document).map((root) => listed(root.querySelectorAll(selector)))),
);

/**
 * `everywhere`, for a test that is quicker than its selector would be.
 * @param {(element: Element) => boolean} test
 */
export function allThat(test) {
  return asDrawn(allRoots(document).map((root) => elementsIn(root).filter(test)));
}

/** @param {Element[][]} groups What was found in each root. */
function asDrawn(groups) {
  if (groups.every((group, i) => i === 0 || !group.length)) return groups[0];
  const found = groups.flat();
  const order = drawingOrder(document.documentElement);
  return found.sort((a, b) => (order.get(a) ?? order.size) - (order.get(b) ?? order.size));
}

const drawingOrder = memo((/** @type {Element} */ top) => {
  /** @type {Map<Element, number>} */
  const order = new Map();
  for (const stack = [top]; stack.length;) {
    const element = /** @type {Element} */ (stack.pop());
    order.set(element, order.size);
    for (const child of childElements(element).reverse()) stack.push(child);
  }
  return order;
});

/** @type {(selector: string) => Map<Element, Element[]>} For each element, the matches that it draws inside it. */
const matchesByAncestor = memo((selector) => {
  const matches = new Map();
  for (const match of everywhere(selector)) {
    for (const outer of lineage(parentOf(match))) (matches.get(outer) ?? matches.set(outer, []).get(outer)).push(match);
  }
  return matches;
});

/**
 * Every match under `scope`.
 * @param {Element} scope
 * @param {string} selector
 */
export function under(scope, selector) {
  const own = [...scope.querySelectorAll(selector)];
  if (allRoots(document).length === 1) return own;
  const drawn = matchesByAncestor(selector).get(scope) ?? [];
  return [...new Set([...drawn, ...own])];
}

/**
 * The innermost element that a press at this point would reach.
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let root; element && (root = shadowOf(element));) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) return slotAt(root, x, y) ?? element;
    element = inner;
  }
  return element;
}

/**
 * Hit testing gives the host for slotted text, not the element of its shadow tree that draws the text.
 * @param {ShadowRoot} root
 * @param {number} x
 * @param {number} y
 */
function slotAt(root, x, y) {
  return root.elementsFromPoint(x, y).find((element) => element.getRootNode() === root);
}

export function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/**
 * The elements that an attribute such as `aria-controls` names.
 * @param {Element} element
 * @param {string} attribute
 */
export function referenced(element, attribute) {
  const root = element.getRootNode();
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return root instanceof Document || root instanceof ShadowRoot
    ? ids.flatMap((id) => root.getElementById(id) ?? [])
    : [];
}

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {WeakRef<Element>[]} */
const numbered = [];

/**
 * The number by which the host knows this element.
 * @param {Element} element
 */
export function numberOf(element) {
  let number = numbers.get(element);
  if (number === undefined) numbers.set(element, (number = numbered.push(new WeakRef(element)) - 1));
  return number;
}

/**
 * Even if it is in no document.
 * @param {number} number
 */
export const onceNumbered = (number) => numbered[number]?.deref() ?? null;

/** @param {number} number */
export function elementNumbered(number) {
  const element = onceNumbered(number);
  return element?.isConnected ? element : null;
}
