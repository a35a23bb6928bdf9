// All the work, with its servers running.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { file } from "../processes.mjs";
import { PASSWORDS, admin, logIn, reset } from "./admin.mjs";
import { booking } from "./booking.mjs";
import { form } from "./form.mjs";
import { datasette, django, files } from "./sites.mjs";
import { stock } from "./stock.mjs";

/**
 * @typedef {object} Page
 * @property {string} name
 * @property {string} url
 * @property {string} shows Words that any look at it has to have.
 * @property {(driver: import("../types.js").Driver) => Promise<unknown>} [prepare]
 */

/** @param {string} folder */
export async function serve(folder) {
  const rust = join(`${execFileSync("rustc", ["--print", "sysroot"])}`.trim(), "share/doc/rust/html");
  const built = file("../../tests/pages/built");
  const sites = await Promise.all([django(), datasette(folder), files({ built, rust })]);
  const [{ origin }, data, plain] = sites;
  plain.pages.set("/first", "<!doctype html><title>First</title><h1>First page</h1>");

  /** @type {Page[]} */
  const pages = [
    { name: "Django login form", url: `${origin}/admin/login/`, shows: "Username" },
    { name: "React booking form", url: `${plain.origin}/built/react.html`, shows: "Breakfast" },
    { name: "Datasette table", url: `${data.origin}/stock/parts`, shows: "Apply" },
    {
      name: "Django user list",
      url: `${origin}/admin/auth/user/`,
      shows: "Add user",
      prepare: (driver) =>
        driver.perform([{ do: "open", url: `${origin}/admin/`, loads: true }, ...logIn(origin), GREETED]),
    },
    { name: "Rust's Vec docs", url: `${plain.origin}/rust/std/vec/struct.Vec.html`, shows: "Struct Vec" },
  ];
  return {
    form: form(plain),
    journeys: [admin({ origin }), stock(data), booking(plain)],
    pages,
    firstPage: `${plain.origin}/first`,
    secrets: Object.fromEntries(Object.entries(PASSWORDS).map(([name, value]) => [name, { value, origins: [origin] }])),
    signOut: () => reset(origin),
    close: () => Promise.all(sites.map((site) => site.close())),
  };
}

/** @type {import("../types.js").Action} */
const GREETED = { do: "read", css: "#content h1", awaits: "Site administration" };
