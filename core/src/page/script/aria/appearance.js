// Words for a control that has no name, from how it is drawn: "trash icon", "#ff0000 circle".

import { excerpt } from "../dom/text.js";
import { styleOf } from "../dom/tree.js";
import { nameOf } from "./name.js";
import { words } from "./role.js";

/** Words of a class or a file's name that say how an icon is made or what state it is in, and not what it shows. */
const SAYS_NOTHING = words(`icon icons ico img image svg sprite sprites btn button link item ui js fa fas far fab bi mdi
  glyphicon lucide octicon solid regular light outline fw xs sm md lg xl small large hover active focus disabled`);
const ICON_CLASS = /^(fa|bi|mdi|glyphicon|lucide|octicon)-|(^|-)icon-|-icon$/;
const PICTURES = "img, svg, use, i, span";

/**
 * At most three plain words. A name with anything else in it was made by a machine.
 * @param {string | null | undefined} mark
 */
function meaningOf(mark) {
  if (!mark || !/^[a-z]+([-_ ]+[a-z]+|[A-Z][a-z]+)*$/.test(mark) || mark.length > 40) return "";
  const parts = mark.split(/[-_ ]+|(?=[A-Z])/).map((part) => part.toLowerCase());
  const telling = parts.filter((part) => !SAYS_NOTHING.has(part));
  return telling.length <= 3 ? telling.join(" ") : "";
}

/**
 * The address of the picture that the element draws, if it draws one.
 * @param {Element} element
 */
function pictureOf(element) {
  if (element instanceof HTMLImageElement) return element.currentSrc || element.src;
  if (element instanceof SVGUseElement) return element.href.baseVal;
  const { content, backgroundImage, maskImage } = styleOf(element);
  return /url\("([^"]*)/.exec(`${content} ${backgroundImage} ${maskImage}`)?.[1];
}

/**
 * A sprite's part, or else the file's name.
 * @param {string | undefined} address
 */
function subjectOf(address) {
  if (!address || /^(data|blob):/.test(address)) return "";
  const [path, part] = address.split("#");
  return part ?? path.split("?")[0].split("/").at(-1)?.split(/[.@]/)[0];
}

/** @param {Element} element */
function iconOf(element) {
  const parts = [element, ...[...element.querySelectorAll(PICTURES)].slice(0, 4)];
  /** @param {Element} part */
  const isPicture = (part) =>
    part.localName === "svg" || pictureOf(part) || getComputedStyle(part, "::before").content !== "none";
  if (!parts.some(isPicture)) return "";
  const classes = [...element.classList].filter(meaningOf);
  const marks = [
    ...parts.map((part) => part.getAttribute("data-icon")),
    ...parts.flatMap((part) => [...part.classList].filter((name) => ICON_CLASS.test(name))),
    ...parts.map((part) => subjectOf(pictureOf(part))),
    // Among several classes, most are about layout.
    classes.length === 1 ? classes[0] : null,
  ];
  const meaning = marks.map(meaningOf).find(Boolean);
  return meaning ? `${meaning} icon` : "";
}

/** @param {Element} element */
function swatchOf(element) {
  const isShape = element instanceof SVGGeometryElement;
  const { fill, backgroundColor } = styleOf(element);
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(isShape ? fill : backgroundColor)?.slice(1);
  if (!channels || (!isShape && element.firstElementChild)) return "";
  const hex = channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("");
  return `#${hex} ${isShape ? element.localName : "box"}`;
}

/**
 * The name that observations show for something to press: its own, or else its text, or else its looks.
 * @param {Element} element
 */
export function shownName(element) {
  return nameOf(element) || excerpt(element, 100) || iconOf(element) || swatchOf(element);
}
