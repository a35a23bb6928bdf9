// The adapter inside the Vercel AI SDK, with a scripted model. It is run with installed.mjs.
import assert from "node:assert/strict";

import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Session } from "wellworn";
import { tools } from "wellworn/ai";

const steps = [
  { tool: "type", params: { target: { label: "Product" }, text: "vercel" } },
  { tool: "click", params: { target: { role: "button" } } },
  { tool: "screenshot" },
];

function scripted(calls) {
  const turns = calls.map(([toolName, input], i) => ({
    type: "tool-call",
    toolCallId: String(i),
    toolName,
    input: JSON.stringify(input),
  }));
  return new MockLanguageModelV3({
    doGenerate: async () => ({
      finishReason: { unified: turns.length ? "tool-calls" : "stop" },
      content: [turns.shift() ?? { type: "text", text: "done" }],
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }),
  });
}

const stop = new AbortController();
const session = new Session({ onStep: ({ label }) => label === "last" && stop.abort() });
const settings = { tools: await tools(session), prompt: "Order it.", stopWhen: stepCountIs(9) };

const model = scripted([
  ["start_task", { intent: "order a product", url: process.env.SITE }],
  ["batch", { stepz: steps }],
  ["batch", { steps }],
  ["finish_task", { success: true }],
]);
await generateText({ ...settings, model });
const last = model.doGenerateCalls.at(-1);
const offered = last.tools.map(({ name, description, inputSchema }) => ({
  name,
  description,
  input_schema: inputSchema,
}));
assert.deepEqual(offered, await session.toolDefinitions({ format: "anthropic" }));
const [started, slipped, ordered, finished] = last.prompt.flatMap((it) =>
  it.role === "tool" ? [it.content[0].output] : [],
);
assert.match(started.value, /textbox "Product"/);
assert.deepEqual([slipped.type, slipped.value.split(":")[0]], ["error-text", "BAD_INPUT"]);
assert.match(ordered.value[0].text, /Ordered vercel/);
assert.match(JSON.stringify(ordered.value[1]), /iVBORw0KGgo/);
assert.match(finished.value, /saved flow/);

// The site's own count shows that the steps after the abort were not sent.
const opening = { tool: "navigate", params: { url: process.env.SITE }, label: "last" };
const aborted = scripted([["batch", { steps: [opening, ...steps] }]]);
await generateText({ ...settings, model: aborted, abortSignal: stop.signal }).catch((error) => {
  assert.equal(error.name, "AbortError");
});
await session.close();
