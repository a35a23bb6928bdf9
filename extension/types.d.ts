// What the service worker, its pages and the native host say to each other.

/** The parameters or the result of a DevTools message. */
export type Params = Record<string, any>;

export interface Command {
  id: number;
  method: string;
  params: Params;
  sessionId?: string;
}

/** A flow that a person has just shown, for them to look over. */
export interface Review {
  /** Absent if the recording made none. */
  flow?: {
    name: string;
    intent: string;
    args: Record<string, { example?: string }>;
    status: string;
  };
  steps?: string[];
  secrets?: string[];
  warnings?: string[];
  /** Why there is no flow, or why the last change was refused. */
  reason?: string;
}

export type Decision = { rename: Record<string, string> } | "approve" | "leave";

export type FromHost =
  | { type: "state"; isServing: boolean; pid: number }
  | { type: "outdated" }
  | { type: "part"; client: number; text: string; isLast: boolean }
  | { type: "closed"; client: number }
  | { type: "review"; review: Review };

export type ToHost =
  { client: number; message: Params } | { close: number } | { record: string } | { decide: Decision };

/** All that the button's popup shows. */
export interface Overview {
  link: "serving" | "waiting" | "missing";
  isStopped: boolean;
  isRecording: boolean;
  /** The tab that waits for the next session. */
  offered?: number;
  sessions: { id: number; name: string; tabs: { id: number; title: string; isLent: boolean }[] }[];
}

export type Request =
  | { type: "overview" | "stop" | "resume" }
  | { type: "lend"; tab: number; session?: number }
  | { type: "takeBack"; tab: number }
  | { type: "record"; tab: number; intent: string }
  | { type: "decide"; decision: Decision };

/** What outlasts the service worker, until Chrome exits. */
export interface Saved {
  /** By id: whether the tab was lent. */
  tabs: Record<string, boolean>;
  isStopped: boolean;
  offered?: number;
  review?: Review;
}
