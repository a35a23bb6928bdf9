// playwright-core, as a program would use it.
import { converse, file } from "../processes.mjs";

/** @type {import("../types.js").Contender} */
export const playwrightCore = {
  name: "playwright-core",
  isFastest: true,
  package: "playwright-core",
  async start({ browser, cdp }) {
    const { ask, pid, close } = converse(process.execPath, [file("contenders/playwright-script.mjs"), cdp ?? browser]);
    return { pid, close: () => close(), perform: ask, observe: () => ask("observe") };
  },
};
