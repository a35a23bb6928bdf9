// Accessible names, by the W3C's Accessible Name and Description Computation 1.2.

import { labelsOf } from "../dom/labels.js";
import { memo } from "../dom/memo.js";
import { UNREAD, collapse, drawnText, excerpt } from "../dom/text.js";
import { childrenOf, closest, is, parentOf, referenced, styleOf } from "../dom/tree.js";
import { captionOf, isEditor, labelsOfReplaced } from "./editors.js";
import { FIELD_ROLES, TOGGLE_ROLES, ariaRole, roleOf, words } from "./role.js";
import { isPassword } from "./state.js";

/**
 * @typedef {object} Walk
 * @property {Element} root The element being named.
 * @property {Set<Element>} seen
 * @property {boolean} byReference Inside an `aria-labelledby`.
 * @property {boolean} withHidden The reference was to a hidden element, so hidden text counts.
 */

const NAMED_BY_CONTENT = words(`button cell checkbox clickable columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem`);
const RANGE_ROLES = words("slider spinbutton scrollbar progressbar meter");
/** @type {Record<string, string>} */
const CAPTION_TAGS = { fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" };
/** @type {Record<string, string>} */
const BUTTON_DEFAULTS = { submit: "Submit", reset: "Reset", button: "" };

/** @param {string | null | undefined} text */
const filled = (text) => (text && /[^ \t\n\f\r]/.test(text) ? text : "");

/** @param {Element} element */
const isRemoved = (element) => element.getAttribute("aria-hidden") === "true" || styleOf(element).display === "none";

/** @param {Element} element */
const isHidden = (element) => styleOf(element).visibility !== "visible" || !!closest(element, isRemoved);

/** @type {(element: Element) => string} */
const accessibleName = memo((element) => {
  const withHidden = !element.checkVisibility({ visibilityProperty: true }) && isHidden(element);
  const name = alternative(element, { root: element, seen: new Set(), byReference: false, withHidden });
  return name.replace(/[ \t\n\f\r]+/g, " ").replace(/^ | $/g, "");
});

/**
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string}
 */
function alternative(element, walk) {
  if (UNREAD.has(element.localName)) return "";
  const isRoot = element === walk.root;
  if (!isRoot && !walk.withHidden) {
    if (isRemoved(element)) return "";
    if (styleOf(element).visibility !== "visible") {
      // `aria-owns` can lead in a circle.
      if (walk.seen.has(element)) return "";
      walk.seen.add(element);
      return content(element, walk);
    }
  }
  if (!walk.byReference && element.hasAttribute("aria-labelledby")) {
    const name = referenced(element, "aria-labelledby")
      .map((label) => alternative(label, { ...walk, byReference: true, withHidden: isHidden(label) }))
      .join(" ");
    if (filled(name)) return name;
  }
  if (walk.seen.has(element)) return "";
  walk.seen.add(element);
  const role = ariaRole(element);
  const value = isRoot ? null : embeddedValue(element, role);
  if (value !== null) return value;
  const stated = element.localName !== "slot" && filled(element.getAttribute("aria-label"));
  const own = stated || nativeName(element, role, walk);
  if (own) return own;
  const fromContent = !isRoot || walk.byReference || NAMED_BY_CONTENT.has(roleOf(element));
  const text = fromContent ? content(element, walk) : "";
  if (filled(text) || (role === "none" && !isRoot)) return text;
  const hint = element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder");
  return filled(element.getAttribute("title")) || (isRoot && filled(hint)) || text;
}

/**
 * What a field inside another's label adds to it.
 * @param {Element} element
 * @param {string} role
 */
function embeddedValue(element, role) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(" ");
  const isNative = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const value = isNative ? (isPassword(element) ? "" : element.value) : null;
  if (RANGE_ROLES.has(role)) {
    return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? value ?? "";
  }
  if (role === "textbox" || role === "searchbox") return value ?? element.textContent;
  if (role !== "combobox" && role !== "listbox") return null;
  const chosen = [...element.querySelectorAll("[aria-selected=true]")].map((option) => option.textContent);
  return value ?? (chosen.length || role === "listbox" ? chosen.join(" ") : element.textContent);
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {Walk} walk
 */
function nativeName(element, role, walk) {
  if (role === "none") return "";
  /** @param {Element} label */
  const read = (label) => alternative(label, { ...walk, withHidden: isHidden(label) });
  const labels = filled(labelsOf(element).map(read).join(" "));
  if (labels) return labels;
  if (element instanceof HTMLInputElement) {
    if (element.type === "image") return [element.alt, element.value, element.title].find(filled) ?? "Submit";
    return element.type in BUTTON_DEFAULTS ? (element.getAttribute("value") ?? BUTTON_DEFAULTS[element.type]) : "";
  }
  if (/^(img|area)$/.test(element.localName)) return filled(element.getAttribute("alt"));
  if (/^(option|optgroup)$/.test(element.localName)) return filled(element.getAttribute("label"));
  const tag = element instanceof SVGElement ? "title" : CAPTION_TAGS[element.localName];
  const caption = typeof tag === "string" ? element.querySelector(`:scope > ${tag}`) : null;
  return filled(caption && (tag === "title" ? caption.textContent : read(caption)));
}

/**
 * @param {Element} element
 * @param {Walk} walk
 */
function content(element, walk) {
  // `text-transform` is not applied: case counts in no match, and capitals cost more tokens.
  const { visibility } = styleOf(element);
  let text = generated(element, "::before");
  for (const child of [...childrenOf(element), ...referenced(element, "aria-owns")]) {
    if (child instanceof Text && (walk.withHidden || visibility === "visible")) {
      text += child.data;
    }
    if (!(child instanceof Element)) continue;
    const inline = /^(inline|contents|none)$/.test(styleOf(child).display) && child.localName !== "br";
    text += inline ? alternative(child, walk) : ` ${alternative(child, walk)} `;
  }
  return text + generated(element, "::after");
}

/**
 * The text of a `::before` or `::after`, or its alternative text, which follows a slash.
 * @param {Element} element
 * @param {string} pseudo
 */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const value = style.content;
  if (!value.includes('"') || style.display === "none" || style.visibility === "hidden") return "";
  const tokens = [...(value.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [])];
  const slash = tokens.indexOf("/");
  const text = tokens
    .slice(slash + 1)
    .flatMap((token) => (token.startsWith('"') ? token.slice(1, -1) : []))
    .join("")
    .replace(/\\([0-9a-f]{1,2}) ?|\\(.)/g, (_, code, plain) => plain ?? String.fromCharCode(parseInt(code, 16)));
  return slash >= 0 || style.display !== "inline" ? ` ${text} ` : text;
}

/**
 * The words beside a field that has no label, which a person takes for one.
 * @type {(field: Element) => string}
 */
export const nearbyLabel = memo((field) => {
  const fields = "input:not([type=hidden]), select, textarea, button";
  const side = TOGGLE_ROLES.has(ariaRole(field)) ? "nextSibling" : "previousSibling";
  /** @type {Element | null} */
  let holder = field;
  for (let level = 0; holder && level < 3; level++, holder = parentOf(holder)) {
    if (holder.querySelectorAll(fields).length > 1 || holder === document.body) break;
    for (let node = holder[side]; node; node = node[side]) {
      const taken = node instanceof HTMLLabelElement && node.control;
      if (node instanceof Element && (taken || is(node, fields) || node.querySelector(fields))) return "";
      const shown = node instanceof Element && node.checkVisibility() ? excerpt(node, 61) : "";
      const text = node instanceof Text ? collapse(node.data) : shown;
      if (text) return text.length > 60 ? "" : text;
    }
  }
  return "";
});

/**
 * An icon's title, or an unseen copy that holds a tab's width, may repeat the element's text.
 * @param {string} name
 * @param {Element} element
 */
function saidOnce(name, element) {
  const half = name.slice(0, name.length / 2);
  return name === `${half} ${half}` && collapse(drawnText(element, name.length)) === half ? half : name;
}

/** @type {(element: Element) => string} The name that observations show and that targets match. */
export const nameOf = memo((element) => {
  // Icon fonts draw from the private use area, which reads as nothing.
  const name = collapse(accessibleName(element).replace(/[\p{Co}\ufffd]/gu, ""));
  if (!FIELD_ROLES.has(ariaRole(element))) return saidOnce(name, element);
  if (!isEditor(element)) return name || nearbyLabel(element);
  // An editor's own name is often its maker's, such as "Rich Text Area", or tells where its caret is.
  const [label] = labelsOfReplaced(element);
  return collapse(label?.textContent ?? "") || name.replace(/(, )?cursor at \w+ \d+$/i, "") || captionOf(element);
});
