// Runs Playwright scripts on request: a line of JSON in, and a line of JSON out.
import { createRequire } from "node:module";
import { cpus } from "node:os";
import { createInterface } from "node:readline";

import * as scripts from "./scripts.mjs";

if (Number.parseInt(process.versions.node) < 20) {
  console.error(`playwright-core needs Node.js 20 or later, and this is ${process.version}.`);
  process.exit(3);
}

// The repository has one node_modules, and it is not above this file.
const require = createRequire(new URL("../../tests/", import.meta.url));
/** @type {typeof import("../../tests/node_modules/playwright-core")} */
const { chromium } = require("playwright-core");

/** @param {object} reply */
const say = (reply) => console.log(JSON.stringify(reply));

const browser = await chromium.launch({ executablePath: process.argv[2] });
try {
  say({
    browser: browser.version(),
    playwright: require("playwright-core/package.json").version,
    node: process.versions.node,
    cpu: cpus()[0]?.model ?? "an unknown CPU",
  });
  for await (const line of createInterface({ input: process.stdin })) {
    /** @type {{script: keyof typeof scripts, args: any}} */
    const { script, args } = JSON.parse(line);
    const result = await scripts[script](browser, args);
    await Promise.all(browser.contexts().map((context) => context.close()));
    say(result);
  }
} finally {
  await browser.close();
}
