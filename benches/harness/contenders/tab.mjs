// The `Tab` of the headless_chrome crate. Its steps are in drivers/tab.rs.
import { join } from "node:path";

import { converse } from "../processes.mjs";

/** @type {import("../types.js").Contender} */
export const tab = {
  name: "headless_chrome Tab",
  isBaseline: true,
  async start({ binaries, browser, cdp, folder }) {
    const { ask, pid, close } = converse(join(binaries, "bench-tab"), [cdp ?? browser], { TMPDIR: folder });
    return {
      pid,
      close: () => close(),
      perform: (actions) => ask(actions.map((it) => ({ ...it, loads: "loads" in it }))),
    };
  },
};
