// What a scripted agent has sent and been shown. It may name only what a result has shown it.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** @import { Action, Target, Turn } from "./types.js" */

/** @param {string} text */
export const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });

/** @param {string} text */
export const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&");

/** @param {Action[]} actions */
export const targetsOf = (actions) => actions.flatMap((action) => ("target" in action ? action.target : []));

/**
 * A pattern for the elements that a turn needs, for the tools that can search a page. None if one has no name.
 * @param {Turn} turn
 */
export function sought({ actions, also = [] }) {
  const names = targetsOf(actions).flatMap(({ name, known }) => (known ? [] : name));
  return names.every(Boolean) ? [...names, ...also].map((name) => escaped(name.replace(/:$/, ""))).join("|") : null;
}

export class Transcript {
  /** @type {{call: string, result: string}[]} */
  exchanges = [];
  #ref;

  /** @param {RegExp} ref Its first group is the ref on a line of a result. */
  constructor(ref) {
    this.#ref = ref;
  }

  /**
   * @param {string} call
   * @param {string} result
   */
  add(call, result) {
    this.exchanges.push({ call, result });
    return result;
  }

  /** What the calls since the last time have cost. Counting is slow, so it is kept out of timed work. */
  take() {
    const exchanges = this.exchanges.splice(0);
    const sum = (/** @type {"call" | "result"} */ part) => exchanges.reduce((all, it) => all + tokens(it[part]), 0);
    const log = exchanges.map(({ call, result }) => `> ${call}\n${result}\n`).join("\n");
    return { calls: exchanges.length, callTokens: sum("call"), resultTokens: sum("result"), log };
  }

  /**
   * The ref that the latest look gave to the target.
   * @param {Target} target
   */
  refOf({ role, name }) {
    const look = this.exchanges.findLast(({ result }) => this.#ref.test(result))?.result ?? "";
    // Style sheets put some names in capitals, and an icon can add a space.
    const named = (/** @type {string} */ text) => (text ? ` " ?${escaped(text)} ?"` : `(?! ")`);
    const lines = look.split("\n").filter((line) => this.#ref.test(line));
    const line = lines.find((it) => new RegExp(`\\b${role}\\b${named(name)}`, "i").test(it));
    if (!line) throw new Error(`${role} "${name}" was not shown:\n${look.slice(0, 3000)}`);
    return this.#ref.exec(line)?.[1] ?? "";
  }

  /**
   * The target itself, provided that some result has shown its name.
   * @param {Target} target
   */
  seen(target) {
    const quoted = new RegExp(`" ?${escaped(target.name)} ?"`, "i");
    if (!this.exchanges.some(({ result }) => quoted.test(result))) throw new Error(`"${target.name}" was never shown`);
    return target;
  }
}
