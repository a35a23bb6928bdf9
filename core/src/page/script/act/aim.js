// Finds a point where a press would reach an element, scrolling if it must.

import { surfaceOf } from "../aria/editors.js";
import { CONTROL_ROLES, DIALOG_ROLES, ariaRole } from "../aria/role.js";
import { scrollerOf } from "../aria/scrollers.js";
import { FIELDS } from "../aria/state.js";
import { boxesOf, isDrawn, isOnShow, openDialogs } from "../aria/visibility.js";
import { boundsOf, imageUnder } from "../dom/areas.js";
import { labelsOf } from "../dom/labels.js";
import { forget } from "../dom/memo.js";
import { closest, elementAt, encloses, is, lineage, parentOf, styleOf, under } from "../dom/tree.js";
import { brief } from "../locate/brief.js";

/** @import {NotReady, Point} from "../types.js" */

/** Where in a box to try, as fractions: the middle first. */
const SPOTS = [0.5, 0.25, 0.75, 0.06, 0.94].flatMap((x) => [0.5, 0.15, 0.85].map((y) => ({ x, y })));

/** @param {Element} element */
const isWidget = (element) => CONTROL_ROLES.has(ariaRole(element));

/**
 * The elements through which a person works this one: itself, its labels, then the frame drawn round it.
 * @param {Element} element
 */
export function facesOf(element) {
  const faces = [element];
  if (is(element, "input, select, textarea")) {
    faces.push(...labelsOf(element));
    const wrappers = [...lineage(parentOf(element))].slice(0, 3);
    const isSnug = (/** @type {Element} */ wrapper) =>
      wrapper !== document.body && wrapper.getBoundingClientRect().height <= 64 && under(wrapper, FIELDS).length === 1;
    if (is(element, "[type=checkbox], [type=radio], [role=combobox]")) faces.push(...wrappers.filter(isSnug));
  } else if (!isWidget(element) && styleOf(element).pointerEvents === "none") {
    faces.push(...[closest(element, (outer) => styleOf(outer).pointerEvents !== "none") ?? []].flat().filter(isWidget));
  }
  // A card's link can stretch over all of the card.
  const { x, y } = middleOf(element);
  const over = isWidget(element) ? null : elementAt(x, y);
  const isStretched =
    over instanceof HTMLAnchorElement &&
    boxesOf(over).every((box) => y < box.top || y > box.bottom || x < box.left || x > box.right);
  return isStretched && !encloses(over, element) ? [...faces, over] : faces;
}

/**
 * @param {Element} face
 * @returns {Generator<Point>}
 */
function* spotsOn(face) {
  for (const box of boxesOf(face).slice(0, 8)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width >= 1 && height >= 1) for (const { x, y } of SPOTS) yield { x: left + width * x, y: top + height * y };
  }
  // Of an outline or a curve, only the stroke takes a press.
  if (!(face instanceof SVGGeometryElement) || styleOf(face).fill !== "none") return;
  for (const part of [0.5, 0.1, 0.3, 0.7, 0.9]) {
    const { x, y } = face.getPointAtLength(face.getTotalLength() * part);
    const spot = new DOMPoint(x, y).matrixTransform(face.getScreenCTM() ?? undefined);
    yield { x: spot.x, y: spot.y };
  }
}

/**
 * A point on `face` that is not on some other control inside it, such as a card's Delete button.
 * @param {Element} face
 * @param {Element} element
 */
function freeSpot(face, element) {
  let taken = null;
  for (const spot of spotsOn(face)) {
    const top = elementAt(spot.x, spot.y);
    if (!encloses(face, top)) continue;
    const nearest = closest(top, (outer) => outer === face || outer === element || isWidget(outer));
    if (nearest === face || nearest === element) return spot;
    taken ??= spot;
  }
  // A wrapper that is all one control stands for that control.
  return face === element && under(face, "a[href], button, input, select, [role]").filter(isWidget).length === 1
    ? taken
    : null;
}

/**
 * Tries scroll positions until `probe` gives a value: bars can be fixed at the top, the bottom or both.
 * @template T
 * @param {Element} element
 * @param {() => Point} wanted Where the part that matters is now.
 * @param {() => T | null} probe
 */
export function scrollUntil(element, wanted, probe) {
  /** @param {ScrollLogicalPosition} block */
  const align = (block) => () => element.scrollIntoView({ block, inline: "center", behavior: "instant" });
  /** @param {number} fraction */
  const place = (fraction) => () => {
    const { x, y } = wanted();
    const left = x < 0 || x >= innerWidth ? x - innerWidth / 2 : 0;
    scrollerOf(parentOf(element) ?? element).scrollBy({ left, top: y - innerHeight * fraction, behavior: "instant" });
  };
  const moves = [
    align("center"),
    align("end"),
    align("start"),
    ...[0.5, 0.65, 0.35, 0.8, 0.2].map(place),
    align("center"),
  ];
  let found = probe();
  for (const move of moves) {
    if (found) break;
    move();
    forget();
    found = probe();
  }
  return found;
}

/**
 * Whether the element is on its way somewhere. A movement that never ends is not waited for.
 * @param {Element} element
 */
function isMoving(element) {
  const geometry = /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|grid|flex)|(width|height)$/i;
  return [...lineage(element)].some((outer) =>
    outer.getAnimations().some(({ effect, playState, currentTime }) => {
      const left = Number(effect?.getComputedTiming().endTime) - Number(currentTime);
      if (!(effect instanceof KeyframeEffect) || playState !== "running" || !(left < 3000)) return false;
      return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => geometry.test(property)));
    }),
  );
}

/**
 * Names what lies over the element at `top`, and the ways to dismiss it.
 * @param {Element} element
 * @param {Element | null} top
 * @returns {NotReady}
 */
export function coveredBy(element, top) {
  if (!top) return { status: "hidden" };
  if (encloses(top, element) && !openDialogs(document).length) {
    return { status: styleOf(element).pointerEvents === "none" ? "disabled" : "hidden" };
  }
  const layers = [...lineage(top)].filter((outer) => !encloses(outer, element));
  const dialog = openDialogs(document).find((open) => !encloses(open, element));
  const cover = layers.find((layer) => DIALOG_ROLES.has(ariaRole(layer))) ?? dialog ?? layers.at(-1) ?? top;
  const offers = under(cover, "button, a[href], input[type=button], input[type=submit], [role=button]").filter(
    isOnShow,
  );
  return { status: "covered", by: brief(cover), offers: offers.slice(0, 5).map(brief) };
}

/** @param {Element} element */
function middleOf(element) {
  const box = boxesOf(element)[0] ?? element.getBoundingClientRect();
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/**
 * @param {Element} element
 * @param {Point | null} offset A point of the caller's, from the element's top left corner.
 * @returns {NotReady | {status: "ready", face: Element, point: Point}}
 */
export function aimAt(element, offset) {
  const surface = surfaceOf(element);
  if (surface) return aimAt(surface, offset);
  const faces = facesOf(element).filter((face, i) => isDrawn(face) && (i === 0 || !offset));
  // Only toggles are worked through their labels when they are not drawn at all.
  if (
    !faces.length ||
    (faces[0] !== element && !is(element, "[type=checkbox], [type=radio], [type=file], [role=combobox]"))
  ) {
    return { status: "hidden" };
  }
  if (isMoving(faces[0])) return { status: "moving" };
  const anchor = faces.find(isOnShow) ?? faces[0];
  const wanted = () => {
    const box = boundsOf(anchor);
    return offset ? { x: box.left + offset.x, y: box.top + offset.y } : middleOf(anchor);
  };
  const found = scrollUntil(imageUnder(anchor) ?? anchor, wanted, () => {
    for (const face of faces) {
      const point = offset ? wanted() : freeSpot(face, element);
      if (point && encloses(face, elementAt(point.x, point.y))) return { face, point };
    }
    return null;
  });
  return found ? { status: "ready", ...found } : coveredBy(anchor, elementAt(wanted().x, wanted().y));
}

/**
 * How the element's own pixels are turned and stretched on their way to the screen.
 * @param {Element} element
 */
function linearTransform(element) {
  let total = new DOMMatrix().scale(element.currentCSSZoom);
  for (const outer of lineage(element)) {
    const { transform, rotate, scale } = styleOf(outer);
    const turn = /^-?[\d.]+deg$/.test(rotate) ? `rotate(${rotate})` : "";
    const stretch = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2)})`;
    const { a, b, c, d } = new DOMMatrix(`${turn} ${stretch} ${transform === "none" ? "" : transform}`.trim());
    total = new DOMMatrix([a, b, c, d, 0, 0]).multiply(total);
  }
  return total;
}

/**
 * Where a point of a frame's own viewport is in this document's.
 * @param {HTMLElement} frame
 * @param {Point} inner
 */
export function outerPoint(frame, inner) {
  const { paddingLeft, paddingTop } = styleOf(frame);
  // A transform keeps the middle of a box at the middle of its bounds.
  const { x, y } = linearTransform(frame).transformPoint({
    x: frame.clientLeft + parseFloat(paddingLeft) + inner.x - frame.offsetWidth / 2,
    y: frame.clientTop + parseFloat(paddingTop) + inner.y - frame.offsetHeight / 2,
  });
  const middle = middleOf(frame);
  return { x: middle.x + x, y: middle.y + y };
}

/**
 * Carries a point out of a frame, and checks that nothing here lies over it.
 * @param {HTMLElement} frame
 * @param {Point} inner
 * @returns {NotReady | {status: "ready", point: Point}}
 */
export function aimThrough(frame, inner) {
  if (!isDrawn(frame)) return { status: "hidden" };
  if (isMoving(frame)) return { status: "moving" };
  const wanted = () => outerPoint(frame, inner);
  const point = scrollUntil(frame, wanted, () => (elementAt(wanted().x, wanted().y) === frame ? wanted() : null));
  return point ? { status: "ready", point } : coveredBy(frame, elementAt(wanted().x, wanted().y));
}

/**
 * The element is not of a kind that the action can be done to.
 * @param {string} why
 * @returns {NotReady}
 */
export function unsuited(why) {
  return { status: "unsuited", why };
}

/**
 * @param {DOMRect} bounds
 * @param {Point} offset
 */
export function refuseOutside({ width, height }, { x, y }) {
  const isInside = x >= 0 && y >= 0 && x < width && y < height;
  return isInside
    ? null
    : unsuited(`is ${Math.round(width)} by ${Math.round(height)} pixels, so that position is outside it`);
}
