// Whether the page says that it is still at work.

import { isDrawn, isOnShow } from "../aria/visibility.js";
import { forget } from "../dom/memo.js";
import { excerpt } from "../dom/text.js";
import { everywhere } from "../dom/tree.js";
import { hookStatus } from "./ask_hook.js";
import { changed } from "./pauses.js";

/** @import {AsyncCall, Call} from "../types.js" */

const BUSY = "[aria-busy=true]";
const SPINNERS = `[role=progressbar]:not([aria-valuenow]), progress:not([value]),
  :is([class*=spin i], [class*=skeleton i], [class*=loading i], [class*=loader i])`;

/** @type {WeakSet<Element>} */
let busyBefore = new WeakSet();

/** A region that is busy already is not the step's doing. */
export function noteBusyRegions() {
  busyBefore = new WeakSet(document.querySelectorAll(BUSY));
}

export function hasNewBusyRegion() {
  return [...document.querySelectorAll(BUSY)].some((region) => !busyBefore.has(region) && region.checkVisibility());
}

/** @type {AsyncCall<"busyRegionsDone">} */
export async function busyRegionsDone({ ms }) {
  for (const end = performance.now() + ms; hasNewBusyRegion() && performance.now() < end;) await changed();
  forget();
}

export function isLoading() {
  /** @param {Element} element */
  const spins = (element) =>
    element.matches("[role=progressbar], progress") ||
    element.getAnimations({ subtree: true }).some(({ effect }) => effect?.getTiming().iterations === Infinity);
  const saysSo = !!document.body && /^loading\b.{0,30}$/i.test(excerpt(document.body, 40));
  const shows = (/** @type {Element} */ it) => isOnShow(it) && it.checkVisibility({ opacityProperty: true });
  const spinners = everywhere(SPINNERS).slice(0, 50);
  return saysSo || everywhere(BUSY).some(isDrawn) || spinners.some((element) => shows(element) && spins(element));
}

/**
 * What the page shows of its work, and whether it has set a timer since the step began that has yet to fire.
 * @type {Call<"signsOfWork">}
 */
export function signsOfWork() {
  return { isLoading: isLoading(), hasTimer: hookStatus().byStep > 0 };
}
