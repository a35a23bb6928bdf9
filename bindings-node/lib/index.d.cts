/// <reference lib="esnext.disposable" />

import type { CallOptions, Code, Config, Methods, Progress, Secret } from "./api.cjs";

export type * from "./api.cjs";

export interface SessionOptions extends Config {
  /**
   * Hears of each step as it ends. The next step waits for it, so it must not await a call of this session.
   * If it throws, the call stops and rejects with that.
   */
  onStep?: ((step: Progress) => unknown) | undefined;
  /** Looks up a secret that was not given, when a step first names it. It must not await a call of this session. */
  secretSource?: ((name: string) => Secret | null | undefined | Promise<Secret | null | undefined>) | undefined;
  /** The chat model for `browse`, in place of any endpoint. It must not await a call of this session. */
  model?: ((request: ModelRequest) => string | ModelReply | Promise<string | ModelReply>) | undefined;
}

/** One question to a model. It stands alone: the model needs no memory of the last. */
export interface ModelRequest {
  system: string;
  prompt: string;
  /** Screenshots, as `data:` URLs. */
  images: string[];
  maxTokens: number;
}

export interface ModelReply {
  text: string;
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  /** It ended before the model had finished. */
  cutOff?: boolean | undefined;
}

export interface Session extends Methods {}

/** One agent's browser: its own tabs, cookies and secrets. Its calls run in the order that they were made. */
export class Session implements AsyncDisposable {
  /** Checks the settings. The browser starts on first use. */
  constructor(options?: SessionOptions);
  /** Calls any tool by name. A run that halts is a report, and not an error. */
  call(tool: string, params?: unknown, options?: CallOptions): Promise<any>;
  /** Calls any of the host's methods by its snake_case name. Never let a model choose it. */
  callHost(method: string, params?: unknown, options?: CallOptions): Promise<any>;
  /** Cancels the calls that are under way, and lets go of the browser. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** A failed call. Its message gives the cause and the next move. Its name is `AbortError` if its signal stopped it. */
export class WellwornError extends Error {
  private constructor();
  readonly code: Code;
  /** Elements that the caller may have meant, each a line that starts with a ref. */
  readonly candidates: string[];
  /** For a run that was cancelled: its id, by which it can be shown or resumed. */
  readonly runId: string | undefined;
}

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  params: Record<string, unknown>;
  /** A JSON Schema. */
  result: Record<string, unknown>;
}

/** Every tool. */
export function tools(): ToolDefinition[];

/** The compact form of any tool's result, which is what a model should be shown. */
export function modelText(result: unknown): string;

export const version: string;
