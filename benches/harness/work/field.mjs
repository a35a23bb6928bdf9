// Two apps of the field trial, Roundup and Gitea: open an issue, signed in already.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { file } from "../processes.mjs";
import { PASSWORDS } from "./admin.mjs";
import { valueIn } from "./requests.mjs";

/** @import { Action, Work } from "../types.js" */

/** @type {(css: string, text: string, secret?: string) => Action} */
const fill = (css, text, secret) => ({ do: "fill", target: { role: "", name: "", css }, text, secret });
/** @type {(css: string, loads: string) => Action} */
const click = (css, loads) => ({ do: "click", target: { role: "", name: "", css }, loads });

/**
 * @param {string} name
 * @param {string} folder
 */
async function start(name, folder) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  const [installs, data] = [process.env.FIELD_CACHE ?? join(homedir(), ".cache/wellworn-field"), join(folder, name)];
  const args = [file(`../../tests/field/apps/${name}/start`), join(installs, name), data, `${port}`];
  const app = spawn("bash", args, {
    env: { ...process.env, PASSWORD: PASSWORDS.pass },
    stdio: "ignore",
    detached: true,
  });
  while (!existsSync(join(data, "ready"))) {
    assert(app.exitCode === null, `${name} did not start. scripts/field ${name} says why.`);
    await setTimeout(200);
  }
  return { origin: `http://127.0.0.1:${port}`, data, close: () => void (app.pid && process.kill(-app.pid)) };
}

/**
 * @param {string} folder
 * @returns {Promise<Work & {origin: string, close(): void}>}
 */
export async function roundup(folder) {
  const { origin, data, close } = await start("roundup", folder);
  const count =
    "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2], sys.argv[3:]).fetchone())";
  const asked = [
    "-c",
    count,
    join(data, "tracker/db/db"),
    "select count(*) from _issue where _title = ? and _priority = 2",
  ];
  const url = `${origin}/issue?@template=item`;
  let runs = 0;
  return {
    name: "Roundup issue",
    origin,
    close,
    signIn: {
      actions: [
        { do: "open", url: `${origin}/`, loads: true },
        fill("[name=__login_name]", "ada"),
        fill("[name=__login_password]", PASSWORDS.pass, "pass"),
        click("[type=submit][value=Login]", "**"),
        { do: "read", css: "body", awaits: "Hello, ada" },
      ],
      async byHand(client) {
        const token = valueIn(await client.send(`${origin}/`), "@csrf");
        const fields = { __login_name: "ada", __login_password: PASSWORDS.pass, "@action": "Login", "@csrf": token };
        await client.send(`${origin}/`, fields);
      },
    },
    async next() {
      const title = `Fault${1000 + runs++}`;
      /** @type {Action[]} */
      const actions = [
        fill("[name=title]", title),
        { do: "select", target: { role: "", name: "", css: "[name=priority]" }, text: "urgent" },
        click("[name=submit_button]", "**/issue*ok_message*"),
        { do: "read", css: ".ok-message", awaits: "created", isLine: true },
      ];
      return {
        intent: "create an urgent issue",
        url,
        turns: [{ actions }],
        async byHand(client) {
          const token = valueIn(await client.send(url), "@csrf");
          return client.send(`${origin}/issue`, { title, priority: "2", "@action": "new", "@csrf": token });
        },
        confirm: async () => assert.equal(`${execFileSync("python3", [...asked, title])}`.trim(), "1"),
      };
    },
  };
}

/**
 * @param {string} folder
 * @returns {Promise<Work & {origin: string, close(): void}>}
 */
export async function gitea(folder) {
  const { origin, close } = await start("gitea", folder);
  const [url, login] = [`${origin}/ada/garden/issues/new`, `${origin}/user/login`];
  let runs = 0;
  return {
    name: "Gitea issue",
    origin,
    close,
    signIn: {
      actions: [
        { do: "open", url, loads: true },
        fill("#user_name", "ada"),
        fill("#password", PASSWORDS.pass, "pass"),
        click("form button.primary", "**/issues/new"),
      ],
      async byHand(client) {
        const token = valueIn(await client.send(login), "_csrf");
        await client.send(login, { user_name: "ada", password: PASSWORDS.pass, _csrf: token });
      },
    },
    async next() {
      const [title, content] = [`Fault${1000 + runs}`, `Seen${runs++}`];
      /** @type {Action[]} */
      const actions = [
        fill("#issue_title", title),
        fill("textarea[name=content]", content),
        click("#new-issue button.primary", "**"),
        { do: "read", css: "#issue-title-display h1", awaits: title, isLine: true },
      ];
      return {
        intent: "open an issue",
        url,
        turns: [{ actions }],
        async byHand(client) {
          const answer = await client.send(url, { title, content, _csrf: valueIn(await client.send(url), "_csrf") });
          return client.send(new URL(JSON.parse(answer).redirect, url).href);
        },
        async confirm() {
          const latest = /** @type {{title: string, body: string}[]} */ (
            await (await fetch(`${origin}/api/v1/repos/ada/garden/issues?limit=2`)).json()
          );
          assert.deepEqual(
            latest.filter((it) => it.title === title).map((it) => it.body),
            [content],
          );
        },
      };
    },
  };
}
