/**
 * @param {import("../script/awaited.js").Page} page
 * @param {{url?: string, container: string, fields?: Record<string, string>, limit: number,
 *   maxScrolls: number}} args
 */
export default async function (page, { url, container, fields, limit, maxScrolls }) {
  if (url) await page.goto(url);
  const { rows, pages, ...rest } = await page.extractPages(container, fields, {
    maxRows: limit,
    maxPages: maxScrolls + 1,
  });
  const distinct = new Map(rows.map((row) => [JSON.stringify(row), row]));
  return { rows: [...distinct.values()], scrolls: pages - 1, ...rest };
}
