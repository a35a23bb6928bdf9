// The stock Django admin: log in, add a user, search for it, open it, set its email, save, read the message.
import assert from "node:assert/strict";

import { valueIn } from "./requests.mjs";

/** @import { Action, Target, Work } from "../types.js" */

export const PASSWORDS = { pass: "correct-horse-9", newPass: "battery-staple-7" };
const USERS = 250;

/** @type {(name: string, css: string, text: string) => Action & {do: "fill"}} */
const fill = (name, css, text) => ({ do: "fill", target: { role: "textbox", name, css }, text });
/** @type {(name: string, css: string, secret: keyof typeof PASSWORDS) => Action} */
const fillSecret = (name, css, secret) => ({ ...fill(name, css, PASSWORDS[secret]), secret });
/** @type {(role: string, name: string, css: string, loads: string, more?: Partial<Target>) => Action} */
const click = (role, name, css, loads, more) => ({ do: "click", target: { role, name, css, ...more }, loads });

/** @type {(origin: string) => Action[]} */
export const logIn = (origin) => [
  fill("Username:", "#id_username", "admin"),
  fillSecret("Password:", "#id_password", "pass"),
  // The login page's own address ends in "/admin/" too.
  click("button", "Log in", "[type=submit]", `**:${new URL(origin).port}/admin/`),
];

/** Signs everyone out, and removes the users that runs have added. @param {string} origin */
export const reset = (origin) => fetch(`${origin}/probe/reset`).then((response) => response.text());

/**
 * @param {{origin: string}} site
 * @returns {Work}
 */
export function admin({ origin }) {
  let runs = 0;
  return {
    name: "Django admin journey",
    async next() {
      const [user, email] = [`zeta${1000 + runs}`, `desk${runs++}@example.test`];
      const search = { role: "textbox", name: "Search", css: "#searchbar", known: true };
      await reset(origin);
      return {
        intent: "add a user and set their email",
        url: `${origin}/admin/`,
        turns: [
          { actions: logIn(origin) },
          { actions: [click("link", "Users", ".model-user th a", "**/user/")] },
          { also: ["Search"], actions: [click("link", "Add user", ".object-tools .addlink", "**/add/")] },
          {
            actions: [
              fill("Username:", "#id_username", user),
              fillSecret("Password:", "#id_password1", "newPass"),
              fillSecret("Password confirmation:", "#id_password2", "newPass"),
              click("button", "Save", "[name=_save]", "**/change/"),
              click("link", "Users", ".breadcrumbs a:nth-of-type(3)", "**/user/", { known: true, isFirst: true }),
              { do: "fill", target: search, text: user },
              click("button", "Search", "#changelist-search [type=submit]", "**/user/?q=*", { known: true }),
            ],
          },
          { actions: [click("link", user, ".field-username a", "**/change/**")] },
          {
            actions: [
              fill("Email address:", "#id_email", email),
              click("button", "Save", "[name=_save]", "**/user/?q=*"),
              { do: "read", css: ".messagelist", awaits: "was changed successfully", isLine: true },
            ],
          },
        ],
        async byHand(client) {
          /** @type {(url: string, page: string, fields: Record<string, string>) => Promise<string>} */
          const post = (url, page, fields) =>
            client.send(url, { csrfmiddlewaretoken: valueIn(page, "csrfmiddlewaretoken"), ...fields });
          const [login, users] = [`${origin}/admin/login/?next=/admin/`, `${origin}/admin/auth/user/`];
          await post(login, await client.send(login), { username: "admin", password: PASSWORDS.pass });
          const passwords = { usable_password: "true", password1: PASSWORDS.newPass, password2: PASSWORDS.newPass };
          await post(`${users}add/`, await client.send(`${users}add/`), { username: user, ...passwords });
          const link = /href="([^"]*\/change\/[^"]*)"/.exec(await client.send(`${users}?q=${user}`))?.[1];
          const form = await client.send(`${origin}${link}`);
          const kept = Object.fromEntries(
            ["date_joined_0", "date_joined_1"].map((name) => [name, valueIn(form, name)]),
          );
          return post(`${origin}${link}`, form, { username: user, email, is_active: "on", ...kept });
        },
        async confirm(answer) {
          const held = await (await fetch(`${origin}/probe/user/${user}`)).json();
          assert.deepEqual(held, { count: 1, total: USERS + 1, email, first_name: "", is_staff: false });
          assert.match(answer, new RegExp(`${user}[^]*was changed successfully`));
        },
      };
    },
  };
}
