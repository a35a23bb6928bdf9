/**
 * @param {import("../script/awaited.js").Page} page
 * @param {{url?: string, container: string, fields?: Record<string, string>, limit: number,
 *   maxScrolls: number}} args
 */
export default async function (page, { url, container, fields, limit, maxScrolls }) {
  /** @type {Map<string, object>} */
  const rows = new Map();
  /** Says whether there were new rows. */
  async function collect() {
    const before = rows.size;
    for (const row of await page.extract(container, fields)) rows.set(JSON.stringify(row), row);
    return rows.size > before;
  }

  if (url) await page.goto(url);
  await collect();
  for (let scrolls = 0; ; scrolls++) {
    const result = { rows: [...rows.values()].slice(0, limit), scrolls, complete: !rows.size };
    if (!rows.size || rows.size >= limit || scrolls >= maxScrolls) return result;
    page.keep(result);
    // Going no further than the last row that is drawn, a virtual list skips none.
    const last = page.locator(container).last();
    await last.scrollIntoViewIfNeeded();
    if (await collect()) continue;
    const moved = await last.scrollBy(300);
    if ((await collect()) || moved) continue;
    await page.waitForLoadState("networkidle", { timeout: 5000 }).catch(() => {});
    if (!(await collect())) return { ...result, complete: true };
  }
}
