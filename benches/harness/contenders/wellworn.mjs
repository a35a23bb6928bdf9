// Wellworn through `wellworn mcp`, with its default settings and tools. It goes by roles and names, where there are any.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { converse, mcp, oneByOne } from "../processes.mjs";
import { Transcript, escaped, sought } from "../transcript.mjs";

/** @import { Action, Contender, Driver, Job, Setting, Target } from "../types.js" */

/** @param {Target} target */
const byName = ({ role, name, css, isFirst }) =>
  role && name ? { role, name, nth: isFirst ? 0 : undefined } : { css };

/**
 * @param {Action[]} actions
 * @param {(target: Target) => unknown} aim
 * @param {boolean} [knowsSite] It reads the same element as the peers do.
 */
function stepsOf(actions, aim, knowsSite) {
  return actions.map((action) => {
    switch (action.do) {
      case "open":
        return { tool: "navigate", params: { url: action.url } };
      case "fill": {
        const text = action.secret ? `\${SECRET:${action.secret}}` : action.text;
        return { tool: "type", params: { target: aim(action.target), text } };
      }
      case "select":
        return { tool: "select_option", params: { target: aim(action.target), value: action.text } };
      case "click":
        return { tool: "click", params: { target: aim(action.target) } };
      case "read":
        if (knowsSite) return { tool: "get_text", params: { target: { css: action.css } } };
        return { tool: "get_text", params: { match: action.isLine ? `.*${escaped(action.awaits)}.*` : undefined } };
    }
  });
}

/** @param {Job} job */
const valuesOf = (job) => job.turns.flatMap(({ actions }) => actions).flatMap((it) => ("text" in it ? it.text : []));

/**
 * What only a host can do, in a process of its own.
 * @param {Setting} setting
 */
export function host({ binaries, browser, folder }) {
  return converse(join(binaries, "bench-host"), [], { WELLWORN_HOME: folder, WELLWORN_BROWSER: browser });
}

/**
 * @param {Setting} setting
 * @returns {Driver}
 */
function inShell({ binaries, browser, folder }) {
  const env = { PATH: process.env.PATH, WELLWORN_HOME: folder, WELLWORN_BROWSER: browser };
  /** @param {string[]} args */
  const run = async (args) => (await promisify(execFile)(join(binaries, "wellworn"), args, { env })).stdout;
  return {
    pid: () => undefined,
    close: async () => void (await run(["close"])),
    observe: () => run(["scout"]),
    perform: oneByOne((action) => {
      if (action.do === "fill") return run(["type", JSON.stringify(byName(action.target)), action.text]);
      if (action.do === "click") return run(["click", JSON.stringify(byName(action.target))]);
      const [{ tool, params }] = stepsOf([action], byName, true);
      return run(["call", tool, JSON.stringify(params)]);
    }),
  };
}

/** @type {Contender} */
export const wellworn = {
  name: "Wellworn",
  isForModels: true,
  hasShell: true,
  async start(setting) {
    if (setting.inShell) return inShell(setting);
    const { binaries, browser, cdp, folder, secrets } = setting;
    writeFileSync(join(folder, "secrets.json"), JSON.stringify(secrets));
    const args = [
      "mcp",
      "--traces",
      "never",
      "--home",
      folder,
      "--secrets",
      join(folder, "secrets.json"),
      ...(cdp ? ["--cdp", cdp] : []),
      ...(setting.extension ? ["--extension"] : []),
    ];
    const server = await mcp(
      { command: join(binaries, "wellworn"), args, env: { WELLWORN_BROWSER: browser } },
      new Transcript(/^(e\d+) /m),
    );
    const { call, transcript } = server;
    let offer = "";
    return {
      ...server,
      perform: (actions) => call("batch", { steps: stepsOf(actions, byName) }),
      observe: () => call("scout"),

      async explore({ intent, url, turns }) {
        /** @param {Target} target */
        const aim = (target) => (target.known ? byName(transcript.seen(target)) : transcript.refOf(target));
        let answer = await call("start_task", { intent, url });
        for (const [i, { actions }] of turns.entries()) {
          const regex = turns[i + 1] && sought(turns[i + 1]);
          const look = regex ? { tool: "find", params: { regex } } : turns[i + 1] ? { tool: "scout" } : [];
          const finish = turns[i + 1] ? undefined : { success: true };
          answer = await call("batch", { steps: [stepsOf(actions, aim), look].flat(), finish });
        }
        return (offer = answer);
      },

      async atOnce({ intent, url, turns }, signIn) {
        if (signIn) await call("batch", { steps: stepsOf(signIn, byName) });
        const steps = stepsOf(
          turns.flatMap(({ actions }) => actions),
          byName,
          true,
        );
        return (offer = await call("start_task", { intent, url, steps, finish: { success: true } }));
      },

      async remember(first) {
        const approver = host(setting);
        const name = await approver.ask({ approveOnlyFlow: null });
        await approver.close();
        const examples = [...offer.matchAll(/(\w+)\?? (?:like|default) "([^"]*)"/g)];
        /** @param {Job} job */
        const paramsFor = (job) => {
          const valueFor = (/** @type {string} */ example) =>
            valuesOf(job)[valuesOf(first).indexOf(example)] ?? example;
          return { name, args: Object.fromEntries(examples.map(([, key, example]) => [key, valueFor(example)])) };
        };
        /** @param {Job} job */
        const replay = (job) => call("run_flow", paramsFor(job));
        return {
          paramsFor,
          replay,
          async recall(job) {
            const started = await call("start_task", { intent: job.intent, url: job.url });
            if (!started.includes(`flow ${name}:`)) throw new Error(`the flow was not offered:\n${started}`);
            return replay(job);
          },
        };
      },
    };
  },
};
