// The shapes of the script's entry points. What they take and give is generated from `page/calls/`.

import type * as Replies from "./generated/replies.js";
import type * as Requests from "./generated/requests.js";

export type {
  Limits,
  Locator,
  Pace,
  Point,
  RecordRequest,
  RowKey,
  Unchanged,
  WantedRows,
} from "./generated/requests.js";
export type {
  Aimed,
  Area,
  Brief,
  Cause,
  Deed,
  Facts,
  Found,
  Handled,
  Kind as AnyKind,
  Likeness,
  Mode,
  Notice,
  NotReady,
  OutlineLine,
  Reaction,
  Reading,
  Settled,
  Sign,
  Verdict,
  Zone,
} from "./generated/replies.js";

export type Call<Name extends keyof Requests.Calls> = (request: Requests.Calls[Name]) => Replies.Calls[Name];

export type AsyncCall<Name extends keyof Requests.Calls> = (
  request: Requests.Calls[Name],
) => Promise<Replies.Calls[Name]>;

export type NodeCall<Name extends keyof Requests.NodeCalls> = (node: Node) => Replies.NodeCalls[Name];

export type Operation<Name extends keyof Requests.Operations> = (
  element: Element,
  request: Requests.Operations[Name],
) => Replies.NotReady | ({ status: "ready" } & Replies.Operations[Name]);

/** The function that a whole bundle comes to. */
export type Entry<Name extends keyof Requests.Functions> = (
  request: Requests.Functions[Name],
) => Replies.Functions[Name];

export type Operations = { [Name in keyof Requests.Operations]: Operation<Name> };

export type Calls = { [Name in keyof Requests.Calls]: Call<Name> | AsyncCall<Name> } & {
  [Name in keyof Requests.NodeCalls]: NodeCall<Name>;
};

/** What `hook.js` tells the isolated world. Each time is in milliseconds until the last such timer fires, or 0. */
export interface HookStatus {
  /** Timers that the step's input set. */
  byInput: number;
  /** Timers that any typing set. */
  byTyping: number;
  /** Timers that were set during the step, by whatever cause. */
  byStep: number;
  /** The delay of the timer that fires next, if the step waits for it and it is a good while off. Otherwise 0. */
  skippableDelay: number;
  printed: boolean;
  toldServiceWorker?: boolean;
  causeOfFrames: number;
}
