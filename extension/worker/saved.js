// What a new service worker has to know of the one before it.

/** @import {Saved} from "../types.js" */

/** @type {Saved} */
export const saved = { tabs: {}, isStopped: false };

export const loaded = chrome.storage.session.get("saved").then((found) => void Object.assign(saved, found.saved));

/**
 * The extension's pages draw themselves again at each save.
 * @param {Partial<Saved>} [changes]
 */
export function save(changes) {
  return chrome.storage.session.set({ saved: Object.assign(saved, changes), at: Date.now() });
}
