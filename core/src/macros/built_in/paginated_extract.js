/**
 * @param {import("../script/awaited.js").Page} page
 * @param {{url?: string, container: string, fields?: Record<string, string>, next?: string, limit: number,
 *   maxPages: number}} args
 */
export default async function (page, { url, container, fields, next, limit, maxPages }) {
  if (url) await page.goto(url);
  return page.extractPages(container, fields, { next, maxRows: limit, maxPages });
}
