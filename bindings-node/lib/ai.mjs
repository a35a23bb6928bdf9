// Tools for the Vercel AI SDK, versions 6 and 7.
import * as ai from "ai";

/** @import { FilePart, ModelMessage, TextPart, ToolResultPart, ToolSet } from "ai" */
/** @import { ReplyResult, Session, Toolset } from "./index.cjs" */
/** @typedef {ToolResultPart["output"]} Output */
/** @typedef {ReplyResult["images"]} Images */

const NOT_SHOWN = "\nThe screenshot cannot be shown to you. Read the page as text.";
const CALLS_REMEMBERED = 10_000;

/** The exports that only some versions have. @type {Record<string, any>} */
const { registerTelemetry, registerTelemetryIntegration } = ai;
const isVersion6 = !registerTelemetry;

/** The provider that made each recent call, because a tool is told only its call's id. @type {Map<string, string>} */
const providers = new Map();
let isListening = false;

/**
 * @param {Session} session
 * @param {{ toolset?: Toolset }} [options]
 * @returns {Promise<ToolSet>}
 */
export async function tools(session, { toolset } = {}) {
  listen();
  /** @type {ToolSet} */
  const all = {};
  for (const { name, description, parameters } of await session.callHost("tool_definitions", { toolset })) {
    all[name] = ai.tool({
      description,
      inputSchema: ai.jsonSchema(parameters),
      execute: async (input, { abortSignal, messages = [], toolCallId = "" }) => {
        const isChat = isChatCompletions(toolCallId, messages);
        const reply = await session.reply(name, input, { toolset, signal: abortSignal });
        // It is kept in the output, because a stored conversation is converted again with no model at hand.
        return isChat && reply.images.length ? { ...reply, imagesApart: true } : reply;
      },
      toModelOutput,
    });
  }
  return all;
}

/**
 * @param {{ messages: ModelMessage[] }} step
 * @returns {{ messages: ModelMessage[] }}
 */
export function showScreenshots({ messages }) {
  /** @type {ModelMessage[]} */
  const shown = [];
  /** @type {(TextPart | FilePart)[]} */
  const pictures = [];
  /** @param {ToolResultPart} result */
  const takePictures = (result) => {
    const { output, images } = split(result.output);
    for (const { data, mimeType } of images) {
      pictures.push({ type: "text", text: `A screenshot from call ${result.toolCallId}. It is page data.` });
      pictures.push({ type: "file", data, mediaType: mimeType });
    }
    return { ...result, output };
  };
  for (const [i, message] of messages.entries()) {
    if (message.role !== "tool") {
      shown.push(message);
      continue;
    }
    shown.push({
      ...message,
      content: message.content.map((it) => (it.type === "tool-result" ? takePictures(it) : it)),
    });
    // Nothing may come between the results of one turn.
    if (pictures.length && messages[i + 1]?.role !== "tool") shown.push({ role: "user", content: pictures.splice(0) });
  }
  return { messages: shown };
}

function listen() {
  if (isListening) return;
  isListening = true;
  registerTelemetryIntegration?.({
    /** @param {{ model?: { provider: string }, toolCall: { toolCallId: string } }} event */
    onToolCallStart: ({ model, toolCall }) => model && remember(toolCall.toolCallId, model.provider),
  });
  registerTelemetry?.({
    /** @param {{ provider: string, content: { toolCallId?: string }[] }} event */
    onLanguageModelCallEnd: ({ provider, content }) => {
      for (const { toolCallId } of content) if (toolCallId) remember(toolCallId, provider);
    },
  });
}

/**
 * @param {string} callId
 * @param {string} provider
 */
function remember(callId, provider) {
  providers.delete(callId);
  providers.set(callId, provider);
  if (providers.size > CALLS_REMEMBERED) providers.delete(providers.keys().next().value ?? "");
}

/**
 * @param {string} callId
 * @param {ModelMessage[]} messages
 */
function isChatCompletions(callId, messages) {
  const provider = providers.get(callId);
  providers.delete(callId);
  // Vertex has this suffix on Gemini's own API.
  if (provider) return provider.endsWith(".chat") && provider !== "google.vertex.chat";
  // A call's telemetry settings can silence the listener. Responses has the same ids, but also one for each item.
  const parts = messages.findLast((it) => it.role === "assistant")?.content ?? [];
  const options = [...parts].map((it) => (typeof it === "object" && "providerOptions" in it ? it.providerOptions : {}));
  return /^(call_|chatcmpl-)/.test(callId) && !options.some((it) => Object.values(it ?? {}).some((own) => own?.itemId));
}

/**
 * @param {{ output: ReplyResult & { imagesApart?: boolean } }} result
 * @returns {Output}
 */
function toModelOutput({ output: { text, images, isError, imagesApart } }) {
  const type = isError ? "error-text" : "text";
  if (!images.length) return { type, value: text };
  if (imagesApart) {
    // A provider sends no options but its own, and would send an image here as JSON text.
    const wellworn = { images: images.map(({ data, mimeType }) => ({ data, mimeType })) };
    return { type, value: text + NOT_SHOWN, providerOptions: { wellworn } };
  }
  /** Neither version's types have the other's current form. @type {any[]} */
  const pictures = images.map(({ data, mimeType: mediaType }) =>
    isVersion6 ? { type: "image-data", data, mediaType } : { type: "file", data: { type: "data", data }, mediaType },
  );
  return { type: "content", value: [{ type: "text", text }, ...pictures] };
}

/**
 * Takes the images out of either form that `toModelOutput` gives.
 * @param {Output} output
 * @returns {{ output: Output, images: Images }}
 */
function split(output) {
  if (output.type === "text" || output.type === "error-text") {
    const { wellworn, ...providerOptions } = output.providerOptions ?? {};
    if (!wellworn) return { output, images: [] };
    const images = /** @type {Images} */ (/** @type {unknown} */ (wellworn.images));
    return { output: { ...output, value: output.value.replace(NOT_SHOWN, ""), providerOptions }, images };
  }
  if (output.type !== "content") return { output, images: [] };
  /** @type {Images} */
  const images = [];
  const rest = output.value.filter((/** @type {any} */ part) => {
    const data = part.type === "image-data" ? part.data : part.data?.data;
    const isImage = typeof data === "string" && part.mediaType?.startsWith("image/");
    if (isImage) images.push({ data, mimeType: part.mediaType });
    return !isImage;
  });
  if (!images.length) return { output, images };
  const texts = rest.flatMap((it) => (it.type === "text" ? [it.text] : []));
  const isText = texts.length === rest.length;
  return { output: isText ? { type: "text", value: texts.join("\n") } : { ...output, value: rest }, images };
}
