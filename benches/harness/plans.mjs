// A flow that runs with no browser, beside the peers in theirs and beside requests that are written by hand.
import assert from "node:assert/strict";

import { host, wellworn } from "./contenders/wellworn.mjs";
import { timed } from "./contest.mjs";
import { memoryOf } from "./processes.mjs";
import { gitea, roundup } from "./work/field.mjs";
import { Client } from "./work/requests.mjs";

/** @import { Contender, Job, Setting, Work } from "./types.js" */

/** @typedef {{run(job: Job): Promise<string>, close(): unknown, pid?(): number | undefined}} Way */

/** @type {Contender} */
export const byHand = {
  name: "Plain requests",
  isBaseline: true,
  hasNoBrowser: true,
  start: () => Promise.reject(new Error("plain requests have no driver")),
};

/**
 * Learns the flow, proves its plan in the browser, and goes on in a new process, which starts none.
 * @param {Setting} setting
 * @param {Work} work
 * @returns {Promise<Way>}
 */
async function byPlan(setting, work) {
  const [learner, first] = [await wellworn.start(setting), await work.next()];
  let flow;
  try {
    assert(learner.atOnce && learner.remember);
    await first.confirm(await learner.atOnce(first, work.signIn?.actions));
    flow = await learner.remember(first);
  } finally {
    await learner.close();
  }
  // It starts signed out, so that the site's sign-in gets a plan too.
  const prover = await wellworn.start(setting);
  try {
    for (let n = 0; n < 3; n++) await prover.call?.("run_flow", flow.paramsFor(await work.next()));
  } finally {
    await prover.close();
  }
  const approver = host(setting);
  const refusal = await approver.ask({ approveOnlyPlan: null }).finally(approver.close);
  assert.equal(refusal, null, `${refusal}`);
  const { call, pid, close } = await wellworn.start(setting);
  assert(call);
  /** @param {Job} job */
  const run = async (job) => {
    const answer = await call("run_flow", flow.paramsFor(job));
    assert.match(answer, /^completed.* with no browser/, answer.replaceAll("\n", " "));
    return answer;
  };
  return { run, pid, close };
}

/**
 * @param {Contender} contender
 * @param {Setting} setting
 * @param {Work} work
 * @returns {Promise<Way>}
 */
async function wayOf(contender, setting, work) {
  if (contender === wellworn) return byPlan(setting, work);
  if (contender === byHand) {
    const client = new Client();
    await work.signIn?.byHand(client);
    return { run: async (job) => (await job.byHand?.(client)) ?? "", close: () => client.close() };
  }
  const driver = await contender.start(setting);
  if (work.signIn) await driver.perform(work.signIn.actions);
  /** @param {Job} job */
  const run = (job) =>
    driver.perform([{ do: "open", url: job.url, loads: true }, ...job.turns.flatMap((it) => it.actions)]);
  return { run, pid: driver.pid, close: driver.close };
}

/** @param {import("./measures.mjs").Plan} plan */
export async function requests({ contest, work: { journeys }, rounds, warmUp }) {
  const among = contest.all.filter((it) => it === wellworn || it === byHand || it.isFastest);
  for (const source of [...journeys.slice(0, 2), roundup, gitea]) {
    const app = typeof source === "function" ? await source(contest.setting.folder) : undefined;
    const work = app ?? /** @type {Work} */ (source);
    const { pass } = contest.setting.secrets;
    const changes = app && { secrets: { pass: { ...pass, origins: [app.origin] } } };
    /** @type {Map<Contender, Promise<Way>>} */
    const ways = new Map();
    try {
      await contest.interleave({ kind: "requests", work: work.name, rounds, warmUp, among }, async (contender) => {
        const coming = ways.get(contender) ?? wayOf(contender, contest.settingWith(changes), work);
        ways.set(contender, coming);
        const [way, job] = [await coming, await work.next()];
        const [ms, answer] = await timed(() => way.run(job));
        await job.confirm(answer);
        return { ms, mb: way.pid && memoryOf(way.pid()) };
      });
    } finally {
      await Promise.allSettled([...ways.values()].map(async (way) => (await way).close()));
      app?.close();
    }
  }
}
