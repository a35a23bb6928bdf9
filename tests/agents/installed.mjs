// With `node --import`, makes names resolve as in a project that has the Vercel AI SDK's version AI_MAJOR, and the
// `wellworn` of the working folder.
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";

const aliases = {
  6: {},
  7: {
    ai: "ai7",
    "ai/test": "ai7/test",
    "@ai-sdk/anthropic": "anthropic7",
    "@ai-sdk/openai": "openai7",
    "@ai-sdk/openai-compatible": "compatible7",
  },
}[process.env.AI_MAJOR];

export function resolve(name, context, next) {
  if (/^wellworn($|\/)/.test(name)) return next(name, { ...context, parentURL: pathToFileURL("./").href });
  if (name === "ai" || name in aliases) return next(aliases[name] ?? name, { ...context, parentURL: import.meta.url });
  return next(name, context);
}

// Node loads this file again for its hook, on another thread.
if (isMainThread) register(import.meta.url);
