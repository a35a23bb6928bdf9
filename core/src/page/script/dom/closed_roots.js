// Closed shadow roots that were written in HTML. Only the browser can open them, so the host asks it to.

import { bridge } from "./bridge.js";
import { everywhere, numberOf, shadowOf } from "./tree.js";

/** @import {Call, NodeCall} from "../types.js" */

/** @type {WeakSet<Element>} */
const inspectedHosts = new WeakSet();

/** @param {Element} host One of ours, which nothing is to look into. */
export function ignoreHost(host) {
  inspectedHosts.add(host);
}

/**
 * Elements that take up room with nothing to show for it. Custom ones are the usual hosts.
 * @param {boolean} thorough
 */
export function uninspectedHosts(thorough) {
  /** @param {Element} element */
  const isSuspect = (element) =>
    !inspectedHosts.has(element) && !shadowOf(element) && !element.firstElementChild && !element.textContent?.trim();
  const hosts = thorough
    ? everywhere("*").filter(({ localName }) => /-|^(div|span|section)$/.test(localName))
    : everywhere(":not(:defined)");
  return hosts
    .filter(isSuspect)
    .filter((element) => element.getBoundingClientRect().height > 0)
    .slice(0, 50);
}

/** @type {Call<"suspectHosts">} */
export function suspectHosts({ thorough }) {
  const suspects = uninspectedHosts(thorough);
  for (const element of suspects) inspectedHosts.add(element);
  return suspects.map(numberOf);
}

/** @type {NodeCall<"adoptRoot">} */
export function adoptRoot(root) {
  if (root instanceof ShadowRoot) bridge.closedRoots.set(root.host, root);
}
