// What the page shows after a step that it did not show before.

import { openDialogs } from "../aria/visibility.js";
import { bridge } from "../dom/bridge.js";
import { isPageTooLarge } from "../dom/size.js";
import { numberOf } from "../dom/tree.js";
import { brief } from "../locate/brief.js";
import { hasNewBusyRegion, noteBusyRegions } from "./loading.js";
import { notices } from "./notices.js";
import { wall } from "./walls.js";

/** @import {Notice, Settled} from "../types.js" */

/** What the caller has been told of, so that a step reports only what is new. */
let told = new Set();
let toldNext = told;

/** @type {Event | null} The step's latest request to save a link's target, which the page may refuse. */
let saving = null;
/** @type {any} */ (globalThis).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  if (event.downloadRequest !== null) saving = event;
});

/** From here on, what shows is the step's doing. */
export function watchForNews() {
  [told, saving] = [toldNext, null];
  bridge.refused.clear();
  noteBusyRegions();
}

/** @returns {Settled} */
export function takeNews() {
  const signs = { closing: window.closed, downloading: saving?.defaultPrevented === false, busy: hasNewBusyRegion() };
  saving = null;
  if (isPageTooLarge()) return signs;
  const [shown, [dialog]] = [notices(), openDialogs(document)];
  /** @param {Notice} notice */
  const key = ({ node, text }) => `${node} ${text}`;
  const dialogKey = dialog && `${numberOf(dialog)}`;
  toldNext = new Set([...shown.map(key), dialogKey]);
  return {
    ...signs,
    notices: shown.map((notice) => ({ ...notice, fresh: !told.has(key(notice)) })),
    modal: dialog && !told.has(dialogKey) ? brief(dialog) : undefined,
    wall: wall(),
  };
}
