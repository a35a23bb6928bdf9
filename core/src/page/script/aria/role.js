// ARIA roles, explicit and implicit, and which of them can be acted on.

import { hasEditContext, isRich } from "../dom/editable.js";
import { memo } from "../dom/memo.js";
import { closest, cursorOf, is, parentOf } from "../dom/tree.js";

/** @param {string} list */
export const words = (list) => new Set(list.split(/\s+/));

export const TEXT_ROLES = words("textbox searchbox spinbutton combobox");
export const TOGGLE_ROLES = words("checkbox radio switch menuitemcheckbox menuitemradio");
export const FIELD_ROLES = new Set([...TEXT_ROLES, ...TOGGLE_ROLES, "listbox", "slider"]);
export const CONTROL_ROLES = new Set([...FIELD_ROLES, ...words("button link tab menuitem option treeitem clickable")]);
export const LANDMARK_ROLES = words("banner complementary contentinfo main navigation region search form");
export const DIALOG_ROLES = words("dialog alertdialog");

const KNOWN_ROLES = new Set([
  ...[...CONTROL_ROLES].filter((role) => role !== "clickable"),
  ...LANDMARK_ROLES,
  ...DIALOG_ROLES,
  ...words(`alert application article blockquote caption cell code columnheader definition deletion document emphasis
    feed figure generic grid gridcell group heading img insertion list listitem log mark marquee math menu menubar
    meter none note paragraph progressbar radiogroup row rowgroup rowheader scrollbar separator status strong
    subscript superscript table tablist tabpanel term time timer toolbar tooltip tree treegrid`),
]);
const SYNONYMS = new Map([
  ["presentation", "none"],
  ["image", "img"],
  ["directory", "list"],
]);

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(
  `article:article aside:complementary blockquote:blockquote button:button caption:caption code:code datalist:listbox
  dd:definition del:deletion details:group dfn:term dialog:dialog dt:term em:emphasis fieldset:group figure:figure
  form:form frame:iframe h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator iframe:iframe
  ins:insertion li:listitem main:main mark:mark math:math menu:list meter:meter nav:navigation ol:list optgroup:group
  option:option output:status p:paragraph progress:progressbar search:search strong:strong sub:subscript
  summary:button sup:superscript table:table tbody:rowgroup td:cell textarea:textbox tfoot:rowgroup thead:rowgroup
  time:time tr:row ul:list`
    .split(/\s+/)
    .map((pair) => /** @type {[string, string]} */ (pair.split(":"))),
);

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "none",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

/** @param {Element} element */
const isLabelled = (element) => ["aria-label", "aria-labelledby", "title"].some((name) => element.hasAttribute(name));

/** @param {Element} element */
function implicitRole(element) {
  if (element instanceof HTMLInputElement) return element.list ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if ((element.hasAttribute("contenteditable") && isRich(element)) || hasEditContext(element)) return "textbox";
  const inSection = () => closest(parentOf(element), (outer) => is(outer, "article, aside, main, nav, section"));
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !isLabelled(element) ? "none" : "img";
    case "svg":
      return isLabelled(element) || element.querySelector(":scope > title") ? "img" : "generic";
    case "header":
      return inSection() ? "generic" : "banner";
    case "footer":
      return inSection() ? "generic" : "contentinfo";
    case "section":
      return isLabelled(element) ? "region" : "generic";
    case "th": {
      const scope = element.getAttribute("scope") ?? (element.parentElement?.querySelector("td") ? "row" : "col");
      return scope.startsWith("row") ? "rowheader" : "columnheader";
    }
    default:
      return TAG_ROLES.get(element.localName) ?? "generic";
  }
}

/** @type {(element: Element) => string} */
export const ariaRole = memo((element) => {
  const listed = element.getAttribute("role")?.toLowerCase().split(/\s+/);
  const explicit = listed?.map((role) => SYNONYMS.get(role) ?? role).find((role) => KNOWN_ROLES.has(role));
  // What can take the focus, or has a label, cannot be merely decorative.
  const overruled = explicit === "none" && is(element, "a[href], button, input, select, textarea, [aria-label]");
  return explicit && !overruled ? explicit : implicitRole(element);
});

/** @type {(element: Element) => string} The ARIA role, or `clickable` for a widget built from plain elements. */
export const roleOf = memo((element) => {
  const role = ariaRole(element);
  const plain = (role === "generic" || role === "none") && !/^(html|body|label)$/.test(element.localName);
  return plain && looksClickable(element) ? "clickable" : role;
});

/** @param {Element} element */
export function looksClickable(element) {
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  // The cursor is inherited, so only the element that sets it counts.
  return cursorOf(element) === "pointer" && cursorOf(parentOf(element) ?? element) !== "pointer";
}

/** @param {Element} element */
export function isControl(element) {
  return CONTROL_ROLES.has(roleOf(element));
}

/** @type {Record<string, string>} The tags that `implicitRole` has a rule for, by the roles that it may give them. */
const RULED_TAGS = {
  link: "a, area",
  button: "input",
  img: "img, svg",
  banner: "header",
  contentinfo: "footer",
  region: "section",
  rowheader: "th",
  columnheader: "th",
  ...Object.fromEntries([...FIELD_ROLES].map((role) => [role, "input, select, [contenteditable]"])),
};

/**
 * Selects the elements that can have this ARIA role, so that a search need not ask every element.
 * @param {string} role
 */
export function roleSelector(role) {
  if (role === "generic" || role === "none") return "*";
  const tags = [...TAG_ROLES].flatMap(([tag, its]) => (its === role ? tag : []));
  return [...tags, ...(Object.hasOwn(RULED_TAGS, role) ? [RULED_TAGS[role]] : []), "[role]"].join();
}
