// One tab that a session has, and the debugger's hold on it.

import { save, saved } from "./saved.js";

/** @import {Client} from "./client.js" */
/** @import {Params} from "../types.js" */

const PROTOCOL = "1.3";
const ANSWERS = /^Fetch\.(continue|fail|fulfill)/;

export class Tab {
  /** @type {Map<number, Tab>} */
  static all = new Map();
  /** @type {Set<string>} The sessions of its frames and workers. */
  children = new Set();
  /** @type {Map<string, string | undefined>} The requests that await the session's ruling, each with its own session. */
  #paused = new Map();
  /** @type {(() => Promise<void>) | undefined} Lets a popup load. */
  resume;
  targetId = "";

  /**
   * @param {Client} client
   * @param {number} id
   * @param {boolean} isLent It is the person's, and is given back and never closed.
   */
  constructor(client, id, isLent) {
    this.client = client;
    this.id = id;
    this.isLent = isLent;
  }

  async attach() {
    await chrome.debugger.attach({ tabId: this.id }, PROTOCOL);
    Tab.all.set(this.id, this);
    saved.tabs[this.id] = this.isLent;
    save();
    const { targetInfo } = await this.send("Target.getTargetInfo");
    this.targetId = targetInfo.targetId;
    return /** @type {Params} */ (targetInfo);
  }

  /**
   * @param {string} method
   * @param {Params} [params]
   * @param {string} [sessionId]
   * @returns {Promise<Params>}
   */
  async send(method, params, sessionId) {
    if (ANSWERS.test(method)) this.#paused.delete(params?.requestId);
    return (await chrome.debugger.sendCommand({ tabId: this.id, sessionId }, method, params)) ?? {};
  }

  /**
   * @param {string} method
   * @param {Params} params
   * @param {string | undefined} sessionId
   */
  note(method, params, sessionId) {
    if (method === "Fetch.requestPaused") this.#paused.set(params.requestId, sessionId);
    else if (method === "Target.attachedToTarget") this.children.add(params.sessionId);
    else if (method === "Target.detachedFromTarget") this.children.delete(params.sessionId);
  }

  /**
   * The session hears no more of it.
   * @param {string} [why] For the session, unless the tab has only closed.
   */
  forget(why) {
    if (!Tab.all.delete(this.id)) return;
    this.children.forEach((sessionId) => this.client.emit("Target.detachedFromTarget", { sessionId, withdrawn: why }));
    this.client.emit("Target.detachedFromTarget", { sessionId: `${this.id}`, targetId: this.targetId, withdrawn: why });
    delete saved.tabs[this.id];
    save();
  }

  /**
   * Leaves it open, as the person's own.
   * @param {string} [why]
   */
  async giveBack(why) {
    this.forget(why);
    // Chrome lets a request go when its debugger leaves, though nobody has ruled on it.
    const abort = (/** @type {[string, string | undefined]} */ [requestId, sessionId]) =>
      this.send("Fetch.failRequest", { requestId, errorReason: "Aborted" }, sessionId);
    await Promise.allSettled([...this.#paused].map(abort));
    await abandon(this.id, true);
  }

  async close() {
    await (this.isLent ? this.giveBack() : abandon(this.id, false));
  }
}

/**
 * Gives a tab back, or closes it. It may be one that an earlier service worker had.
 * @param {number} tabId
 * @param {boolean} isKept
 */
export async function abandon(tabId, isKept) {
  if (isKept) return void (await Promise.allSettled([chrome.debugger.detach({ tabId }), chrome.tabs.ungroup(tabId)]));
  try {
    // Unlike `tabs.remove`, this does not let the page ask to stay.
    /** @type {Params | undefined} */
    const found = await chrome.debugger.sendCommand({ tabId }, "Target.getTargetInfo");
    await chrome.debugger.sendCommand({ tabId }, "Target.closeTarget", { targetId: found?.targetInfo.targetId });
  } catch {
    await chrome.tabs.remove(tabId).catch(() => {});
  }
}
