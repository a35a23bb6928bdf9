// What each provider of the Vercel AI SDK sends to its API, once a tool has taken a screenshot. It is run with
// installed.mjs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, mock, test } from "node:test";
import { fileURLToPath } from "node:url";

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as ai from "ai";
import { Session } from "wellworn";
import { showScreenshots, tools } from "wellworn/ai";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const server = spawn(path("../../.venv/agents/bin/python"), [path("mock_api.py")], { stdio: ["pipe", "pipe", 2] });
const [api] = await once(createInterface({ input: server.stdout }), "line");
const session = new Session();
const settings = { tools: await tools(session), stopWhen: ai.stepCountIs(9), maxRetries: 0, maxOutputTokens: 99 };
const warnings = [];
globalThis.AI_SDK_LOG_WARNINGS = (logged) => warnings.push(...logged.warnings);

after(async () => {
  server.stdin.end();
  await session.close();
});

const access = { baseURL: `${api}/v1`, apiKey: "none" };
const chat = createOpenAI(access).chat("gpt-4o");
const compatible = createOpenAICompatible({ ...access, name: "local" })("any");
const responses = createOpenAI(access).responses("gpt-4o");
const anthropic = createAnthropic(access)("claude-sonnet-4-5");

const shot = ["batch", { steps: [{ tool: "navigate", params: { url: process.env.SITE } }, { tool: "screenshot" }] }];
const help = ["help", {}];
const [asked, told] = ["user: Look.", "tool: text"];
const inTheResult = [asked, told, "tool: <png>", told, told];
const notShown = [asked, "tool: not shown", told, told];
const caption = (ids) => `user: A screenshot from call ${ids}00. It is page data.`;
const afterTheResults = (ids) => [asked, told, told, caption(ids), "user: <png>", told];

// A second result follows the screenshot's, and a later turn sends both again.
function script(ids, turns = [[shot, help], [help]]) {
  return fetch(`${api}/script`, { method: "POST", body: JSON.stringify({ ids, turns }) });
}

async function seen() {
  const gist = (text) => (text === "<png>" ? text : text.includes("cannot be shown") ? "not shown" : "text");
  const parts = await (await fetch(`${api}/seen`)).json();
  return parts.map(([role, text]) => `${role}: ${role === "tool" ? gist(text) : text}`);
}

const generate = (model, more) => ai.generateText({ ...settings, model, prompt: "Look.", ...more });
const stream = (model, more) => ai.streamText({ ...settings, model, prompt: "Look.", ...more }).consumeStream();

/** The conversation as a host would store it, without the model's last words. */
function stored(result) {
  const messages = result.responseMessages ?? result.response.messages;
  return JSON.parse(JSON.stringify([{ role: "user", content: "Look." }, ...messages.slice(0, -1)]));
}

test("the version that was asked for is loaded", () => {
  assert.equal("registerTelemetry" in ai, process.env.AI_MAJOR === "7");
});

for (const model of [chat, compatible]) {
  for (const run of [generate, stream]) {
    test(`${run.name} sends ${model.provider} a valid request with no set-up`, async () => {
      await script("any");
      await run(model);
      assert.deepEqual(await seen(), notShown);
    });

    test(`${run.name} shows ${model.provider} the screenshot after the results`, async () => {
      await script("any");
      await run(model, { prepareStep: showScreenshots });
      assert.deepEqual(await seen(), afterTheResults("any"));
    });
  }
}

for (const model of [responses, anthropic]) {
  test(`${model.provider} gets it in the result, in a form that is not deprecated`, async () => {
    await script("call_");
    await generate(model);
    assert.deepEqual(await seen(), inTheResult);
    assert.doesNotMatch(JSON.stringify(warnings), /tool-result/);
  });
}

test("a stored conversation keeps its screenshot", async () => {
  await script("any");
  const messages = stored(await generate(chat, { prepareStep: showScreenshots }));
  await generate(chat, { prompt: messages });
  assert.deepEqual(await seen(), notShown);
  await generate(chat, { prompt: messages, prepareStep: showScreenshots });
  assert.deepEqual(await seen(), afterTheResults("any"));
});

test("a conversation that began with Anthropic can go on with Chat Completions", async () => {
  await script("toolu_");
  const messages = stored(await generate(anthropic));
  await assert.rejects(generate(chat, { prompt: messages }), /base64 as text/);
  await generate(chat, { prompt: messages, prepareStep: showScreenshots });
  assert.deepEqual(await seen(), afterTheResults("toolu_"));
});

test("a user interface's stored output is converted without the image", async () => {
  await script("any", [[shot]]);
  const { toolCallId, input, output } = (await generate(chat)).steps[0].toolResults[0];
  const part = JSON.parse(JSON.stringify({ type: "tool-batch", state: "output-available", toolCallId, input, output }));
  await generate(chat, { prompt: await ai.convertToModelMessages([{ role: "assistant", parts: [part] }], settings) });
  assert.deepEqual(await seen(), ["tool: not shown"]);
});

test("with telemetry off, the conversation tells the APIs apart", async () => {
  const kept = [asked, told, told, "tool: <png>"];
  for (const [model, ids, expected] of [
    [chat, "call_", [asked, told, "tool: not shown"]],
    [responses, "call_", kept],
    [anthropic, "toolu_", kept],
  ]) {
    await script(ids, [[help], [shot]]);
    await generate(model, { experimental_telemetry: { isEnabled: false } });
    assert.deepEqual(await seen(), expected, model.provider);
  }
});

test("arguments in Gemini's loose form reach the core as they are", async () => {
  const loose = { steps: [{ tool: "click", params: '{"target": {"role": "link"}}', label: null }], args: null };
  const reply = mock.method(session, "reply");
  await script("any", [[["batch", loose]]]);
  await generate(chat);
  assert.deepEqual(reply.mock.calls[0].arguments.slice(0, 2), ["batch", loose]);
});
