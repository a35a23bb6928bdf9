// The ARIA tree, as a flat list of lines with depths.

import { shownRole } from "../aria/clickables.js";
import { nameOf } from "../aria/name.js";
import { CONTROL_ROLES, words } from "../aria/role.js";
import { shownValue, takesText } from "../aria/state.js";
import { isLaidOut, isOnShow } from "../aria/visibility.js";
import { collapse } from "../dom/text.js";
import { numberOf, shadowOf, styleOf } from "../dom/tree.js";
import { brief } from "../locate/brief.js";
import { isFrameElement, isInline, shownChildren } from "./shown.js";

/** @import {Brief, Operation, OutlineLine} from "../types.js" */

/** Roles that add nothing to the text inside them. */
const UNLISTED = words(`generic none paragraph rowgroup code emphasis strong mark time subscript superscript
  insertion`);
/** Their name is all their content, which is listed below them instead. */
const HOLDERS = words("row cell gridcell columnheader rowheader tooltip");
const LONGEST_SHOWN = 80;

/** @param {Element} element */
const hasOwnName = (element) => element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");

/**
 * Names and values go whole, since the host must find secrets in them before it cuts them.
 * @param {Element} element
 * @param {string} role
 * @returns {Brief}
 */
function outlineEntry(element, role) {
  const name = HOLDERS.has(role) && !hasOwnName(element) ? "" : nameOf(element);
  if (!CONTROL_ROLES.has(role) && role !== "heading") {
    const states = ["selected", "expanded"].filter((state) => element.getAttribute(`aria-${state}`) === "true");
    const value = /^(progressbar|meter)$/.test(role) ? shownValue(element) || element.getAttribute("value") : null;
    return { node: numberOf(element), role, name, states, value: value ?? undefined };
  }
  const line = brief(element);
  return {
    ...line,
    name: name || (element.textContent.trim() ? "" : line.name),
    value: line.value && collapse(shownValue(element)),
  };
}

/** @type {Operation<"outline">} */
export function outline(root) {
  /** @type {OutlineLine[]} */
  const lines = [];
  let pending = "";
  /** @param {number} depth */
  const flush = (depth) => {
    const text = collapse(pending);
    if (text) lines.push({ depth, text });
    pending = "";
  };

  /**
   * @param {Element} element
   * @param {number} depth
   * @param {boolean} muted Its text has been shown as a name.
   */
  const descend = (element, depth, muted) => {
    for (const child of shownChildren(element)) {
      if (child instanceof Element) visit(child, depth, muted);
      else if (!muted) pending += child.data;
    }
  };

  /**
   * @param {Element} element
   * @param {number} depth
   * @param {boolean} muted
   */
  const visit = (element, depth, muted) => {
    if (element !== root && element.getAttribute("aria-hidden") === "true") return;
    const role = isFrameElement(element) ? "iframe" : shownRole(element);
    const isNamed = hasOwnName(element) || (element === root && element.hasAttribute("title"));
    const isListed = muted ? CONTROL_ROLES.has(role) || role === "iframe" : !UNLISTED.has(role) || isNamed;
    if (!isListed || styleOf(element).visibility !== "visible") {
      const breaks = !isInline(element) || element.localName === "br";
      const field = element instanceof HTMLLabelElement && element !== root ? element.control : null;
      if (breaks) flush(depth);
      descend(element, depth, muted || (!!field && isOnShow(field) && !hasOwnName(field)));
      if (breaks) flush(depth);
      return;
    }
    flush(depth);
    const entry = outlineEntry(element, role);
    const at = lines.push({ depth, element: entry });
    if (takesText(element) && (entry.value ?? "").length <= LONGEST_SHOWN) return;
    const isNamedByText = role === "heading" || (CONTROL_ROLES.has(role) && role !== "listbox" && !takesText(element));
    const isSaid = isNamedByText && !!entry.name && entry.name.length <= LONGEST_SHOWN && role !== "combobox";
    if (element.firstChild || shadowOf(element)) descend(element, depth + 1, isSaid);
    flush(depth + 1);
    const only = lines.length === at + 1 ? lines[at].text : undefined;
    if (only && only.length <= LONGEST_SHOWN && (!entry.name || entry.name === only)) {
      entry.name = only;
      lines.pop();
    }
  };

  if (isLaidOut(root) || isOnShow(root) || root instanceof HTMLOptionElement) visit(root, 0, false);
  flush(0);
  return { status: "ready", content: lines };
}
