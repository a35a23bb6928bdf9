// Only types: `page` and its locators as a macro sees them, once `exposed` has made their methods give promises.

/**
 * @template T
 * @typedef {{[K in keyof T]: T[K] extends (...args: infer A) => infer R
 *   ? (...args: A) => R extends import("./locator.js").Locator ? Locator : Promise<Awaited<R>>
 *   : T[K]}} Exposed
 */

/** @typedef {Exposed<import("./page.js").Page>} Page */
/** @typedef {Exposed<import("./locator.js").Locator>} Locator */

export {};
