// An element's HTML and its links.

import { nameOf } from "../aria/name.js";
import { words } from "../aria/role.js";
import { isPassword } from "../aria/state.js";
import { isOnShow } from "../aria/visibility.js";
import { collapse } from "../dom/text.js";
import { is, numberOf, shadowOf, under } from "../dom/tree.js";
import { isFrameElement } from "./shown.js";

/** @import {Operation} from "../types.js" */

const VOID_TAGS = words("area base br col embed hr img input link meta source track wbr");
const RAW_TAGS = words("script style noscript iframe xmp noembed noframes");

/** @param {string} text */
const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/**
 * A form of several pages carries its password along in a hidden field.
 * @param {Element} element
 */
const holdsPassword = (element) => isPassword(element) || is(element, "input[type=hidden][name*=passw i]");

/**
 * Written out by hand: `outerHTML` has passwords and lacks shadow roots, and the page would see a clone made.
 * @param {Node} node
 * @returns {string}
 */
function htmlOf(node) {
  if (node instanceof Text) {
    return RAW_TAGS.has(node.parentElement?.localName ?? "") ? node.data : escapeHtml(node.data);
  }
  if (node instanceof Comment) return `<!--${node.data}-->`;
  if (!(node instanceof Element)) return "";
  // A form's fields shadow its properties by name.
  /** @param {string} name */
  const own = (name) => Reflect.get(Element.prototype, name, node);
  const tag = own("localName");
  const attributes = [...own("attributes")].map(({ name, value }) => {
    const isSecret = tag === "input" && /value$/.test(name) && value && holdsPassword(node);
    return ` ${name}="${isSecret ? "•••" : escapeHtml(value).replaceAll('"', "&quot;")}"`;
  });
  const start = `<${tag}${attributes.join("")}>`;
  if (VOID_TAGS.has(tag)) return start;
  /** @param {Node} parent */
  const inside = (parent) => [...Reflect.get(Node.prototype, "childNodes", parent)].map(htmlOf).join("");
  const root = shadowOf(node);
  const shadow = root instanceof ShadowRoot ? `<template shadowrootmode="${root.mode}">${inside(root)}</template>` : "";
  return `${start}${shadow}${inside(node instanceof HTMLTemplateElement ? node.content : node)}</${tag}>`;
}

/** @type {Operation<"html">} */
export function html(element) {
  return { status: "ready", content: htmlOf(element) };
}

/**
 * The links in or at the element, in order. A frame stands among them with no URL.
 * @type {Operation<"links">}
 */
export function links(element, { hidden }) {
  const selector = "a[href], area[href], iframe, frame";
  const found = [...(is(element, selector) ? [element] : []), ...under(element, selector)];
  const content = found.flatMap((link) => {
    if (!hidden && link.localName !== "area" && !isOnShow(link)) return [];
    if (isFrameElement(link)) return [{ node: numberOf(link), text: "", url: "" }];
    const url = URL.parse(link.getAttribute("href") ?? "", link.baseURI);
    if (!url || url.protocol === "javascript:") return [];
    return [{ node: numberOf(link), text: nameOf(link) || collapse(link.textContent), url: url.href }];
  });
  return { status: "ready", content };
}
