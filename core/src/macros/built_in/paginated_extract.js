/**
 * @param {import("../script/awaited.js").Page} page
 * @param {{url?: string, container: string, fields?: Record<string, string>, next?: string, limit: number,
 *   maxPages: number}} args
 */
export default async function (page, { url, container, fields, next, limit, maxPages }) {
  const name = /^(go to )?(next( page| results)?|older( posts)?|(load|show) more( results)?)\W*$|^[›>→]$/i;
  const controls = next
    ? [page.locator(next)]
    : [page.locator("a[rel~=next]"), page.getByRole("link", { name }), page.getByRole("button", { name })];

  async function nextControl() {
    for (const control of controls) {
      // A pager is often drawn both above and below its list.
      const first = control.filter({ visible: true }).first();
      if (await first.count()) return (await first.isEnabled()) ? first : null;
    }
    return null;
  }

  if (url) await page.goto(url);
  const result = { rows: /** @type {object[]} */ ([]), pages: 0, complete: false };
  const seen = new Set();
  let previous = /** @type {string[]} */ ([]);
  for (;;) {
    const rows = await page.extract(container, fields);
    const keys = rows.map((row) => JSON.stringify(row));
    // A Next that leads nowhere new has ended, though it is still there.
    if (seen.has(keys.join())) return { ...result, complete: true };
    seen.add(keys.join());
    // "Load more" leaves the earlier rows in place.
    const hasGrown = previous.every((key, i) => key === keys[i]);
    result.rows = result.rows.concat(rows.slice(hasGrown ? previous.length : 0));
    result.pages++;
    previous = keys;
    if (result.rows.length > limit) return { ...result, rows: result.rows.slice(0, limit) };
    page.keep(result);
    const control = await nextControl();
    if (!control) return { ...result, complete: true };
    if (result.pages >= maxPages || result.rows.length === limit) return result;
    await control.click();
  }
}
