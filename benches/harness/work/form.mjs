// Fifteen fills and fifteen clicks on one page.
import assert from "node:assert/strict";

/** @import { Action, Work } from "../types.js" */

const FIELDS = Array.from({ length: 15 }, (_, n) => `${n}`.padStart(2, "0"));
export const STEPS = 2 * FIELDS.length;

/**
 * Only a click puts a field's text in the form, so the server can tell if any step was lost or repeated.
 * @param {string} n
 */
const row = (n) => `<p><label>Field ${n} <input id=field${n}></label> <input type=hidden id=kept${n} name=kept${n}>
  <button type=button id=keep${n} onclick="kept${n}.value += field${n}.value">Keep ${n}</button>`;

/**
 * @param {Awaited<ReturnType<typeof import("./sites.mjs").files>>} site
 * @returns {Work}
 */
export function form({ origin, pages, posts }) {
  const rows = FIELDS.map(row).join("");
  pages.set("/form", `<!doctype html><form method=post action=/sent>${rows}<p><button id=send>Send</button></form>`);
  let runs = 0;
  return {
    name: "30-step form",
    async next() {
      const run = runs++;
      const value = (/** @type {string} */ n) => `run${run}value${n}`;
      /** @type {(n: string) => Action[]} */
      const keep = (n) => [
        { do: "fill", target: { role: "textbox", name: `Field ${n}`, css: `#field${n}` }, text: value(n) },
        { do: "click", target: { role: "button", name: `Keep ${n}`, css: `#keep${n}` } },
      ];
      posts.length = 0;
      return {
        intent: "fill in the form",
        url: `${origin}/form`,
        turns: [{ actions: FIELDS.flatMap(keep) }],
        closing: [
          { do: "click", target: { role: "button", name: "Send", css: "#send" }, loads: "**/sent" },
          { do: "read", css: "h1", awaits: "Sent" },
        ],
        confirm: async () => assert.deepEqual(posts, [FIELDS.map((n) => `kept${n}=${value(n)}`).join("&")]),
      };
    },
  };
}
