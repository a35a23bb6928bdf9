// A program that must type-check with each major version of the Vercel AI SDK. It is not run.
import { generateText, streamText, ToolLoopAgent, type LanguageModel } from "ai";

import { showScreenshots, tools } from "../../bindings-node/lib/ai.mjs";
import type { Session } from "../../bindings-node/lib/index.cjs";

declare const model: LanguageModel, session: Session;

const settings = { model, tools: await tools(session, { toolset: "full" }), prepareStep: showScreenshots };
await generateText({ ...settings, prompt: "Order it." });
streamText({ ...settings, prompt: "Order it." });
new ToolLoopAgent({ ...settings, prepareStep: (step) => ({ ...showScreenshots(step), toolChoice: "auto" }) });
