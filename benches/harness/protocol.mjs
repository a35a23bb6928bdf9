// The DevTools protocol itself: starting a bare browser, talking to it, and counting what others say to it.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { WebSocket, WebSocketServer } from "ws";

import { isRoot } from "./processes.mjs";

/** @import { Readable, Writable } from "node:stream" */

const FLAGS = [
  ...["--headless", "--disable-gpu", "--no-first-run", "--window-size=1280,800", "--disable-dev-shm-usage"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions"],
  // Those of Wellworn's flags that bear on speed.
  ...["--allow-pre-commit-input", "--disable-features=PaintHolding,DeferRendererTasksAfterInput,RenderDocument"],
  ...["--disable-field-trial-config", "--disable-back-forward-cache", ...(isRoot ? ["--no-sandbox"] : [])],
];

/**
 * @param {string} browser
 * @param {string} folder
 * @param {string[]} flags
 */
export function launch(browser, folder, ...flags) {
  const args = [...FLAGS, `--user-data-dir=${join(folder, "profile")}`, ...flags];
  const child = spawn(browser, args, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"], detached: true });
  const ended = once(child, "close");
  child.stderr?.resume();
  return {
    child,
    async close() {
      // Debian's launcher is a script that does not `exec`.
      if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
      child.stdio.forEach((stream) => stream?.destroy());
      await ended;
    },
  };
}

/**
 * @param {string} browser
 * @param {string} folder
 * @param {string[]} flags
 */
export async function launchWithPort(browser, folder, ...flags) {
  const { child, close } = launch(browser, folder, "--remote-debugging-port=0", ...flags, "about:blank");
  let address = "";
  for await (const line of createInterface({ input: /** @type {Readable} */ (child.stderr) })) {
    if ((address = /ws:\/\/\S+/.exec(line)?.[0] ?? "")) break;
  }
  child.stderr?.resume();
  return { address, close };
}

/** Emits each event under its method's name. */
export class Connection extends EventEmitter {
  #lastId = 0;
  #write;

  /**
   * @param {(text: string) => void} write
   * @param {() => void} close
   */
  constructor(write, close) {
    super();
    this.#write = write;
    this.close = close;
  }

  /** @param {import("node:child_process").ChildProcess} child */
  static overPipes(child) {
    const [input, output] = /** @type {[Writable, Readable]} */ (child.stdio.slice(3));
    const connection = new Connection(
      (text) => input.write(`${text}\0`),
      () => input.end(),
    );
    let rest = "";
    output.setEncoding("utf8").on("data", (chunk) => {
      const messages = (rest + chunk).split("\0");
      rest = messages.pop() ?? "";
      for (const message of messages) connection.#receive(message);
    });
    return connection;
  }

  /** @param {string} url */
  static async overSocket(url) {
    const socket = new WebSocket(url);
    const connection = new Connection(
      (text) => socket.send(text),
      () => socket.close(),
    );
    await once(
      socket.on("message", (message) => connection.#receive(`${message}`)),
      "open",
    );
    return connection;
  }

  /** @param {string} text */
  #receive(text) {
    const message = JSON.parse(text);
    this.emit(message.method ?? `reply ${message.id}`, message);
  }

  /**
   * @param {string} method
   * @param {object} [params]
   * @param {string} [sessionId]
   * @returns {Promise<any>}
   */
  async send(method, params, sessionId) {
    const id = ++this.#lastId;
    this.#write(JSON.stringify({ id, method, params, sessionId }));
    const [{ result, error }] = await once(this, `reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
}

/** A command is one round trip deeper than the deepest whose reply came before it, so a burst counts once. */
class Tally {
  commands = 0;
  roundTrips = 0;
  /** @type {Map<string, number>} */
  #depths = new Map();

  /** @param {{id: number, sessionId?: string}} command */
  sent({ id, sessionId }) {
    this.commands++;
    this.#depths.set(`${sessionId} ${id}`, this.roundTrips + 1);
  }

  /** @param {{id?: number, sessionId?: string}} message */
  received({ id, sessionId }) {
    this.roundTrips = Math.max(this.roundTrips, this.#depths.get(`${sessionId} ${id}`) ?? 0);
  }
}

/**
 * A browser behind a relay that counts. `cdp` is the address for a driver to attach to.
 * @param {string} browser
 * @param {string} folder
 */
export async function tapped(browser, folder) {
  const { address, close } = await launchWithPort(browser, folder);
  let tally = new Tally();
  const relay = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (driver) => {
    const upstream = new WebSocket(address, { perMessageDeflate: false });
    driver.pause();
    driver.on("close", () => upstream.close()).on("error", () => {});
    upstream.on("open", () => driver.resume()).on("error", () => driver.close());
    driver.on("message", (text) => (tally.sent(JSON.parse(`${text}`)), upstream.send(`${text}`)));
    upstream.on("message", (text) => (tally.received(JSON.parse(`${text}`)), driver.send(`${text}`)));
  });
  await once(relay, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (relay.address());
  return {
    cdp: address.replace(/:\d+/, `:${port}`),
    /** The counts since the last time. */
    take() {
      const { commands, roundTrips } = tally;
      tally = new Tally();
      return { commands, roundTrips };
    },
    async close() {
      relay.clients.forEach((client) => client.terminate());
      relay.close();
      await close();
    },
  };
}
