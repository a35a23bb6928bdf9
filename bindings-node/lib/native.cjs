// Loads the addon.
"use strict";

const { addonPath, platform } = require("./platform.cjs");

/** @typedef {(event: "step" | "secret" | "model" | "result" | "error", json: string) => void} Deliver */

/**
 * @typedef {object} Call
 * @property {() => void} cancel
 * @property {(json: string) => void} answer
 */

/**
 * @typedef {object} Session
 * @property {(tool: string, params: string, deliver: Deliver) => Call} call
 * @property {(method: string, params: string, deliver: Deliver) => Call} host
 * @property {(deliver: Deliver) => Call} close
 */

/**
 * @typedef {object} Addon
 * @property {new (settings: string, steps: boolean, secrets: boolean, model: boolean) => Session} Session
 * @property {() => string} tools
 * @property {(result: string) => string} modelText
 * @property {() => string} version
 * @property {() => void} closeAll
 * @property {(program: string[], args: string[]) => number} command
 */

/** @returns {Addon} */
function load() {
  try {
    return require(addonPath);
  } catch (cause) {
    const advice = "Install it from its git repository, which builds one with cargo, and allow its prepare script";
    throw new Error(`wellworn has no addon that loads on ${platform}. ${advice}.`, { cause });
  }
}

exports.addon = load();
