import type { ToolSet } from "ai";

import type { Session, Toolset } from "./index.cjs";

/** The `tools` of `generateText`, `streamText` or an agent. Each one's output is a `ReplyResult`. */
export function tools(session: Session, options?: { toolset?: Toolset }): Promise<ToolSet>;
