// Chrome DevTools' MCP server. It takes only ids from a snapshot, so it looks at each page even when the steps are known.
import { file, isRoot, mcp } from "../processes.mjs";
import { Transcript } from "../transcript.mjs";

/** @import { Action, Contender } from "../types.js" */

const QUIET = { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" };

/** @type {Contender} */
export const devtoolsMcp = {
  name: "DevTools MCP",
  isForModels: true,
  package: "chrome-devtools-mcp",
  async start({ browser, cdp, folder }) {
    const launch = ["--headless", "--isolated", `--executablePath=${browser}`, "--viewport=1280x800"];
    const args = [
      file("node_modules/.bin/chrome-devtools-mcp"),
      ...["--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing"],
      ...["Emulation", "Performance", "Network", "Memory"].map((kind) => `--category${kind}=false`),
      ...(cdp ? [`--wsEndpoint=${cdp}`] : [...launch, ...(isRoot ? ["--chromeArg=--no-sandbox"] : [])]),
    ];
    const server = await mcp({ command: process.execPath, args, cwd: folder, env: QUIET }, new Transcript(/uid=(\w+)/));
    const { call, transcript } = server;

    /** @param {Action[]} actions */
    async function perform(actions) {
      let [answer, isSeen] = ["", false];
      for (let i = 0; i < actions.length; i++) {
        const action = actions[i];
        if ("target" in action && !isSeen) isSeen = Boolean(await call("take_snapshot"));
        if (action.do === "open") {
          await call("navigate_page", { url: action.url });
          isSeen = false;
        } else if (action.do === "read") {
          const lines = action.isLine
            ? `.split("\\n").find((it) => it.includes(${JSON.stringify(action.awaits)}))`
            : "";
          answer = await call("evaluate_script", { function: `() => document.body.innerText${lines}` });
        } else if (action.do === "click") {
          const includeSnapshot = Boolean((action.loads || action.shows) && "target" in (actions[i + 1] ?? {}));
          await call("click", { uid: transcript.refOf(action.target), ...(includeSnapshot && { includeSnapshot }) });
        } else {
          const elements = [];
          for (let next; (next = actions[i]) && "text" in next; i++) {
            elements.push({ uid: transcript.refOf(next.target), value: next.text });
          }
          i--;
          await call("fill_form", { elements });
        }
      }
      return answer;
    }

    return {
      ...server,
      perform,
      observe: () => call("take_snapshot"),
      explore: ({ url, turns }) => perform([{ do: "open", url, loads: true }, ...turns.flatMap((it) => it.actions)]),
    };
  },
};
