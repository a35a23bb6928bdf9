// What readers of a whole page walk over: the nodes that a person is shown.

import { isLaidOut, isOnShow } from "../aria/visibility.js";
import { UNREAD } from "../dom/text.js";
import { childrenOf, styleOf } from "../dom/tree.js";

/** Their children are a value, or a stand-in that is not drawn. */
const OPAQUE = /^(select|textarea|iframe|frame|video|audio|canvas)$/;

/** @param {Element} element */
export const isFrameElement = (element) => /^i?frame$/.test(element.localName);

/** @param {Element} element */
export const isInline = (element) => /^(inline|contents|ruby)/.test(styleOf(element).display);

/**
 * The text and elements inside this one that are laid out. An input that shows as its label counts.
 * @param {Element} element
 * @returns {(Text | Element)[]}
 */
export function shownChildren(element) {
  const { visibility, contentVisibility } = styleOf(element);
  if (OPAQUE.test(element.localName) || contentVisibility === "hidden") return [];
  const hasText = visibility === "visible" && !(element instanceof HTMLDetailsElement && !element.open);
  /** @param {Element} child */
  const isShown = (child) => isLaidOut(child) || (child instanceof HTMLInputElement && isOnShow(child));
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return !UNREAD.has(child.localName) && isShown(child) ? [child] : [];
    return /** @type {(Text | Element)[]} */ (hasText && child instanceof Text ? [child] : []);
  });
}
