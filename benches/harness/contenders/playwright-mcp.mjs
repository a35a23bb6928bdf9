// Playwright's MCP server, with the snapshot and the code that it would add to each result turned off.
import { file, isRoot, mcp } from "../processes.mjs";
import { Transcript, sought } from "../transcript.mjs";

/** @import { Action, Contender, Target } from "../types.js" */

/** @param {Target} target */
const byName = ({ role, name, isFirst }) => `role=${role}[name="${name}"]${isFirst ? " >> nth=0" : ""}`;

/** @param {string} text */
const quoted = (text) => `'${text.replace(/['\\]/g, "\\$&")}'`;

/** As short as a model could write it, with selectors that it knows. @param {Action} action */
function asCode(action) {
  if (action.do === "open") return `await page.goto(${quoted(action.url)})`;
  if (action.do === "read")
    return `return page.locator(${quoted(action.css)}, {hasText: ${quoted(action.awaits)}}).innerText()`;
  if (action.do === "click") return `await page.click(${quoted(action.target.css)})`;
  return `await page.${action.do === "fill" ? "fill" : "selectOption"}(${quoted(action.target.css)}, ${quoted(action.text)})`;
}

/** @type {Contender} */
export const playwrightMcp = {
  name: "Playwright MCP",
  isForModels: true,
  package: "@playwright/mcp",
  async start({ browser, cdp, folder, scripted }) {
    const args = [
      file("node_modules/@playwright/mcp/cli.js"),
      ...["--snapshot-mode=none", "--codegen=none", "--viewport-size=1280x800"],
      ...(cdp ? [`--cdp-endpoint=${cdp}`] : ["--headless", "--isolated", `--executable-path=${browser}`]),
      ...(isRoot ? ["--no-sandbox"] : []),
      // A selector waits for its element, so only a look needs the half second after each action.
      ...(scripted ? ["--timeout-settle=0"] : []),
    ];
    const server = await mcp({ command: process.execPath, args, cwd: folder }, new Transcript(/\[ref=(\w+)\]/));
    const { call, transcript } = server;

    /**
     * Fields that follow one another are filled in one call.
     * @param {Action[]} actions
     * @param {(target: Target) => string} aim
     * @param {(action: Action & {do: "read"}) => Promise<string>} read
     */
    async function perform(actions, aim, read) {
      let answer = "";
      for (let i = 0; i < actions.length; i++) {
        const action = actions[i];
        if (action.do === "open") await call("browser_navigate", { url: action.url });
        else if (action.do === "read") answer = await read(action);
        else if (action.do === "click") await call("browser_click", { target: aim(action.target) });
        else if (action.do === "fill" && !("text" in (actions[i + 1] ?? {}))) {
          await call("browser_type", { target: aim(action.target), text: action.text });
        } else {
          const fields = [];
          for (let next; (next = actions[i]) && "text" in next; i++) {
            const type = next.do === "select" ? "combobox" : "textbox";
            fields.push({ name: next.target.name, type, target: aim(next.target), value: next.text });
          }
          i--;
          await call("browser_fill_form", { fields });
        }
      }
      return answer;
    }

    return {
      ...server,
      observe: () => call("browser_snapshot"),
      perform: (actions) =>
        perform(
          actions,
          ({ css }) => css,
          async ({ css, awaits }) => {
            await call("browser_wait_for", { text: awaits });
            return call("browser_evaluate", { target: css, function: "(element) => element.innerText" });
          },
        ),

      atOnce({ url, turns }) {
        const lines = [`await page.goto(${quoted(url)})`, ...turns.flatMap(({ actions }) => actions).map(asCode)];
        return call("browser_run_code_unsafe", { code: `async (page) => {\n${lines.join("\n")}\n}` });
      },

      async explore({ url, turns }) {
        /** @param {Target} target */
        const aim = (target) => (target.known ? byName(transcript.seen(target)) : transcript.refOf(target));
        let answer = await call("browser_navigate", { url });
        for (const turn of turns) {
          const regex = sought(turn);
          await (regex ? call("browser_find", { regex: `/"(${regex})/i` }) : call("browser_snapshot"));
          answer = await perform(turn.actions, aim, ({ awaits, isLine }) =>
            isLine
              ? call("browser_find", { text: awaits })
              : call("browser_evaluate", { function: "() => document.body.innerText" }),
          );
        }
        return answer;
      },
    };
  },
};
