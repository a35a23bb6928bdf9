// Follows each new tab until it is known whose it is, and then lets it load the page that `hold.js` blocked.

import { hold, release } from "./hold.js";

const BLOCKED = "net::ERR_BLOCKED_BY_CLIENT";
/** In milliseconds: how long Chrome may take to say what opened a tab, or to begin loading it. */
const NOTICE = 150;
/** A blocked page ends at once, so one that is still loading after this long was not blocked. */
const SLOWEST_BLOCK = 1500;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class NewTab {
  /** @type {Map<number, NewTab>} */
  static #all = new Map();
  /** @type {PromiseWithResolvers<number>} The tab whose page opened it. */
  #source = Promise.withResolvers();
  /** @type {PromiseWithResolvers<void> | null} */
  #loading = null;
  #wasBlocked = false;
  /** @type {string | undefined} The web page that it asked for, unless that was blocked. */
  escaped;

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  /**
   * `take` is given each tab that opens while a session has shown a site, and must have it resume.
   * @param {(tab: NewTab, source: number | undefined) => void} take
   */
  static watch(take) {
    const all = NewTab.#all;
    chrome.tabs.onCreated.addListener(async ({ id = -1 }) => {
      if (!hold(id)) return;
      const tab = new NewTab(id);
      all.set(id, tab);
      const source = await Promise.race([tab.#source.promise, pause(NOTICE).then(() => undefined)]);
      take(tab, source);
    });
    const { onCreatedNavigationTarget, onBeforeNavigate, onErrorOccurred, onCommitted } = chrome.webNavigation;
    onCreatedNavigationTarget.addListener(({ tabId, sourceTabId, url }) => {
      const tab = all.get(tabId);
      if (!tab) return;
      tab.#begin(url);
      tab.#source.resolve(sourceTabId);
    });
    /** @param {{tabId: number, frameId: number}} event */
    const tabOf = ({ tabId, frameId }) => (frameId === 0 ? all.get(tabId) : undefined);
    /**
     * @param {NewTab | undefined} tab
     * @param {string} [error]
     */
    const end = (tab, error) => {
      if (!tab) return;
      if (error === BLOCKED) [tab.#wasBlocked, tab.escaped] = [true, undefined];
      tab.#loading?.resolve();
      tab.#loading = null;
    };
    onBeforeNavigate.addListener((event) => {
      const tab = tabOf(event);
      if (tab) tab.#begin(event.url);
    });
    onErrorOccurred.addListener((event) => end(tabOf(event), event.error));
    onCommitted.addListener((event) => /^https?:/.test(event.url) && end(tabOf(event)));
  }

  /** @param {string} url */
  #begin(url) {
    if (!/^https?:/.test(url)) return;
    this.#loading ??= Promise.withResolvers();
    this.escaped = url;
  }

  /** Settles once it is known whether the page that it asked for was blocked. */
  settled() {
    return this.#loading && Promise.race([this.#loading.promise, pause(SLOWEST_BLOCK)]);
  }

  /** @param {() => Promise<unknown>} reload */
  async resume(reload) {
    await release(this.id);
    await (this.#wasBlocked || this.settled());
    NewTab.#all.delete(this.id);
    if (this.#wasBlocked) await reload().catch(() => {});
  }
}
