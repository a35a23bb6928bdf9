// What crosses to the addon: JSON, and errors.
"use strict";

class WellwornError extends Error {
  /**
   * @param {{ code: string, error: string, candidates?: string[], runId?: string }} failure
   * @param {AbortSignal} [signal]
   */
  constructor({ code, error, candidates = [], runId }, signal) {
    const wasAborted = code === "CANCELLED" && signal?.aborted;
    super(error, wasAborted ? { cause: signal.reason } : undefined);
    this.name = wasAborted ? "AbortError" : "WellwornError";
    this.code = code;
    this.candidates = candidates;
    this.runId = runId;
  }
}

/**
 * `JSON.stringify` would send these as null or as an empty object, without a word.
 * @param {string} key
 * @param {unknown} value
 */
function refuseLoss(key, value) {
  const isLost =
    typeof value === "number"
      ? !Number.isFinite(value)
      : typeof value === "function" || [Map, Set, Promise, RegExp].some((kind) => value instanceof kind);
  if (isLost) throw new TypeError(`"${key}" has no JSON form`);
  return value;
}

/** @param {unknown} value */
function encode(value) {
  try {
    return JSON.stringify(value ?? null, refuseLoss);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : cause;
    throw new WellwornError({ code: "BAD_INPUT", error: `a value cannot be sent: ${reason}. Give only JSON's types.` });
  }
}

/**
 * The addon throws errors whose message is the JSON of one of ours.
 * @template T
 * @param {() => T} native
 */
function checked(native) {
  try {
    return native();
  } catch (error) {
    throw error instanceof Error && error.message.startsWith("{")
      ? new WellwornError(JSON.parse(error.message))
      : error;
  }
}

module.exports = { WellwornError, checked, encode };
