/**
 * @param {import("../script/awaited.js").Page} page
 * @param {{url?: string}} args
 */
export default async function (page, { url }) {
  if (url) await page.goto(url);
  const { url: at, title, headings, fields, buttons, links, skipped } = await page.scout({ maxTokens: 2000 });
  return { url: at, title, headings, fields, buttons, links, skipped };
}
