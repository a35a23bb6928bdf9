// A single-page app in React and MUI: fill a booking, review it in a dialog, confirm, and read the status.
import assert from "node:assert/strict";

/** @import { Action, Work } from "../types.js" */

/** @type {(name: string, css: string, text: string) => Action} */
const fill = (name, css, text) => ({ do: "fill", target: { role: "textbox", name, css }, text });
/** @type {(role: string, name: string, css: string) => Action & {do: "click"}} */
const click = (role, name, css) => ({ do: "click", target: { role, name, css } });

/**
 * @param {Awaited<ReturnType<typeof import("./sites.mjs").files>>} site
 * @returns {Work}
 */
export function booking({ origin, posts }) {
  let runs = 0;
  return {
    name: "React booking",
    async next() {
      const [name, note] = [`Guest${1000 + runs}`, `Floor${runs++}`];
      const noteField = "[role=dialog] input";
      posts.length = 0;
      return {
        intent: "book a room with breakfast",
        url: `${origin}/built/react.html`,
        turns: [
          {
            actions: [
              fill("Name", "#result + * input", name),
              click("checkbox", "Breakfast", ".MuiCheckbox-root input"),
              click("switch", "Newsletter", ".MuiSwitch-input"),
              { ...click("button", "Review", ".MuiButton-contained"), shows: noteField },
            ],
          },
          {
            actions: [
              fill("Note", noteField, note),
              click("button", "Confirm", "[role=dialog] button:last-child"),
              { do: "read", css: "#result", awaits: "booked", isLine: true },
            ],
          },
        ],
        async confirm(answer) {
          const blank = { card: "", room: "", city: null, arrival: null };
          const sent = posts.map((body) => JSON.parse(body));
          assert.deepEqual(sent, [{ ...blank, name, note, breakfast: true, newsletter: true }]);
          assert.match(answer, /booked/);
        },
      };
    },
  };
}
