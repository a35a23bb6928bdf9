// The line to the native host, which Chrome starts and which carries every session's messages.

/** @import {FromHost, Overview, ToHost} from "../types.js" */

const NAME = "dev.wellworn.relay";

/** @type {chrome.runtime.Port | null} */
let port = null;

/** @type {{link: Overview["link"], pid: number}} */
export const host = { link: "missing", pid: 0 };

/**
 * Does nothing while the line is up.
 * @param {(message: FromHost) => void} hear
 * @param {() => void} onLoss
 */
export function connect(hear, onLoss) {
  if (port) return;
  port = chrome.runtime.connectNative(NAME);
  port.onMessage.addListener((/** @type {FromHost} */ message) => {
    if (message.type === "state") [host.link, host.pid] = [message.isServing ? "serving" : "waiting", message.pid];
    hear(message);
  });
  port.onDisconnect.addListener(() => {
    // Chrome logs an error that nobody has read.
    void chrome.runtime.lastError;
    const hadWorked = host.link !== "missing";
    [port, host.link] = [null, "missing"];
    if (!hadWorked) return;
    onLoss();
    connect(hear, onLoss);
  });
}

/**
 * It throws if the message is more than Chrome will carry.
 * @param {ToHost} message
 */
export function tellHost(message) {
  port?.postMessage(message);
}
