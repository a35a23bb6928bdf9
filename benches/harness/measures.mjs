// What is measured, and how.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { host, wellworn } from "./contenders/wellworn.mjs";
import { timed } from "./contest.mjs";
import { requests } from "./plans.mjs";
import { memoryOf } from "./processes.mjs";
import { tapped } from "./protocol.mjs";
import { ownChrome } from "./relay.mjs";
import { WAYS_IN } from "./report/figures.mjs";
import { tokens } from "./transcript.mjs";
import { STEPS } from "./work/form.mjs";

/** @import { Action, Contender, Driver, Job, Work } from "./types.js" */

/**
 * @typedef {object} Plan
 * @property {import("./contest.mjs").Contest} contest
 * @property {Awaited<ReturnType<typeof import("./work/index.mjs").serve>>} work
 * @property {number} rounds
 * @property {number} warmUp Rounds that are not counted, so that caches and compilers are warm.
 * @property {string} out The folder for results.
 */

const FURTHER_SESSIONS = 16;

/** @type {(url: string) => Action} */
const open = (url) => ({ do: "open", url, loads: true });

/** @param {Job} job */
const actionsOf = (job) => job.turns.flatMap(({ actions }) => actions);

/**
 * How a driver does a job whose steps are known. One that has a memory first does it once, the long way.
 * @param {Driver} driver
 * @param {Work} work
 * @returns {Promise<(job: Job) => Promise<string>>}
 */
async function rehearse(driver, work) {
  if (!driver.remember || !driver.explore) return (job) => driver.perform([open(job.url), ...actionsOf(job)]);
  const first = await work.next();
  await first.confirm(await driver.explore(first));
  return (await driver.remember(first)).replay;
}

/**
 * Fills the form. `around` gets the part that counts.
 * @template T
 * @param {Driver} driver
 * @param {Work} form
 * @param {(steps: () => Promise<string>) => Promise<T>} around
 */
async function fillForm(driver, form, around) {
  const job = await form.next();
  // The read loads each tool's own script into the page.
  await driver.perform([open(job.url), { do: "read", css: "#send", awaits: "Send" }]);
  const measured = await around(() => driver.perform(actionsOf(job)));
  await job.confirm(await driver.perform(job.closing ?? []));
  return measured;
}

/** @param {Plan} plan */
async function step({ contest, work: { form }, rounds, warmUp }) {
  await contest.withDrivers((drivers) =>
    contest.interleave({ kind: "step", work: form.name, rounds, warmUp }, async (contender) => {
      const [ms] = await fillForm(/** @type {Driver} */ (drivers.get(contender)), form, timed);
      return { ms: ms / STEPS };
    }),
  );
}

/** The same step as a command of its own, in a session that is running. @param {Plan} plan */
async function command({ contest, work: { form }, rounds, warmUp }) {
  const among = contest.contenders.filter(({ hasShell }) => hasShell);
  if (!among.length) return;
  /** @param {Map<Contender, Driver>} drivers */
  const measure = (drivers) =>
    contest.interleave({ kind: "command", work: form.name, rounds, warmUp, among }, async (contender) => {
      const [ms] = await fillForm(/** @type {Driver} */ (drivers.get(contender)), form, timed);
      return { ms: ms / STEPS };
    });
  await contest.withDrivers(measure, { inShell: true }, among);
}

/** The same step in a person's own Chrome, by the two ways in. @param {Plan} plan */
async function relay({ contest, work: { form }, rounds, warmUp }) {
  if (!contest.contenders.includes(wellworn)) return;
  console.error(`relay: ${form.name}`);
  const ways = [];
  try {
    for (const way of Object.values(WAYS_IN)) {
      const chrome = await ownChrome(contest.settingWith(), way === WAYS_IN.relay);
      ways.push({ way, chrome, driver: await wellworn.start(contest.settingWith(chrome.changes)) });
    }
    for (let round = -warmUp; round < rounds; round++) {
      for (const { way, driver } of ways.reverse()) {
        const [ms] = await fillForm(driver, form, timed);
        if (round >= 0) contest.entry("relay", way, wellworn.name).samples.push({ round, ms: ms / STEPS });
      }
    }
  } finally {
    for (const { chrome, driver } of ways) await driver.close().finally(chrome.close);
  }
}

/** @param {Plan} plan */
async function replayed({ contest, work: { journeys }, rounds, warmUp }) {
  for (const journey of journeys) {
    /** @type {Map<Driver, (job: Job) => Promise<string>>} */
    const ways = new Map();
    await contest.withDrivers((drivers) =>
      contest.interleave({ kind: "replayed", work: journey.name, rounds, warmUp }, async (contender) => {
        const driver = /** @type {Driver} */ (drivers.get(contender));
        const replay = ways.get(driver) ?? (await rehearse(driver, journey));
        ways.set(driver, replay);
        const job = await journey.next();
        const [ms, answer] = await timed(() => replay(job));
        await job.confirm(answer);
        // A page that is left open would go on drawing during the next contender's run.
        await driver.perform([open("about:blank")]);
        return { ms, mb: memoryOf(driver.pid()) };
      }),
    );
  }
}

/** Each run has a new process and an empty memory. Its browser has started before the clock does. @param {Plan} plan */
async function cold({ contest, work: { journeys, firstPage }, rounds, out }) {
  for (const journey of journeys) {
    /**
     * @param {Driver} driver
     * @param {Job} job
     * @param {(job: Job) => Promise<string>} way
     * @param {string} title
     */
    const measure = async ({ transcript }, job, way, title) => {
      transcript?.take();
      const [ms, answer] = await timed(() => way(job));
      const { log = "", ...counts } = transcript?.take() ?? {};
      writeFileSync(join(out, "transcripts", `${journey.name}, ${title}.txt`), log);
      await job.confirm(answer);
      return { ms, ...counts };
    };
    const row = { kind: "cold", work: journey.name, rounds: Math.ceil(rounds / 4) };
    await contest.interleave(row, async (contender, round) => {
      if (!contender.isForModels) return undefined;
      return contest.withDriver(contender, { scripted: false }, async (driver) => {
        assert(driver.explore && driver.definitions);
        await driver.perform([open(firstPage)]);
        const first = await journey.next();
        const sample = await measure(driver, first, driver.explore, contender.name);
        const definitionTokens = tokens(await driver.definitions());
        if (driver.remember) {
          const { recall } = await driver.remember(first);
          const again = await measure(driver, await journey.next(), recall, `${contender.name} again`);
          contest.entry("known", journey.name, contender.name).samples.push({ round, ...again, definitionTokens });
        }
        return { ...sample, definitionTokens };
      });
    });
  }
}

/** A task whose steps are known, the first time that it is done. @param {Plan} plan */
async function first({ contest, work: { journeys } }) {
  for (const journey of journeys) {
    await contest.interleave({ kind: "first", work: journey.name, rounds: 1 }, async (contender) => {
      if (!contender.isForModels) return undefined;
      return contest.withDriver(contender, {}, async ({ atOnce, transcript, definitions }) => {
        if (!atOnce || !transcript || !definitions) return undefined;
        const job = await journey.next();
        await job.confirm(await atOnce(job));
        const { calls, callTokens, resultTokens } = transcript.take();
        return { calls, callTokens, resultTokens: resultTokens + tokens(await definitions()) };
      });
    });
  }
}

/** The first look at a page that has just loaded. @param {Plan} plan */
async function observe({ contest, work: { pages, signOut }, rounds, warmUp }) {
  await signOut();
  await contest.withDrivers(async (drivers) => {
    for (const { name, url, shows, prepare } of pages) {
      const row = { kind: "observe", work: name, rounds: Math.ceil(rounds / 2), warmUp: Math.min(warmUp, 1) };
      for (const driver of drivers.values()) if (driver.observe) await prepare?.(driver);
      await contest.interleave(row, async (contender) => {
        const driver = drivers.get(contender);
        if (!driver?.observe) return undefined;
        await driver.perform([open(url)]);
        // As a model's turn would, this lets every tool's page finish loading.
        await setTimeout(500);
        const [ms, text] = await timed(driver.observe);
        await driver.perform([open("about:blank")]);
        assert(text.toLowerCase().includes(shows.toLowerCase()), `the look lacks "${shows}":\n${text}`);
        return { ms, resultTokens: tokens(text) };
      });
    }
  });
}

/** From no process to the text of a first page. @param {Plan} plan */
async function start({ contest, work: { firstPage }, rounds, warmUp }) {
  const row = { kind: "start", work: "first page", rounds, warmUp: Math.min(warmUp, 1) };
  await contest.interleave(row, async (contender) => {
    const started = performance.now();
    return contest.withDriver(contender, {}, async (driver) => {
      const text = await driver.perform([open(firstPage), { do: "read", css: "h1", awaits: "First page" }]);
      assert.match(text, /First page/);
      return { ms: performance.now() - started };
    });
  });
}

/** Counted apart from any timing, since the relay takes time. @param {Plan} plan */
async function protocol({ contest, work: { form, journeys } }) {
  for (const work of [form, ...journeys]) {
    await contest.interleave({ kind: "protocol", work: work.name, rounds: 1 }, async (contender) => {
      const { cdp, take, close } = await tapped(contest.setting.browser, contest.settingWith().folder);
      /** @param {() => Promise<unknown>} steps */
      const counted = async (steps) => (take(), await steps(), take());
      const count = contest.withDriver(contender, { cdp }, async (driver) => {
        if (work === form) return fillForm(driver, form, counted);
        await driver.perform([open("about:blank")]);
        const [replay, job] = [await rehearse(driver, work), await work.next()];
        return counted(async () => job.confirm(await replay(job)));
      });
      return count.finally(close);
    });
  }
}

/** What one more session, with a page open, adds to a process that holds Wellworn. @param {Plan} plan */
async function sessions({ contest, work: { pages } }) {
  await contest.interleave({ kind: "sessions", work: "each further one", rounds: 1 }, async (contender) => {
    if (contender !== wellworn) return undefined;
    const { ask, pid, close } = host(contest.settingWith());
    await ask({ openSession: pages[0].url });
    const first = memoryOf(pid());
    for (let n = 0; n < FURTHER_SESSIONS; n++) await ask({ openSession: pages[0].url });
    const all = memoryOf(pid());
    await close();
    return first && all ? { mb: (all - first) / FURTHER_SESSIONS } : undefined;
  });
}

/** @type {Record<string, (plan: Plan) => Promise<void>>} */
export const MEASURES = { step, command, relay, replayed, requests, cold, first, observe, start, protocol, sessions };
