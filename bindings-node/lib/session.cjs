// Turns the events of a call, which runs on a native thread, into a promise.
"use strict";

const methods = require("./methods.cjs");
const { addon } = require("./native.cjs");
const { typesOf, validated } = require("./rows.cjs");
const { WellwornError, checked, encode } = require("./wire.cjs");

/** @import { CallOptions, SessionOptions } from "./index.cjs" */
/** @import { Call, Deliver } from "./native.cjs" */

class Session {
  #native;
  #onStep;
  #secretSource;
  #model;

  /** @param {SessionOptions} options */
  constructor({ onStep, secretSource, model, ...settings } = {}) {
    this.#native = checked(() => new addon.Session(encode(settings), !!onStep, !!secretSource, !!model));
    this.#onStep = onStep;
    this.#secretSource = secretSource;
    this.#model = model;
  }

  /**
   * @param {string} tool
   * @param {unknown} [params]
   * @param {CallOptions} [options]
   */
  call(tool, params, options) {
    return this.#wait((deliver) => this.#native.call(String(tool), encode(params), deliver), options?.signal);
  }

  /**
   * @param {string} method
   * @param {unknown} [params]
   * @param {CallOptions} [options]
   */
  callHost(method, params, options) {
    return this.#wait((deliver) => this.#native.host(String(method), encode(params), deliver), options?.signal);
  }

  async close() {
    await this.#wait((deliver) => this.#native.close(deliver));
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  /**
   * @param {(deliver: Deliver) => Call} start
   * @param {AbortSignal} [signal]
   */
  async #wait(start, signal) {
    if (signal?.aborted) throw new WellwornError({ code: "CANCELLED", error: "cancelled. Nothing was sent." }, signal);
    /** @type {Call | undefined} */
    let call;
    const cancel = () => call?.cancel();
    /** @type {unknown[]} What a callback threw, which stops the call. */
    const thrown = [];
    signal?.addEventListener("abort", cancel);
    /** @type {[string, string]} */
    const [event, json] = await new Promise((resolve) => {
      call = start(async (event, json) => {
        if (event === "result" || event === "error") return resolve([event, json]);
        try {
          call?.answer(encode(await this.#respond(event, JSON.parse(json))));
        } catch (error) {
          thrown.push(error);
          cancel();
        }
      });
    }).finally(() => signal?.removeEventListener("abort", cancel));
    if (thrown.length) throw thrown[0];
    if (event === "error") throw new WellwornError(JSON.parse(json), signal);
    return JSON.parse(json);
  }

  /**
   * @param {"step" | "secret" | "model"} event
   * @param {any} value
   */
  async #respond(event, value) {
    if (event === "secret") return this.#secretSource?.(value);
    if (event === "model") return this.#model?.(value);
    await this.#onStep?.(value);
    return null;
  }
}

/**
 * @param {string} name
 * @param {(this: Session, ...args: any[]) => Promise<unknown>} method
 */
function define(name, method) {
  const value = Object.defineProperty(method, "name", { value: name });
  Object.defineProperty(Session.prototype, name, { value, writable: true, configurable: true });
}

for (const [name, tool] of Object.entries(methods.tools)) {
  define(name, function (params, options) {
    return this.call(tool, params, options);
  });
}

define("extract", async function (params, options) {
  if (params?.schema === undefined) return this.call("extract", params, options);
  const { schema, ...rest } = params;
  const result = await this.call("extract", { types: typesOf(schema), ...rest }, options);
  return { ...result, rows: await validated(result.rows, schema) };
});

for (const [name, [method, ...keys]] of Object.entries(methods.host)) {
  define(name, function (...args) {
    const { signal, ...optional } = args[keys.length] ?? {};
    const required = Object.fromEntries(keys.map((key, i) => [key, args[i]]));
    return this.callHost(method, { ...optional, ...required }, { signal });
  });
}

module.exports = { Session };
