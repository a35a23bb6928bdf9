// Medians, spreads and ratios of a run's samples.

/**
 * @typedef {object} Results
 * @property {{cpu?: string, cores: number, browser: string, node: string}} machine
 * @property {string} build
 * @property {number} rounds
 * @property {{name: string, version?: string, isBaseline?: boolean}[]} contenders
 * @property {import("../contest.mjs").Row[]} rows
 */

/** @typedef {import("../contest.mjs").Sample} Sample */
/** @typedef {(sample: Sample) => number | undefined} Measure */

export const OURS = "Wellworn";
export const WAYS_IN = { port: "over a port", relay: "through the extension" };

/** @type {Record<"ms" | "mb" | "calls" | "tokens" | "definitions" | "commands" | "roundTrips", Measure>} */
export const BY = {
  ms: ({ ms }) => ms,
  mb: ({ mb }) => mb,
  calls: ({ calls }) => calls,
  tokens: ({ callTokens = 0, resultTokens }) => resultTokens && callTokens + resultTokens,
  definitions: ({ definitionTokens }) => definitionTokens,
  commands: ({ commands }) => commands,
  roundTrips: ({ roundTrips }) => roundTrips,
};

/**
 * @param {(number | undefined)[]} values
 * @returns {number[] | undefined} The lower quartile, the median and the upper quartile.
 */
export function quartiles(values) {
  const sorted = values.flatMap((value) => value ?? []).sort((a, b) => a - b);
  if (!sorted.length) return undefined;
  return [0.25, 0.5, 0.75].map((share) => {
    const place = share * (sorted.length - 1);
    return sorted[Math.floor(place)] + (sorted[Math.ceil(place)] - sorted[Math.floor(place)]) * (place % 1);
  });
}

/**
 * @param {Sample[] | undefined} samples
 * @param {Measure} measure
 */
export const median = (samples, measure) => quartiles(samples?.map(measure) ?? [])?.[1];

/**
 * Dividing within a round cancels whatever slowed the machine for both.
 * @param {Sample[] | undefined} above
 * @param {Sample[] | undefined} below
 * @param {Measure} measure
 */
export function ratio(above = [], below = [], measure) {
  return median(above, (sample) => {
    const [top, bottom] = [sample, below.find(({ round }) => round === sample.round) ?? {}].map(measure);
    return top && bottom ? top / bottom : undefined;
  });
}

/** @param {number} value */
export function shown(value) {
  const digits = Number.isInteger(value) || value >= 100 ? 0 : value >= 2 ? 1 : 2;
  return value.toLocaleString("en-GB", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}
