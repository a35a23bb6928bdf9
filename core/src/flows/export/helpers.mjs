// What follows is the same in every exported script.

import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs, parseEnv } from "node:util";
import { chromium } from "playwright-core";

/** @import { Locator, Page, Request, Response } from "playwright-core" */
/** @typedef {Locator | Locator[]} Aim A locator, perhaps with another to try if it finds nothing. */

const PATIENCE = 15_000;
/** @type {Page} */
let page;
/** @type {Set<Request>} */
const pending = new Set();
/** @type {Response[]} Those since the last action began. */
const answers = [];
/** @type {Set<string>} */
const signedIn = new Set();

/** @param {(args: Record<string, string>) => Promise<object>} flow */
async function main(flow) {
  const { values } = parseArgs({ options: { arg: { type: "string", multiple: true }, headed: { type: "boolean" } } });
  const browser = await chromium.launch({ executablePath: process.env.WELLWORN_BROWSER, headless: !values.headed });
  try {
    page = await browser.newPage();
    page.on("request", (request) => pending.add(request));
    page.on("requestfinished", (request) => pending.delete(request));
    page.on("requestfailed", (request) => pending.delete(request));
    page.on("response", (response) => answers.push(response));
    const args = Object.fromEntries((values.arg ?? []).map((pair) => pair.split(/=(.*)/s)));
    console.log(JSON.stringify(await flow(args)));
  } finally {
    await browser.close();
  }
}

/**
 * @param {Record<string, any>} given
 * @param {Record<string, {required?: boolean, default?: string, sameAs?: string}>} rules
 */
function bind(given, rules) {
  for (const name of Object.keys(given)) if (!(name in rules)) throw new Error(`there is no argument ${name}.`);
  /** @type {(name?: string) => any} */
  const of = (name) => name && (given[name] ?? rules[name].default ?? of(rules[name].sameAs));
  for (const name in rules) if (rules[name].required && !(name in given)) throw new Error(`give --arg ${name}=…`);
  return Object.fromEntries(Object.keys(rules).map((name) => [name, of(name)]));
}

/**
 * From the file that WELLWORN_SECRETS names, or else from the variable of that name.
 * @param {string} name
 */
function secret(name) {
  const text = process.env.WELLWORN_SECRETS ? readFileSync(process.env.WELLWORN_SECRETS, "utf8").trim() : "";
  const found = (text.startsWith("{") ? JSON.parse(text) : parseEnv(text))[name] ?? process.env[name];
  if (found === undefined) throw new Error(`the secret ${name} is not in WELLWORN_SECRETS or the environment.`);
  if (!found.totp) return String(found.value ?? found);
  if (/[^A-Z2-7= ]/i.test(found.totp)) throw new Error(`give the secret ${name} as a bare base32 key.`);
  const digits = [...found.totp.toUpperCase().replace(/[= ]/g, "")];
  const bits = digits.map((it) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(it).toString(2).padStart(5, "0"));
  const key = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const period = Math.floor(Date.now() / 30_000).toString(16);
  const hash = createHmac("sha1", key).update(period.padStart(16, "0"), "hex").digest();
  return String((hash.readUInt32BE(hash[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

/** @type {(url: string, account: string, steps: (args: {account: string}) => Promise<void>) => Promise<void>} */
async function signIn(url, account, steps) {
  if (signedIn.has(url)) return;
  signedIn.add(url);
  await open(url);
  await steps({ account });
}

/**
 * The first true value that `look` gives in time. A page that is leaving makes it throw.
 * @template T
 * @param {(waited: number) => Promise<T>} look
 */
async function until(look, patience = PATIENCE) {
  for (const start = Date.now(); Date.now() - start < patience; await page.waitForTimeout(50)) {
    const found = await look(Date.now() - start).catch(() => undefined);
    if (found) return found;
  }
}

/** @param {() => Promise<boolean>} holds */
async function expect(holds) {
  if (!(await until(holds))) throw new Error(`this did not come to hold: ${holds}`);
}

/**
 * The last action must have sent this, and the site must have taken it.
 * @param {string} pattern A method, and a path in which `*` is any text.
 */
async function expectWrite(pattern) {
  const [method, path] = pattern.split(" ");
  const glob = new RegExp(`${path.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}/?$`);
  const sent = () => answers.filter((it) => it.request().method() === method && glob.test(it.url().split("?")[0]));
  if (await until(async () => sent().some((it) => it.status() < 400))) return settle();
  throw new Error(`${pattern} was not accepted: ${sent().map((it) => it.status())}`);
}

/** Waits for the network to be quiet, but not for ever: some pages keep a request open. */
async function settle() {
  let busy = Date.now();
  await until(async () => Date.now() - (pending.size ? (busy = Date.now()) : busy) > 300, 5000);
  pending.clear();
  await page.waitForLoadState();
}

/** @type {<T>(action: () => Promise<T>) => Promise<T>} */
async function act(action) {
  answers.length = 0;
  const result = await action();
  await settle();
  return result;
}

/**
 * The one element that is meant, in the page or in one of its frames.
 * @param {Aim} aim
 */
async function find(aim, { mayBeHidden = false, patience = PATIENCE } = {}) {
  const found = await until(async (waited) => {
    const frames = await page.locator("iframe").all();
    const isLate = waited > 1500;
    for (const locator of [aim].flat().slice(0, isLate ? 2 : 1)) {
      for (const all of [locator, ...frames.map((frame) => frame.contentFrame().locator(locator))]) {
        if (await all.filter({ visible: true }).count()) return all.filter({ visible: true });
        if (mayBeHidden && isLate && (await all.count())) return all;
      }
    }
  }, patience);
  if (!found) throw new Error(`nothing matches ${aim}`);
  // To Playwright, what is parked far outside the page is visible too.
  const areInside = await found.evaluateAll((all) => all.map((it) => it.getBoundingClientRect().right + scrollX > 0));
  return areInside.length > 1 && areInside.filter(Boolean).length === 1 ? found.nth(areInside.indexOf(true)) : found;
}

/** @param {Aim} aim */
const shows = (aim) => find(aim, { patience: 1000 }).then(Boolean, () => false);

/** @param {string} url */
const open = (url) => act(() => page.goto(url));

/** @param {Aim} aim */
const hover = (aim) => act(async () => (await find(aim)).hover());

/** @type {(aim: Aim, options?: Parameters<Locator["click"]>[0] & {expands?: boolean}) => Promise<void>} */
async function click(aim, { expands, ...options } = {}) {
  const control = await find(aim);
  if ((await control.getAttribute("aria-expanded")) !== `${expands}`) await act(() => control.click(options));
}

/** @type {(key: string, aim?: Aim) => Promise<void>} */
const press = (key, aim) => act(async () => (aim ? await find(aim) : page.keyboard).press(key));

/** @type {(aim: Aim, on: unknown) => Promise<void>} */
async function check(aim, on) {
  const box = await find(aim, { mayBeHidden: true });
  if ((await box.isChecked()) === /^(true|yes|on|1)$/i.test(`${on}`)) return;
  await act(async () => ((await box.isVisible()) ? box.click() : box.dispatchEvent("click")));
}

/** @type {(aim: Aim, text: any, options?: {append?: boolean}) => Promise<void>} */
async function fill(aim, text, { append } = {}) {
  const field = await find(aim, { mayBeHidden: true });
  /** @param {string} css */
  const is = (css) => field.evaluate((element, css) => element.matches(css), css);
  if (await is("select")) return choose(field, text);
  if (await is("[type=checkbox], [type=radio]")) return check(field, text);
  // A code editor's own field holds only the text near its cursor.
  const isEditor = await is(":not(input, textarea), :is(.monaco-editor, .CodeMirror, .ace_editor) textarea");
  await act(async () => {
    if (!isEditor && !append) return field.fill(`${text}`);
    await field.focus();
    if (append || (await is("textarea")) || (await field.innerText()).trim().replace("\ufeff", "")) {
      await page.keyboard.press(append ? "ControlOrMeta+End" : "ControlOrMeta+a");
    }
    // Typed lines would be indented anew, and pasted ones are not.
    const isLeft = await field.evaluate((element, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
      return !text.includes("\n") || element.dispatchEvent(paste);
    }, `${text}`);
    if (isLeft) await page.keyboard.insertText(`${text}`);
  });
}

/** @type {(aim: Aim, values: string | string[]) => Promise<void>} */
async function choose(aim, values) {
  const [control, wanted] = [await find(aim), [values].flat().map(String)];
  if (await control.evaluate((element) => element.matches("select"))) {
    const labels = (await control.locator("option").allTextContents()).map(squeezed);
    const options = wanted.map((value) => (labels.includes(value) ? { index: labels.indexOf(value) } : { value }));
    return void (await act(() => control.selectOption(options)));
  }
  for (const name of wanted) {
    await click(control);
    const named = page.getByRole("option", { name, exact: true });
    const option = await (await find([named, control.getByText(name, { exact: true })])).first().elementHandle();
    await act(async () => option?.click());
    // A list that takes several stays open until it loses the focus, or else until Escape.
    const isOpen = async () => option?.isVisible().catch(() => false);
    if (await isOpen())
      await act(() =>
        page
          .locator(":focus")
          .blur({ timeout: 1000 })
          .catch(() => {}),
      );
    if (await isOpen()) await act(() => page.locator("body").dispatchEvent("click"));
    if (await isOpen()) await press("Escape");
  }
}

/** @type {(aim: Aim, paths: string | string[]) => Promise<void>} */
async function upload(aim, paths) {
  const control = await find(aim, { mayBeHidden: true });
  if (await control.evaluate((element) => element.matches("[type=file]")))
    return act(() => control.setInputFiles(paths));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), control.click({ force: true })]);
  await act(() => chooser.setFiles(paths));
}

/** @type {(from: Aim | string, options?: {name?: string}) => Promise<{path: string}>} */
async function download(from, { name } = {}) {
  const start = typeof from === "string" ? page.goto(from).catch(() => {}) : click(from);
  const [file] = await Promise.all([page.waitForEvent("download"), start]);
  const path = `downloads/${basename(name ?? file.suggestedFilename())}`;
  await file.saveAs(path);
  return { path };
}

/** @type {(aim?: Aim, options?: {fields?: Record<string, string>, allPages?: boolean}) => Promise<{rows: object[]}>} */
async function extract(aim = page.getByRole("table"), { fields, allPages } = {}) {
  const rows = await [aim].flat()[0].evaluateAll((matches, fields) => {
    /** @param {any} element */
    const words = (element) => element?.innerText.replace(/\s+/g, " ").trim() ?? null;
    const tables = matches.filter((it) => it instanceof HTMLTableElement).sort((a, b) => b.rows.length - a.rows.length);
    const [head, ...rest] = tables[0]?.rows ?? [];
    // One cell across the table is a heading or a pager.
    const body = rest.filter((row) => !row.closest("tfoot") && row.cells[0]?.colSpan < Math.max(2, head.cells.length));
    if (head && !fields) {
      /** @param {HTMLTableRowElement} row */
      const cells = (row) => [...row.cells].map((cell, i) => [words(head.cells[i]) || `column ${i + 1}`, words(cell)]);
      return body.map((row) => Object.fromEntries(cells(row)));
    }
    return (head ? body : matches).map((row) => {
      const read = Object.entries(fields ?? { text: "", href: "@href" }).map(([name, selector]) => {
        const [, css, attribute] = /^(.*?)(?:@([\w-]+))?$/.exec(selector) ?? [];
        const element = css ? row.querySelector(css) : row;
        const own = ["href", "src"].includes(attribute) && element && Reflect.get(element, attribute);
        return [name, attribute ? own || (element?.getAttribute(attribute) ?? null) : words(element)];
      });
      return Object.fromEntries(read);
    });
  }, fields);
  const next = page
    .locator("a[rel=next]")
    .or(page.locator("a[href], button:enabled").filter({ hasText: /^\W*next( page)?\W*$/i }));
  if (!allPages || !(await next.count())) return { rows };
  await click(next.first());
  return { rows: [...rows, ...(await extract(aim, { fields, allPages })).rows] };
}

/** @type {(from?: Aim | string, options?: {match?: string}) => Promise<{text: string | undefined}>} */
async function textOf(from = page.locator("body"), { match } = {}) {
  const text = typeof from === "string" ? from : await (await find(from)).innerText();
  const found = match ? new RegExp(match).exec(text) : [text];
  if (!found) throw new Error(`nothing matches /${match}/`);
  return { text: found[1] ?? found[0] };
}

/** @param {Locator} locator */
const textsOf = async (locator) => (await locator.allInnerTexts()).map(squeezed);

/** @param {unknown} text */
const squeezed = (text) => `${text}`.replace(/\s+/g, " ").trim();

/** @param {unknown} text */
const cssEscape = (text) =>
  `${text}`.replace(/^\d|[^\w\u0080-\uffff-]/g, (mark) => `\\${mark.charCodeAt(0).toString(16)} `);

/** @type {(items: any) => any[]} */
const list = (items) => (typeof items === "string" ? JSON.parse(items) : items);

/** @param {any} output */
const valueOf = (output) => output.rows ?? output.text ?? output;
