// Changes one area of the origin's web storage, and gives what it then holds.

/** @import {Entry} from "./types.js" */

/** @type {Entry<"storage">} */
export default function ({ area, clear, remove, set }) {
  // An item that is named "key" or "length" must not be taken for the method.
  const { prototype } = Storage;
  try {
    const storage = area === "local" ? localStorage : sessionStorage;
    if (clear) prototype.clear.call(storage);
    for (const name of remove) prototype.removeItem.call(storage, name);
    for (const { name, value } of set) prototype.setItem.call(storage, name, value);
    const items = [];
    for (let name; (name = prototype.key.call(storage, items.length)) !== null;) {
      items.push({ name, value: prototype.getItem.call(storage, name) ?? "" });
    }
    return { items: items.sort((a, b) => (a.name < b.name ? -1 : 1)) };
  } catch (error) {
    return { failure: error instanceof DOMException ? error.name : String(error) };
  }
}
