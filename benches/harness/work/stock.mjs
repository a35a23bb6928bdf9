// Datasette: open a table, filter it by a column, and read the rows.
import assert from "node:assert/strict";

const DEPOTS = ["north", "south", "west"];

/**
 * @param {Awaited<ReturnType<typeof import("./sites.mjs").datasette>>} site
 * @returns {import("../types.js").Work}
 */
export function stock({ origin, sql }) {
  let runs = 0;
  return {
    name: "Datasette query",
    async next() {
      const depot = DEPOTS[runs++ % DEPOTS.length];
      // No answer from an earlier run can pass for this one's.
      sql("UPDATE parts SET stock = stock + 1");
      const first = ".filter-row:first-of-type";
      return {
        intent: "list the parts in a depot",
        url: `${origin}/`,
        turns: [
          {
            actions: [
              { do: "click", target: { role: "link", name: "parts", css: "a[href$=parts]" }, loads: "**/parts" },
            ],
          },
          {
            actions: [
              {
                do: "select",
                target: { role: "combobox", name: "", css: `${first} [name=_filter_column]` },
                text: "depot",
              },
              { do: "fill", target: { role: "textbox", name: "", css: `${first} [name=_filter_value]` }, text: depot },
              { do: "click", target: { role: "button", name: "Apply", css: "[value=Apply]" }, loads: "**/parts?*" },
              { do: "read", css: "table.rows-and-columns", awaits: "Part" },
            ],
          },
        ],
        async byHand(client) {
          const page = await client.send(`${origin}/stock/parts?_sort=id&depot__exact=${depot}`);
          return page.replaceAll(/<[^>]*>/g, " ");
        },
        async confirm(answer) {
          const read = answer.replaceAll(/\\[nt]/g, " ").matchAll(/(Part \d+)\W+([a-z]+)\W+(\d+)/g);
          const held = sql("SELECT name, depot, stock FROM parts WHERE depot = ? ORDER BY id", depot);
          assert.deepEqual(
            [...read].map(([, ...cells]) => cells.join()),
            held.map((row) => Object.values(row).join()),
          );
        },
      };
    },
  };
}
