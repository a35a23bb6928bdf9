// One session. To it this is a whole browser, whose only tabs are those of its group.

import { cancelDownload, noteDownloadEvent } from "./downloads.js";
import { forgetHostsOf, holdPopupsOf } from "./hold.js";
import { tellHost } from "./host.js";
import { saved } from "./saved.js";
import { Tab } from "./tab.js";

/** @import {NewTab} from "./popups.js" */
/** @import {Command, Params} from "../types.js" */

/** @type {`${chrome.tabGroups.Color}`[]} */
const COLOURS = ["orange", "cyan", "purple", "green", "pink", "blue"];
/** The session hears of these as the end of the tab. */
const DETACHED = /^(Detached while handling|Debugger is not attached|No tab with given id)/;

const NO_FILES = "the extension may not read files. At chrome://extensions, turn on its Allow access to file URLs.";

export const STOPPED = "a person has stopped Wellworn in Chrome. It stays so until they press Resume at its button.";

/**
 * Chrome passes the protocol's own refusal on as JSON.
 * @param {unknown} error
 * @returns {string}
 */
function causeOf(error) {
  const text = error instanceof Error ? error.message : `${error}`;
  return text.startsWith("{") ? JSON.parse(text).message : text;
}

export class Client {
  /** @type {Map<number, Client>} */
  static all = new Map();
  name = "";
  pid = 0;
  #unfinished = "";
  /** @type {Promise<unknown> | null} What its commands have to wait for. */
  #gate = null;
  /** @type {Promise<number | undefined>} */
  #group = Promise.resolve(undefined);

  /**
   * @param {number} id
   * @param {(client: Client) => Promise<void>} onReady Called when it can be given tabs.
   */
  constructor(id, onReady) {
    this.id = id;
    this.onReady = onReady;
    Client.all.set(id, this);
  }

  get tabs() {
    return [...Tab.all.values()].filter((tab) => tab.client === this);
  }

  /**
   * @param {string} text
   * @param {boolean} isLast
   */
  receive(text, isLast) {
    this.#unfinished += text;
    if (!isLast) return;
    const command = JSON.parse(this.#unfinished);
    this.#unfinished = "";
    if (this.#gate) this.#gate.then(() => this.#answer(command));
    else this.#answer(command);
  }

  /** @param {Command} command */
  async #answer({ id, method, params, sessionId }) {
    try {
      const result = await (sessionId ? this.#inTab(sessionId, method, params) : this.#inBrowser(method, params));
      this.#post({ id, result: result ?? {}, sessionId });
    } catch (error) {
      const cause = causeOf(error);
      const message = cause === "Not allowed" && /File|Drag/.test(method) ? NO_FILES : cause;
      if (!sessionId || !DETACHED.test(message)) this.#post({ id, error: { message }, sessionId });
    }
  }

  /** @param {Params} message */
  #post(message) {
    if (Client.all.get(this.id) === this) tellHost({ client: this.id, message });
  }

  /**
   * @param {string} method
   * @param {Params} params
   */
  emit = (method, params) => this.#post({ method, params });

  /**
   * @param {string} sessionId
   * @param {string} method
   * @param {Params} params
   */
  #inTab(sessionId, method, params) {
    const tab = this.tabs.find(({ id, children }) => `${id}` === sessionId || children.has(sessionId));
    if (!tab) throw new Error("Session with given id not found.");
    if (tab.children.has(sessionId)) return tab.send(method, params, sessionId);
    const { resume } = tab;
    if (!resume || method !== "Runtime.runIfWaitingForDebugger") return tab.send(method, params);
    tab.resume = undefined;
    // Its answer shows that the commands before it have taken effect.
    return tab.send(method).then(resume);
  }

  /**
   * Stands in for the browser's own session, which an extension cannot have.
   * @param {string} method
   * @param {Params} params
   * @returns {Promise<Params | void>}
   */
  async #inBrowser(method, params) {
    if (method === "Relay.open" && !saved.isStopped)
      return void Object.assign(this, { name: params.name, pid: params.pid });
    if (!this.name) throw new Error(STOPPED);
    switch (method) {
      case "Browser.getVersion":
        return { product: navigator.userAgent.match(/Chrome\/\d+/)?.[0] ?? "Chrome" };
      case "Target.setAutoAttach":
        return this.onReady(this);
      case "Target.createTarget":
        return { targetId: (await this.#openTab()).targetId };
      case "Target.closeTarget":
        return this.tabs.find(({ targetId }) => targetId === params.targetId)?.close();
      case "Target.detachFromTarget":
        return this.tabs.find(({ id }) => `${id}` === params.sessionId)?.close();
      case "Browser.setDownloadBehavior":
        return;
      case "Browser.cancelDownload":
        return cancelDownload(params.guid);
      case "Storage.getCookies":
      case "Storage.setCookies":
        return this.tabs[0].send(method, { cookies: params.cookies });
      default:
        throw new Error(`${method} is not available through the extension.`);
    }
  }

  /**
   * Passes on an event of one of its tabs.
   * @param {Tab} tab
   * @param {string} method
   * @param {Params} params
   * @param {string | undefined} sessionId
   */
  hear(tab, method, params, sessionId) {
    tab.note(method, params, sessionId);
    if (method === "Fetch.requestPaused" && params.resourceType === "Document") this.#guard(params.request.url);
    else if (method === "Page.frameNavigated") this.#guard(params.frame.url);
    else if (method.startsWith("Page.download")) noteDownloadEvent(this.emit, method, params);
    this.#post({ method, params, sessionId: sessionId ?? `${tab.id}` });
  }

  /**
   * A site's page is not let in, nor sent any input, until its popups would be held.
   * @param {string} url
   */
  #guard(url) {
    const rule = holdPopupsOf(this, url);
    if (!rule) return;
    const gate = (this.#gate = Promise.all([this.#gate, rule]));
    gate.then(
      () => void (this.#gate === gate && (this.#gate = null)),
      (error) => this.end(`Chrome would not hold this session's popups (${causeOf(error)}).`),
    );
  }

  async #openTab() {
    const url = "about:blank";
    const [window] = await chrome.windows.getAll({ windowTypes: ["normal"] });
    const opened = window
      ? await chrome.tabs.create({ url, active: false })
      : (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
    return this.#adopt(new Tab(this, opened?.id ?? -1, false));
  }

  /** @param {number} id */
  async borrow(id) {
    const frames = await chrome.webNavigation.getAllFrames({ tabId: id });
    frames?.forEach(({ url }) => this.#guard(url));
    await this.#adopt(new Tab(this, id, true));
  }

  /**
   * @param {NewTab} popup
   * @param {Tab} opener
   */
  async adoptPopup(popup, opener) {
    await popup.settled();
    const tab = new Tab(this, popup.id, false);
    tab.resume = () => popup.resume(() => tab.send("Page.reload"));
    await this.#adopt(tab, { openerId: opener.targetId, escaped: popup.escaped });
  }

  /**
   * @param {Tab} tab
   * @param {Params} [more] What the relay knows of it, and the tab itself does not.
   */
  async #adopt(tab, more) {
    const info = await tab.attach();
    if (Client.all.get(this.id) !== this) await tab.close();
    const targetInfo = { ...info, openerId: undefined, browserContextId: "group", ...more };
    this.emit("Target.attachedToTarget", { sessionId: `${tab.id}`, targetInfo });
    this.#group = this.#group.then((group) => this.#join(tab.id, group));
    return tab;
  }

  /**
   * Gives the group's id. A popup's own window cannot have one, and a group goes with its last tab.
   * @param {number} tabIds
   * @param {number | undefined} known
   */
  async #join(tabIds, known) {
    try {
      const { windowId } = await chrome.tabs.get(tabIds);
      const groupId = (await chrome.tabGroups.query({ windowId })).find(({ id }) => id === known)?.id;
      const joined = await chrome.tabs.group(
        groupId ? { tabIds, groupId } : { tabIds, createProperties: { windowId } },
      );
      await chrome.tabGroups.update(joined, { title: `Wellworn ${this.id}`, color: COLOURS[this.id % COLOURS.length] });
      return joined;
    } catch {
      return known;
    }
  }

  /**
   * Closes its tabs, and gives back those that were lent.
   * @param {string} [why] For a session that has not asked for this.
   */
  async end(why) {
    const { tabs } = this;
    const closing = tabs.map((tab) => (tab.isLent ? tab.giveBack(why) : (tab.forget(why), tab.close())));
    if (why) tellHost({ close: this.id });
    Client.all.delete(this.id);
    await Promise.all(closing);
    forgetHostsOf(this);
  }
}
