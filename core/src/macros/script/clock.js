// Timers, and the waits that are built on them. They run when the code has nothing else to do, so that a wait can
// be started before the click that ends it, or raced against another.

import { PageError, ask, now } from "./host.js";

/** @type {Map<number, {due: number, run: () => void}>} */
const timers = new Map();
let lastTimer = 0;

/** Without a timeout: how long a `waitFor` waits, and how long an action waits for its element. */
const LONG_WAIT = 30_000;
const PATIENCE = 5000;

/**
 * @param {(...args: any[]) => void} callback
 * @param {number} [ms]
 * @param {unknown[]} args
 */
export function setTimeout(callback, ms, ...args) {
  timers.set(++lastTimer, { due: Date.now() + (Number(ms) || 0), run: () => callback(...args) });
  return lastTimer;
}

/** @param {number} timer */
export function clearTimeout(timer) {
  timers.delete(timer);
}

export function isWaiting() {
  return timers.size > 0;
}

/** Sleeps until the first timer is due, and runs it. Says whether there was one. */
export function runNextTimer() {
  if (!timers.size) return false;
  const [id, { due, run }] = [...timers].reduce((first, next) => (next[1].due < first[1].due ? next : first));
  timers.delete(id);
  ask("sleep", { ms: Math.min(Math.ceil(due - Date.now()), Number.MAX_SAFE_INTEGER) });
  run();
  return true;
}

/**
 * Does a call's work later, as that call.
 * @template T
 * @param {number} ms
 * @param {() => T} work
 * @returns {Promise<Awaited<T>>}
 */
export function later(ms, work) {
  const { place, timeout } = now;
  const asTheCall = () => {
    Object.assign(now, { place, timeout });
    return work();
  };
  return new Promise((resolve) => setTimeout(() => resolve(Promise.try(asTheCall)), ms));
}

/**
 * Each look is a step, so they thin out as the wait goes on.
 * @param {number} waited
 */
function pauseAfter(waited) {
  return Math.min(20 + waited / 4, 500);
}

/**
 * Resolves once `holds` does.
 * @param {string} what
 * @param {() => boolean} holds
 * @returns {Promise<void>}
 */
export function until(what, holds) {
  const [started, limit] = [Date.now(), now.timeout ?? LONG_WAIT];
  /** @returns {Promise<void> | undefined} */
  const look = () => {
    if (holds()) return undefined;
    const waited = Date.now() - started;
    if (waited >= limit) throw new PageError("TIMEOUT", `waited ${limit} ms for ${what}.`);
    return later(Math.min(pauseAfter(waited), limit - waited), look);
  };
  return later(0, look);
}

/**
 * Blocks until `look` finds something, or patience runs out.
 * @template T
 * @param {() => T[]} look
 */
export function patiently(look) {
  const [started, limit] = [Date.now(), now.timeout ?? PATIENCE];
  for (;;) {
    const [found, waited] = [look(), Date.now() - started];
    if (found.length || waited >= limit) return found;
    ask("sleep", { ms: pauseAfter(waited) });
  }
}
