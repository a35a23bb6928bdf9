import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFile } from "node:fs/promises";
import test from "node:test";

import { Session, WellwornError, modelText } from "wellworn";

import { hour, open, order, received, site } from "./support.mjs";

test("a signal stops the running call and drops the queued one, and the session goes on", async (t) => {
  const [session, first, second] = [open(t), new AbortController(), new AbortController()];
  const steps = [order("")[0], { tool: "wait_for_human", params: hour }];
  const running = session.batch({ steps }, { signal: first.signal }).catch((error) => error);
  const queued = session.batch({ steps: order("queued") }, { signal: second.signal });
  await session.humanWait(hour);

  second.abort();
  await assert.rejects(queued, { name: "AbortError", code: "CANCELLED" });
  await assert.rejects(session.scout({}, { signal: second.signal }), { code: "CANCELLED" });
  first.abort("enough");
  const error = await running;
  assert.ok(error instanceof WellwornError && error instanceof Error);
  assert.deepEqual([error.code, error.cause], ["CANCELLED", "enough"]);
  assert.equal((await session.showRun(error.runId)).haltedAt, 1);
  assert.equal((await session.listRuns()).runs.length, 1);
  assert.equal(getEventListeners(first.signal, "abort").length, 0);
  assert.match(modelText(await session.scout()), /注文/);
});

test("sixteen sessions are all in a call at once, and libuv's pool stays free", async (t) => {
  const sessions = Array.from({ length: 16 }, () => open(t));
  const runs = sessions.map((session, i) =>
    session.batch({ steps: [{ tool: "wait_for_human", params: hour }, ...order(`session ${i}`)] }),
  );
  await Promise.all(sessions.map((session) => session.humanWait(hour)));
  assert.match(await readFile(new URL(import.meta.url), "utf8"), /sixteen/);
  for (const [i, session] of sessions.entries()) {
    assert.equal(await session.proceed(), true);
    assert.equal((await runs[i]).outcome, "completed");
  }
  assert.equal((await received("/orders")).filter((it) => it.startsWith("session ")).length, 16);
});

test("calls that are not awaited run in the order that they were made", async (t) => {
  const session = open(t);
  await Promise.all(order("in order").map(({ tool, params }) => session.call(tool, params)));
  assert.ok((await received("/orders")).includes("in order"));
});

test("closing cancels what is under way, and may be repeated", async (t) => {
  const session = open(t);
  const waiting = assert.rejects(session.waitForHuman(hour), { name: "WellwornError", code: "CANCELLED" });
  await session.humanWait(hour);
  await Promise.all([session.close(), session.close(), waiting]);
  await assert.rejects(session.scout(), { code: "BAD_INPUT", message: /closed/ });
});

test("a callback that throws stops the run before its next step", async (t) => {
  const veto = new RangeError("no");
  const session = open(t, { onStep: async (step) => step.tool === "type" && Promise.reject(veto) });
  await assert.rejects(session.batch({ steps: order("vetoed") }), veto);
  assert.equal((await session.listRuns()).runs[0].stepsCompleted, 2);
  assert.ok(!(await received("/orders")).includes("vetoed"));
});

test("a secret source may be async, and one that never answers can be aborted", async (t) => {
  const controller = new AbortController();
  const secretSource = async (name) => (name === "part" ? "from-node" : new Promise(() => controller.abort()));
  const session = open(t, { secretSource });
  await assert.rejects(session.batch({ steps: order("${SECRET:never}") }, controller), { code: "CANCELLED" });
  const report = await session.batch({ steps: order("${SECRET:part}") });
  assert.ok((await received("/orders")).includes("from-node"));
  assert.doesNotMatch(JSON.stringify(report), /from-node/);
});

test("settings are checked and the policy holds", async (t) => {
  const session = open(t, { policy: { allowedOrigins: ["https://shop.test"] } });
  await assert.rejects(session.navigate({ url: site }), { code: "NOT_ALLOWED" });
  assert.throws(() => new Session({ hom: "x" }), { code: "BAD_INPUT", message: /Did you mean "home"/ });
});

test("what JSON cannot carry is bad input", async (t) => {
  const [session, endless] = [open(t), []];
  endless.push(endless);
  for (const args of [NaN, 1n, new Map(), () => {}, endless, "\ud800"]) {
    await assert.rejects(session.runJs({ code: "1", args }), { code: "BAD_INPUT" });
  }
  await assert.rejects(session.approveFlow(), { code: "BAD_INPUT", message: /missing parameter "name"/ });
});

test("a callback can be the model of a goal, and what it throws stops the goal", async (t) => {
  const model = async ({ prompt }) => {
    if (prompt.includes("Goal: Fail")) throw new RangeError("out of credit");
    if (prompt.includes("Ordered by-node")) return { text: '{"answer": "Yes.", "ok": true}' };
    return JSON.stringify({ steps: order("by-node") });
  };
  const session = open(t, { model, goal: { environment: false } });
  const { ok, answer, modelCalls } = await session.browse({ prompt: "Order one", url: site });
  assert.deepEqual([ok, answer, modelCalls], [true, "Yes.", 2]);
  assert.equal((await received("/orders")).filter((product) => product === "by-node").length, 1);
  await assert.rejects(session.browse({ prompt: "Fail", url: site }), RangeError);
});
