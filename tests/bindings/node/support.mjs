import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Session } from "wellworn";

export const site = process.env.SITE;
/** Each wait is for an hour, so a test that ends was cut short. */
export const hour = { timeoutMs: 3_600_000 };

export const received = async (path) => (await fetch(site + path)).json();

export const order = (product) => [
  { tool: "navigate", params: { url: site } },
  { tool: "type", params: { target: { label: "Product" }, text: product } },
  { tool: "click", params: { target: { role: "button" } } },
];

export function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "node-"));
  t.after(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function open(t, options) {
  t.after(() => session.close());
  const session = new Session({ home: folder(t), ...options });
  return session;
}

export function node(t, args, env) {
  env = { ...process.env, NODE_TEST_CONTEXT: undefined, WELLWORN_HOME: folder(t), ...env };
  return spawnSync(process.execPath, args, { env, encoding: "utf8" });
}
