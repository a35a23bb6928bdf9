// Runs in the page's own world on what the caller's code evaluated to, and makes plain data of it.

/**
 * @this {unknown}
 * @param {string} args As JSON, since the extension's way would drop its nulls.
 */
export default async function (args) {
  const value = await (typeof this === "function" ? this(JSON.parse(args)) : this);
  /** @param {any} item */
  const plain = (item) => (item instanceof Element ? item.outerHTML : item instanceof Date ? item.toJSON() : item);
  const isList = value instanceof Array || value instanceof NodeList || value instanceof HTMLCollection;
  return isList ? [...value].map(plain) : plain(value);
}
