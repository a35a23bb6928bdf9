/// <reference lib="esnext.disposable" />

import type { BatchParams, CallOptions, Code, Config, ExtractParams, ExtractResult, Field, Methods } from "./api.cjs";
import type { Progress, Report, Secret, Step, ToolParams } from "./api.cjs";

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

/** `"selector": "#save"` is short for `"target": {"css": "#save"}`. */
type Aimed<P> = P | ("target" extends keyof P ? Omit<P, "target"> & { selector: string } : never);

type ParamsOf<T extends keyof ToolParams> = T extends "fill_form"
  ? Omit<ToolParams[T], "fields"> & { fields: Aimed<Field>[] }
  : Aimed<ToolParams[T]>;

/** A step whose tool is known, with that tool's parameters. */
export type ToolStep = {
  [T in keyof ToolParams]: Omit<Step, "tool" | "params"> & { tool: T } & ({} extends ToolParams[T]
      ? { params?: ParamsOf<T> | undefined }
      : { params: ParamsOf<T> });
}[keyof ToolParams];

export interface Loop<S = ToolStep> extends Pick<Step, "item" | "label" | "onError" | "when"> {
  /** A list, or a placeholder such as `${OUT:found.rows}`. */
  forEach: string | readonly unknown[];
  steps: (S | Loop<S>)[];
}

/** Steps are checked against their tools, unless a tool's name is known only when the program runs. */
type Checked<T extends string> = { tool: T } & (string extends T ? Step : ToolStep);

/** What Zod, Valibot and ArkType have in common. See https://standardschema.dev. */
export interface StandardSchema<Row> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validated<Row> | Promise<Validated<Row>>;
    readonly jsonSchema?: { readonly input: (options: any) => Record<string, unknown> } | undefined;
  };
}

type Validated<Row> =
  | { readonly value: Row; readonly issues?: undefined }
  | { readonly value?: undefined; readonly issues: readonly SchemaIssue[] };

export interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export interface Session extends Omit<Methods, "batch" | "extract"> {
  /** Run steps in order, and stop at the first that fails. */
  batch<T extends string>(
    params: Omit<BatchParams, "steps"> & { steps: (Checked<T> | Loop<Checked<T>>)[] },
    options?: CallOptions,
  ): Promise<Report>;
  /** Read rows, each checked against a schema. A value that does not fit is an error, which names its row and column. */
  extract<Row>(
    params: ExtractParams & { schema: StandardSchema<Row> },
    options?: CallOptions,
  ): Promise<Omit<ExtractResult, "rows"> & { rows: Row[] }>;
  /** Read a row of fields from each match of a container. A table needs no fields. */
  extract(params?: ExtractParams, options?: CallOptions): Promise<ExtractResult>;
}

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
  /** For a run that was cancelled or halted: its id, by which it can be shown or resumed. */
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
