// Playwright's side of each contest, as its docs advise: user-facing locators, and no waits but its own.

/** @typedef {import("../../tests/node_modules/playwright-core").Browser} Browser */
/** @typedef {{ms: number, text?: string}} Result */

/**
 * @param {Browser} browser
 * @param {{url: string, entries: [label: string, text: string, button: string][]}} args
 * @returns {Promise<Result>}
 */
export async function form(browser, { url, entries }) {
  const page = await (await browser.newContext()).newPage();
  /** @param {string} name */
  const button = (name) => page.getByRole("button", { name });
  await page.goto(url);
  await button("Send").innerText();

  const started = performance.now();
  for (const [label, text, name] of entries) {
    await page.getByLabel(label).fill(text);
    await button(name).click();
  }
  const ms = performance.now() - started;

  await button("Send").click();
  await page.getByRole("heading", { name: "Sent" }).waitFor();
  return { ms };
}

/**
 * It visits the same pages as the flow that `tests/support/journey.rs` records.
 * @param {Browser} browser
 * @param {Record<"url" | "admin" | "adminPassword" | "username" | "password" | "email", string>} args
 * @returns {Promise<Result>}
 */
export async function admin(browser, { url, admin, adminPassword, username, password, email }) {
  const started = performance.now();
  const page = await (await browser.newContext()).newPage();
  /** @param {string} label */
  const field = (label) => page.getByLabel(label, { exact: true });
  /** @param {string} name */
  const button = (name) => page.getByRole("button", { name, exact: true });
  /** @param {string} name */
  const link = (name) => page.getByRole("link", { name, exact: true });

  await page.goto(url, { waitUntil: "domcontentloaded" });
  await field("Username:").fill(admin);
  await field("Password:").fill(adminPassword);
  await button("Log in").click();

  await link("Users").click();
  await link("Add user").click();
  await field("Username:").fill(username);
  await field("Password:").fill(password);
  await field("Password confirmation:").fill(password);
  await button("Save").click();

  await page.getByRole("navigation", { name: "Breadcrumbs" }).getByRole("link", { name: "Users" }).click();
  const search = page.getByRole("textbox", { name: "Search" });
  await search.fill(username);
  await search.press("Enter");
  await link(username).click();

  await field("Email address:").fill(email);
  await button("Save").click();
  const text = await page.locator(".messagelist").innerText();
  return { ms: performance.now() - started, text };
}
