import type { ModelMessage, ToolSet } from "ai";

import type { Session, Toolset } from "./index.cjs";

/** The `tools` of `generateText`, `streamText` or an agent. Each one's output is a `ReplyResult`. */
export function tools(session: Session, options?: { toolset?: Toolset }): Promise<ToolSet>;

/**
 * The `prepareStep` for a model behind Chat Completions. That API takes no image in a tool's result, so this moves each
 * to a user's message.
 */
export function showScreenshots(step: { messages: ModelMessage[] }): { messages: ModelMessage[] };
