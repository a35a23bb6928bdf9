// agent-browser's native command, a batch a call, with no Node wrapper before it.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { file, oneByOne } from "../processes.mjs";
import { Transcript } from "../transcript.mjs";

/** @import { Action, Contender, Target } from "../types.js" */

const COMMAND = file(`node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
const LOOK = "snapshot -i -c";

/** @param {string} text */
const word = (text) => (/^[\w@#./:-]+$/.test(text) ? text : `'${text}'`);

/**
 * Its guide asks for a wait after each action that changes the page.
 * @param {Action} action
 * @param {(target: Target) => string} aim
 * @param {boolean} knowsSite
 * @returns {string[]}
 */
function commandsOf(action, aim, knowsSite) {
  switch (action.do) {
    case "open":
      return [`open ${action.url}`];
    case "fill":
    case "select":
      return [`${action.do} ${aim(action.target)} ${word(action.text)}`];
    case "click": {
      const shown = knowsSite && action.shows ? [`wait ${word(action.shows)}`] : [];
      return [
        `click ${aim(action.target)}`,
        ...(action.loads ? [`wait --url ${word(action.loads)}`, "wait --load domcontentloaded"] : shown),
      ];
    }
    case "read": {
      const line = `document.body.innerText.match(/.*${action.awaits}.*/)[0]`;
      const coldly = action.isLine ? `eval ${word(line)}` : "get text body";
      return [`wait --text ${word(action.awaits)}`, knowsSite ? `get text ${word(action.css)}` : coldly];
    }
  }
}

/** @type {Contender} */
export const agentBrowser = {
  name: "agent-browser",
  isForModels: true,
  isFastest: true,
  hasShell: true,
  package: "agent-browser",
  async start({ browser, cdp, folder, inShell }) {
    const source = cdp ? { AGENT_BROWSER_CDP: cdp } : { AGENT_BROWSER_EXECUTABLE_PATH: browser };
    const env = { PATH: process.env.PATH, HOME: folder, AGENT_BROWSER_SOCKET_DIR: folder, ...source };
    const transcript = new Transcript(/\bref=(\w+)/);
    /** @param {string[]} args */
    const run = async (args) => {
      const options = { env: { ...env, AGENT_BROWSER_NO_VERSION_CHECK: "1" }, cwd: folder, maxBuffer: 1 << 28 };
      const { stdout } = await promisify(execFile)(COMMAND, args, options);
      return transcript.add(
        ["agent-browser", ...args.map((arg) => (/ /.test(arg) ? `"${arg}"` : arg))].join(" "),
        stdout,
      );
    };
    /** @param {string[]} commands */
    const batch = (commands) => run(["batch", "--bail", ...commands]);
    /** @param {Action[]} actions */
    const perform = (actions) => batch(actions.flatMap((action) => commandsOf(action, ({ css }) => word(css), true)));
    /** @param {Action & {target: Target}} action */
    const wordsOf = (action) => [action.do, action.target.css, ...("text" in action ? [action.text] : [])];
    return {
      transcript,
      pid: () => Number(readFileSync(join(folder, "default.pid"), "utf8")),
      close: async () => void (await run(["close"])),
      definitions: async () => readFileSync(file("node_modules/agent-browser/skill-data/core/SKILL.md"), "utf8"),
      observe: () => run(LOOK.split(" ")),
      perform: inShell
        ? oneByOne((action) =>
            action.do === "fill" || action.do === "click" ? run(wordsOf(action)) : perform([action]),
          )
        : perform,

      async explore({ url, turns }) {
        /** @param {Action} action */
        const commands = (action) => {
          if (!("target" in action && action.target.known)) {
            return commandsOf(action, (target) => `@${transcript.refOf(target)}`, false);
          }
          const { role, name } = transcript.seen(action.target);
          const found = `find role ${role} ${action.do}${"text" in action ? ` ${word(action.text)}` : ""}`;
          return [`${found} --name ${word(name)} --exact`, ...commandsOf(action, () => "", false).slice(1)];
        };
        let answer = await batch([`open ${url}`, LOOK]);
        for (const [i, { actions }] of turns.entries()) {
          answer = await batch([...actions.flatMap(commands), ...(turns[i + 1] ? [LOOK] : [])]);
        }
        return answer;
      },
    };
  },
};
