// The process that holds playwright-core: a list of actions in on each line, and what they read out.
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const [source] = process.argv.slice(2);
const browser = await (source.startsWith("ws:")
  ? chromium.connectOverCDP(source)
  : chromium.launch({ executablePath: source }));
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });

/** @param {import("../types.js").Action} action */
async function perform(action) {
  if (action.do === "open") await page.goto(action.url, { waitUntil: "domcontentloaded" });
  else if (action.do === "read") return page.locator(action.css, { hasText: action.awaits }).innerText();
  else if (action.do === "fill") await page.locator(action.target.css).fill(action.text);
  else if (action.do === "select") await page.locator(action.target.css).selectOption(action.text);
  else await page.locator(action.target.css).click();
  return "";
}

try {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let read = request === "observe" ? await page.ariaSnapshot({ mode: "ai" }) : "";
    for (const action of request === "observe" ? [] : request) read += await perform(action);
    console.log(JSON.stringify(read));
  }
} finally {
  await browser.close();
}
