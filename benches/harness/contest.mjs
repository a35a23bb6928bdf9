// Runs the contenders in turn, round after round, and keeps what each run measured.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

/** @import { Contender, Driver, Setting } from "./types.js" */

/** @typedef {Record<string, number | undefined>} Sample */

/**
 * One piece of work, as each contender did it.
 * @typedef {object} Row
 * @property {string} kind
 * @property {string} work
 * @property {Record<string, {samples: Sample[], failures: string[]}>} entries By contender. A sample has its `round`.
 */

/**
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<[number, T]>} Milliseconds, and what it gave.
 */
export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return [performance.now() - started, result];
}

const LONGEST_RUN = 90_000;
/** Once a contender has taken this long over a row, it stops at a few runs. A fifth of it ends its warm-up. */
const [ROW_BUDGET, FEWEST_RUNS] = [25_000, 3];

/** A contender that waits for what never comes must not hold up the rest. */
async function tooLong() {
  await setTimeout(LONGEST_RUN, undefined, { ref: false });
  throw new Error(`it took more than ${LONGEST_RUN / 1000} s`);
}

export class Contest {
  /** @type {Row[]} */
  rows = [];
  /** @type {Set<Driver>} */
  #busy = new Set();

  /**
   * @param {Contender[]} contenders
   * @param {Omit<Setting, "scripted">} setting Its folder gets one for each driver.
   */
  constructor(contenders, setting) {
    this.all = contenders;
    this.contenders = contenders.filter(({ hasNoBrowser }) => !hasNoBrowser);
    this.setting = setting;
  }

  /** @param {Partial<Setting>} changes */
  settingWith(changes = {}) {
    return { ...this.setting, scripted: true, folder: mkdtempSync(join(this.setting.folder, "d")), ...changes };
  }

  /**
   * @template T
   * @param {Contender} contender
   * @param {Partial<Setting>} changes
   * @param {(driver: Driver) => Promise<T>} work
   */
  async withDriver(contender, changes, work) {
    const driver = await contender.start(this.settingWith(changes));
    this.#busy.add(driver);
    try {
      return await work(driver);
    } finally {
      if (this.#busy.delete(driver)) await driver.close();
    }
  }

  /** A run that was given up on would keep its browser, and so this process, alive. */
  async #closeAbandoned() {
    const abandoned = [...this.#busy];
    this.#busy.clear();
    await Promise.allSettled(abandoned.map((driver) => driver.close()));
  }

  /**
   * Every contender has a driver for as long as the work lasts.
   * @param {(drivers: Map<Contender, Driver>) => Promise<void>} work
   * @param {Partial<Setting>} changes
   */
  async withDrivers(work, changes = {}, among = this.contenders) {
    const drivers = new Map();
    try {
      for (const contender of among) drivers.set(contender, await contender.start(this.settingWith(changes)));
      await work(drivers);
    } finally {
      await Promise.all([...drivers.values()].map((driver) => driver.close()));
    }
  }

  /**
   * @param {string} kind
   * @param {string} work
   * @param {string} name
   */
  entry(kind, work, name) {
    let row = this.rows.find((it) => it.kind === kind && it.work === work);
    if (!row) this.rows.push((row = { kind, work, entries: {} }));
    return (row.entries[name] ??= { samples: [], failures: [] });
  }

  /**
   * A run that throws is a failure, and has no sample. One that gives nothing does not apply.
   * @param {{kind: string, work: string, rounds: number, warmUp?: number, among?: Contender[]}} row
   * @param {(contender: Contender, round: number) => Promise<Sample | undefined>} run
   */
  async interleave({ kind, work, rounds, warmUp = 0, among = this.contenders }, run) {
    console.error(`${kind}: ${work}`);
    const tallies = among.map((contender) => ({ contender, ms: 0, runs: 0 }));
    for (let round = -warmUp; round < rounds; round++) {
      // Each round starts with another, and every second one runs backwards, so that none always follows the same.
      const first = (round + warmUp) % tallies.length;
      const order = [...tallies.slice(first), ...tallies.slice(0, first)];
      for (const tally of round % 2 ? order.reverse() : order) {
        const { contender, ms, runs } = tally;
        if (round < 0 ? ms > ROW_BUDGET / 5 : ms > ROW_BUDGET && runs >= FEWEST_RUNS) continue;
        const [took] = await timed(async () => {
          try {
            const sample = await Promise.race([run(contender, round), tooLong()]);
            if (sample && round >= 0) this.entry(kind, work, contender.name).samples.push({ round, ...sample });
          } catch (error) {
            console.error(`  ${contender.name} failed: ${error}`.slice(0, 4000));
            this.entry(kind, work, contender.name).failures.push(`${error}`.split("\n")[0].slice(0, 200));
            await this.#closeAbandoned();
          }
        });
        tally.ms += took;
        if (round >= 0) tally.runs++;
      }
    }
  }
}
