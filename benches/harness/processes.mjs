// Child processes: those that answer a line with a line, and MCP servers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** @param {string} path From the harness's folder. */
export const file = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Chromium refuses to run as root with its sandbox. */
export const isRoot = process.getuid?.() === 0;

/**
 * @param {string} command
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
export function converse(command, args, env = {}) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, ...env } });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ended = once(child, "exit").catch(() => {});
  const next = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error(`${command} did not answer. Run scripts/bench, which installs and builds it.`);
    return /** @type {string} */ (value);
  };
  child.stdin.on("error", () => {});
  return {
    pid: () => child.pid,
    next,
    /** @param {unknown} request */
    async ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      return JSON.parse(await next());
    },
    /** Closes its input, or else sends it a signal. @param {NodeJS.Signals} [signal] */
    async close(signal) {
      if (signal) child.kill(signal);
      else child.stdin.end();
      await ended;
    },
  };
}

/**
 * @param {import("@modelcontextprotocol/client/stdio").StdioServerParameters} server
 * @param {import("./transcript.mjs").Transcript} transcript
 */
export async function mcp(server, transcript) {
  const transport = new StdioClientTransport({ stderr: "ignore", ...server });
  const client = new Client({ name: "harness", version: "1" }, { versionNegotiation: { mode: "legacy" } });
  await client.connect(transport);
  return {
    transcript,
    pid: () => transport.pid ?? undefined,
    close: () => client.close(),
    /**
     * @param {string} name
     * @param {Record<string, unknown>} args
     */
    async call(name, args = {}) {
      const { content, isError } = await client.callTool({ name, arguments: args });
      const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
      if (isError) throw new Error(`${name}: ${text}`);
      return transcript.add(JSON.stringify({ name, arguments: args }), text);
    },
    async definitions() {
      const { tools } = await client.listTools();
      const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
      return `${client.getInstructions() ?? ""}\n${JSON.stringify(shown)}`;
    },
  };
}

/**
 * Resident memory in megabytes, where the system is Linux.
 * @param {number | undefined} pid
 */
export function memoryOf(pid) {
  if (!pid || process.platform !== "linux") return undefined;
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/**
 * Takes each action by itself, and gives what the last one printed.
 * @param {(action: import("./types.js").Action) => Promise<string>} take
 * @returns {import("./types.js").Driver["perform"]}
 */
export const oneByOne = (take) => async (actions) => {
  let printed = "";
  for (const action of actions) printed = await take(action);
  return printed;
};
