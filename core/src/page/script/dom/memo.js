// Facts about elements that hold for one call, during which the page cannot run.

/** @type {Map<unknown, unknown>[]} */
const memos = [];

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memo(compute) {
  /** @type {Map<K, V>} */
  const known = new Map();
  memos.push(known);
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}

/** Called whenever the page may have run. */
export function forget() {
  for (const known of memos) if (known.size) known.clear();
}
