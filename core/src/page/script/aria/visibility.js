// How far an element is from a person's reach.

import { boundsOf, imageUnder } from "../dom/areas.js";
import { labelsOf } from "../dom/labels.js";
import { memo } from "../dom/memo.js";
import { childrenOf, closest, elementAt, encloses, everywhere, is, nearest, parentOf, styleOf } from "../dom/tree.js";
import { fieldDrawing, surfaceOf } from "./editors.js";
import { DIALOG_ROLES, ariaRole } from "./role.js";

/** Not drawn. */
export const HIDDEN = 0;
/** Drawn where no scrolling leads, or behind a modal. */
export const SHUT_OFF = 1;
/** In place but see-through, as a button that appears on hover is. */
export const FAINT = 2;
export const VISIBLE = 3;

/**
 * The boxes that the element draws, or else those of its contents.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
export function boxesOf(element) {
  /** @param {Iterable<DOMRect>} boxes */
  const solid = (boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  if (element instanceof SVGGeometryElement && element.checkVisibility()) {
    // A level line's box has no height: all that it draws is its stroke.
    const { x, y, width, height } = element.getBoundingClientRect();
    return width || height ? [new DOMRect(x - 1, y - 1, width + 2, height + 2)] : [];
  }
  const own = solid(element.getClientRects());
  if (own.length) return own;
  if (imageUnder(element)) return solid([boundsOf(element)]);
  const { display, overflow } = styleOf(element);
  if (display === "none" || overflow !== "visible") return [];
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    const range = new Range();
    range.selectNodeContents(child);
    return solid(range.getClientRects());
  });
}

/**
 * Whether the element is laid out at all. If not, neither is anything inside it.
 * @param {Element} element
 */
export function isLaidOut(element) {
  if (element.checkVisibility() || imageUnder(element)) return true;
  return !isFoldedAway(element) && styleOf(element).display === "contents";
}

/**
 * Asking for the style of what a closed `<details>` hides has the browser work out all the styles in there.
 * @param {Element} element
 */
function isFoldedAway(element) {
  const holder = parentOf(element);
  if (!(holder instanceof HTMLDetailsElement) || holder.open || element.localName === "summary") return false;
  return getComputedStyle(holder, "::details-content").contentVisibility !== "visible";
}

/** @param {Element} element */
export function isDrawn(element) {
  return isLaidOut(element) && styleOf(element).visibility === "visible" && boxesOf(element).length > 0;
}

/** The nearest element that may clip what is inside it, or be what that is placed against. */
const framing = nearest((element) => {
  const { overflow, position, transform } = styleOf(element);
  const isTop = element === document.body || element === document.documentElement;
  return isTop || overflow !== "visible" || position !== "static" || transform !== "none";
});

const inertAround = nearest((element) => element.hasAttribute("inert"));

/**
 * Whether the box lies where no scrolling brings it into view.
 * @param {Element} element
 * @param {DOMRect} box
 */
function isOutOfView(element, box) {
  let position = styleOf(element).position;
  for (let outer = framing(parentOf(element)); outer; outer = framing(parentOf(outer))) {
    if (outer === document.body || outer === document.documentElement) break;
    const style = styleOf(outer);
    const anchors = style.transform !== "none" || (position === "absolute" && style.position !== "static");
    if ((position === "fixed" || position === "absolute") && !anchors) continue;
    position = style.position;
    if (style.overflow === "visible" || style.display === "inline" || style.display === "contents") continue;
    const edge = outer.getBoundingClientRect();
    const cutX = box.right <= edge.left || box.left >= edge.right || edge.width === 0;
    const cutY = box.bottom <= edge.top || box.top >= edge.bottom || edge.height === 0;
    if ((cutX && /hidden|clip/.test(style.overflowX)) || (cutY && /hidden|clip/.test(style.overflowY))) return true;
    // It scrolls into this container, so what matters next is where the container is.
    if (cutX || cutY) box = edge;
  }
  if (position === "fixed")
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  const rightToLeft = styleOf(document.documentElement).direction === "rtl";
  return box.bottom + scrollY <= 0 || (rightToLeft ? box.left + scrollX >= innerWidth : box.right + scrollX <= 0);
}

/** @type {(document: Document) => Element[]} Dialogs that are showing, the topmost first. */
export const openDialogs = memo(() =>
  everywhere("dialog[open], [role=dialog], [role=alertdialog]")
    .filter((dialog) => DIALOG_ROLES.has(ariaRole(dialog)) && ownReach(dialog) >= FAINT)
    .reverse(),
);

/** @type {(document: Document) => Element | null} A fixed layer over the whole view, such as a modal's backdrop. */
const blanket = memo(() => {
  const fixed = closest(elementAt(2, innerHeight - 2), (layer) => styleOf(layer).position === "fixed");
  const box = fixed?.getBoundingClientRect();
  return box && box.width >= innerWidth - 20 && box.height >= innerHeight - 20 ? fixed : null;
});

/**
 * @param {Element} element
 * @param {DOMRect} box
 */
function isBehindModal(element, box) {
  const modal = openDialogs(document).find((dialog) => is(dialog, ":modal"));
  if (modal) return !encloses(modal, element);
  // A dialog's own lists and menus are often drawn outside it.
  const floats = (/** @type {Element} */ outer) => /^(dialog|alertdialog|listbox|menu|tooltip)$/.test(ariaRole(outer));
  if (openDialogs(document).some((dialog) => is(dialog, "[aria-modal=true]")) && !closest(element, floats)) return true;
  const layer = blanket(document);
  if (!layer || encloses(layer, element) || encloses(element, layer)) return false;
  // Dialogs and their lists are often the backdrop's siblings, so only a hit test tells.
  const top = elementAt(box.left + box.width / 2, box.top + box.height / 2);
  const above = closest(element, (outer) => openDialogs(document).includes(outer));
  return (
    !above && !(top && (encloses(element, top) || closest(top, (outer) => encloses(outer, element) && isLayer(outer))))
  );
}

/** @param {Element} element */
const isLayer = (element) => /fixed|absolute/.test(styleOf(element).position) && !encloses(element, blanket(document));

/** @type {(element: Element) => number} */
const ownReach = memo((element) => {
  const surface = surfaceOf(element);
  if (surface) return ownReach(surface);
  if (!isDrawn(element) || (is(element, "textarea[aria-hidden=true]") && fieldDrawing(element))) return HIDDEN;
  const image = imageUnder(element);
  if (image) return ownReach(image);
  const [box] = boxesOf(element);
  if ((box.width <= 1 && box.height <= 1) || isOutOfView(element, box)) return SHUT_OFF;
  if (inertAround(element)) return SHUT_OFF;
  return styleOf(element).display === "contents" || element.checkVisibility({ opacityProperty: true })
    ? VISIBLE
    : FAINT;
});

/** @type {(element: Element) => number} A control that is hidden behind its label is as reachable as the label. */
export const reachOf = memo((element) => {
  const styled = element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
  const reaches = [surfaceOf(element) ?? element, ...(styled ? labelsOf(element) : [])].map((face) => {
    const reach = ownReach(face);
    return reach > SHUT_OFF && isBehindModal(face, boxesOf(face)[0]) ? SHUT_OFF : reach;
  });
  return Math.max(...reaches);
});

/**
 * Whether an observation should list it: drawn and not tucked away, though perhaps behind a modal.
 * @param {Element} element
 */
export function isOnShow(element) {
  return ownReach(element) >= FAINT || reachOf(element) >= FAINT;
}
