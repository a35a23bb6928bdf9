// Tools for the Vercel AI SDK.
import { jsonSchema, tool } from "ai";

/** @import { Tool, ToolSet } from "ai" */
/** @import { ReplyResult, Session, Toolset } from "./index.cjs" */

/**
 * @param {Session} session
 * @param {{ toolset?: Toolset }} [options]
 * @returns {Promise<ToolSet>}
 */
export async function tools(session, { toolset } = {}) {
  /** @type {ToolSet} */
  const all = {};
  for (const { name, description, parameters } of await session.callHost("tool_definitions", { toolset })) {
    all[name] = tool({
      description,
      inputSchema: jsonSchema(parameters),
      execute: (input, { abortSignal }) => session.reply(name, input, { toolset, signal: abortSignal }),
      toModelOutput,
    });
  }
  return all;
}

/**
 * @param {{ output: ReplyResult }} result
 * @returns {Awaited<ReturnType<NonNullable<Tool["toModelOutput"]>>>}
 */
function toModelOutput({ output: { text, images, isError } }) {
  if (!images.length) return { type: isError ? "error-text" : "text", value: text };
  const type = /** @type {const} */ ("image-data");
  const pictures = images.map(({ data, mimeType }) => ({ type, data, mediaType: mimeType }));
  return { type: "content", value: [{ type: "text", text }, ...pictures] };
}
