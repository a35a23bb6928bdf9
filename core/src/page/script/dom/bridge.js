// What `preload.js` has been keeping since before the page ran.

/**
 * @typedef {object} Bridge
 * @property {EventTarget | null} line The private node that `hook.js` talks on.
 * @property {WeakMap<Element, ShadowRoot>} closedRoots
 * @property {Map<Element, string>} refused Fields that native validation refused, with its message.
 * @property {((event: Event) => void) | null} guard
 * @property {{x: number, y: number} | null} pointer Where it rests.
 * @property {EventTarget | null} movedOver What was there when it last moved.
 * @property {() => void} listen
 */

/** @type {Bridge} */
export const bridge = Reflect.get(globalThis, "wellwornBridge");
