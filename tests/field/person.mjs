// Plays a person who does a task's steps while `wellworn record` watches: with a real pointer and real keys, with slips,
// stray clicks and pauses. It finds things by Playwright, and shares no code with Wellworn.
// Arguments: the browser's debugging address, the app's origin, the folder of uploads, and the steps as JSON.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

const [address, origin, uploads, given] = process.argv.slice(2);
const PATIENCE = 20_000;

// The same slips on every run.
let seed = 7;
const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
const pause = (least, most) => sleep(least + random() * (most - least));

async function until(what, look) {
  for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(100)) {
    const found = await look().catch(() => null);
    if (found) return found;
  }
  throw new Error(`the person gave up waiting for ${what}`);
}

const browser = await chromium.connectOverCDP(address);
const [context] = browser.contexts();
const page = await until("the page", async () => context.pages().find((it) => it.url().startsWith(origin)));
const devtools = await context.newCDPSession(page);
await context.grantPermissions(["clipboard-read", "clipboard-write"], { origin });

function locate(target, exact, scope = page) {
  const within = target.within ? locate(target.within, exact, scope) : scope;
  const strict = { exact: exact || !!target.exact };
  let found;
  if (target.role) found = within.getByRole(target.role, { name: target.name, ...strict });
  else if (target.label) found = within.getByLabel(target.label, strict);
  else if (target.placeholder) found = within.getByPlaceholder(target.placeholder, strict);
  else if (target.text) found = within.getByText(target.text, strict);
  else found = within.locator(target.css);
  return target.has ? found.filter({ has: locate(target.has, exact) }) : found;
}

/** A field may be named only by the words in the cell before it. */
const besideWords = ({ role, name }) =>
  page
    .locator(`xpath=//*[self::th or self::td][starts-with(normalize-space(), "${name}")]/following-sibling::td`)
    .getByRole(role);

/** What a person would take the target for: the first that is in sight, and by its whole name if any has that. */
function see(target) {
  const ways = [locate(target, true), locate(target, false)];
  if (target.role && target.name)
    ways.push(besideWords(target), page.locator(`[name=__${target.name.toLowerCase().replace(/\W/g, "_")}_name]`));
  return until(JSON.stringify(target), async () => {
    for (const way of ways) {
      const all = await way.filter({ visible: true }).all();
      const places = await Promise.all(all.slice(0, 40).map((it) => it.boundingBox({ timeout: 500 })));
      const found = all.filter((_, n) => places[n] && places[n].x > -1000)[target.nth ?? 0];
      if (found && (await found.isEnabled({ timeout: 500 }))) return found;
    }
  });
}

/** The middle of one of the bar's buttons, which only the accessibility tree shows. */
function onBar(name) {
  return until(name, async () => {
    const { nodes } = await devtools.send("Accessibility.getFullAXTree");
    const node = nodes.findLast((it) => it.role?.value === "button" && it.name?.value === name);
    const [quad] = (await devtools.send("DOM.getContentQuads", { backendNodeId: node.backendDOMNodeId })).quads;
    return { x: (quad[0] + quad[4]) / 2, y: (quad[1] + quad[5]) / 2 };
  });
}

async function moveTo({ x, y }) {
  await page.mouse.move(x, y, { steps: 3 });
  await pause(60, 250);
}

async function pressAt(point, clickCount = 1) {
  await moveTo(point);
  await page.mouse.click(point.x, point.y, { clickCount, delay: 30 + random() * 50 });
}

/** Waits until it is at rest, and nothing is over it. */
async function reach(element) {
  let [before, tries] = ["", 0];
  return until("a free spot", async () => {
    const spot = await element.evaluate(
      (it) => {
        const shown =
          it.getBoundingClientRect().width > 8 ? it : (it.closest(".monaco-editor, label") ?? it.parentElement);
        const edges = shown.getBoundingClientRect();
        if (edges.top < 0 || edges.top > innerHeight - 90 || edges.right > innerWidth)
          shown.scrollIntoView({ block: "center" });
        const { left, top, width, height } = shown.getBoundingClientRect();
        const [x, y] = [left + Math.min(width / 2, 120), top + Math.min(height / 2, 20)];
        const over = it.ownerDocument.elementFromPoint(x, y);
        const isNear =
          shown.contains(over) || over?.contains(shown) || shown.parentElement.parentElement.contains(over);
        const isFree = isNear && over.closest("[role=listbox]")?.contains(shown) !== false;
        return { x, y, isFree, isUnderBar: over?.localName === "wellworn-bar" };
      },
      null,
      { timeout: 1000 },
    );
    const [isStill] = [before === JSON.stringify(spot), (before = JSON.stringify(spot))];
    if (isStill && spot.isUnderBar) await pressAt(await onBar("Move the bar"));
    else if (isStill && !spot.isFree && ++tries === 8) await clickOnNothing();
    return isStill && spot.isFree && !spot.isUnderBar && spot;
  });
}

const click = async (element, count) => pressAt(await reach(element), count);

/** Somewhere that is no control, no text and no editor, unless a dialog is open. */
async function clickOnNothing() {
  const spot = await page.evaluate(() => {
    if ([...document.querySelectorAll("[role=dialog], dialog")].some((it) => it.checkVisibility())) return null;
    const spots = [0.85, 0.6, 0.4].map((down) => ({ x: innerWidth - 40, y: innerHeight * down }));
    return spots.find(({ x, y }) => {
      const it = document.elementFromPoint(x, y);
      const isLarge = it.clientWidth * it.clientHeight > (innerWidth * innerHeight) / 3;
      return isLarge && /^(auto|default)$/.test(getComputedStyle(it).cursor) && !it.closest("[class*=editor i]");
    });
  });
  if (spot) await pressAt(spot);
}

async function write(text, isCode) {
  await page.keyboard.press("Control+a");
  // A code editor would indent, and close brackets. People paste such text.
  if (isCode && /[\n([]/.test(text)) {
    await page.evaluate((it) => navigator.clipboard.writeText(it), text);
    return page.keyboard.press("Control+v");
  }
  const slip = Math.floor(random() * text.length);
  for (const [n, character] of [...text].entries()) {
    if (n === slip) {
      await page.keyboard.type(/\d/.test(character) ? "9" : "q");
      await pause(150, 400);
      await page.keyboard.press("Backspace");
    }
    await page.keyboard.type(character);
    await pause(20, 90);
  }
}

async function type({ target, text }) {
  const field = await see(target);
  const { isCode, isEmpty } = await field.evaluate((it) => ({
    isCode: !!it.closest(".cm-editor, .monaco-editor"),
    isEmpty: it.isContentEditable && !it.closest(".cm-editor"),
  }));
  await click(field);
  await (isEmpty ? page.keyboard.type(text, { delay: 50 }) : write(text, isCode));
}

async function choose({ target, value }) {
  const list = await see(target);
  const distance = await list.evaluate(
    (it, label) =>
      it.options &&
      [...it.options].findIndex((option) => option.label.trim() === label || option.value === label) - it.selectedIndex,
    value,
  );
  await click(list);
  if (distance === undefined) {
    const options = page.locator("[role=option], [role=menuitem], .menu > .item, .menu .scrolling > .item");
    const named = options.filter({ hasText: new RegExp(`(^|\\s)${value}(\\s|$)`) });
    return click(await until(value, async () => (await named.filter({ visible: true }).all())[0]));
  }
  for (let n = 0; n < Math.abs(distance); n++)
    await page.keyboard.press(distance > 0 ? "ArrowDown" : "ArrowUp", { delay: 30 });
  await page.keyboard.press("Enter");
}

async function keep(button, element) {
  await sleep(1500);
  await pressAt(await onBar(button));
  await click(element);
  await sleep(300);
  await until("the bar", async () => {
    const { nodes } = await devtools.send("Accessibility.getFullAXTree");
    return nodes.some((it) => /^\d+\. Keep the/.test(it.name?.value ?? ""));
  });
}

const MOVES = {
  type,
  select_option: choose,
  click: async ({ target, clickCount }) => click(await see(target), clickCount),
  check: async ({ target }) => click(await see(target)),
  hover: async ({ target }) => moveTo(await reach(await see(target))),
  press_key: ({ key }) => page.keyboard.press(key),
  get_url() {},
  async fill_form({ fields }) {
    for (const { target, value } of fields) {
      const isList = await (await see(target)).evaluate((it) => it.localName === "select");
      await (isList ? choose({ target, value }) : type({ target, text: value }));
    }
  },
  async upload({ target, paths }) {
    await devtools.send("Page.enable");
    await devtools.send("Page.setInterceptFileChooserDialog", { enabled: true });
    const opened = new Promise((resolve) => devtools.once("Page.fileChooserOpened", resolve));
    await click(await see(target));
    const { backendNodeId } = await opened;
    await pause(400, 900);
    await devtools.send("DOM.setFileInputFiles", { backendNodeId, files: paths.map((path) => join(uploads, path)) });
  },
  async scroll({ target, dx = 0, dy = 0 }) {
    await moveTo(await reach(await see(target)));
    await page.mouse.wheel(dx, dy);
  },
  async extract({ container }) {
    await sleep(1500);
    const [whole, cells] = [await see(container), "td, [role=gridcell]"];
    const cell = whole.locator(cells).filter({ visible: true }).first();
    await keep("Keep table", (await cell.count()) ? cell : whole);
  },
  async get_text({ target }) {
    await sleep(1500);
    const whole = await see(target);
    const item = whole.locator("li").filter({ visible: true }).first();
    await ((await item.count()) ? keep("Keep table", item) : keep("Keep text", whole));
  },
};

await onBar("Done");
for (const { tool, params, expect = [] } of JSON.parse(given)) {
  await page.waitForLoadState();
  await pause(300, 900);
  if (tool === "fill_form") await clickOnNothing();
  await MOVES[tool](params);
  for (const { contains, target } of expect) await see(target ?? { text: contains });
}
await page.waitForLoadState();
await sleep(1500);
await pressAt(await onBar("Done"));
await browser.close();
