// What a piece of work and a contender have to agree on.

/** One element, both as a person would name it and by the selector that is quickest to run. */
export interface Target {
  /** Empty for an element that even Wellworn is to find by its selector. */
  role: string;
  /** Empty for an element that has no name: it is then the first such one of its role. */
  name: string;
  css: string;
  /** It is the first of several namesakes. */
  isFirst?: boolean;
  /** An earlier turn showed its name, so it takes no look of its own if the tool can go by names. */
  known?: boolean;
}

export type Action =
  | { do: "open"; url: string; loads: true }
  | { do: "fill"; target: Target; text: string; secret?: string }
  | { do: "select"; target: Target; text: string }
  /** It `loads` a page whose address fits this glob, or `shows` the element that this selector finds. */
  | { do: "click"; target: Target; loads?: string; shows?: string }
  /** `awaits` is text that the answer will have. With `isLine`, that line is the whole answer. */
  | { do: "read"; css: string; awaits: string; isLine?: boolean };

/** What an agent can do after one look. */
export interface Turn {
  /** Words to look for, beyond the names of its targets: what a later turn will need to know. */
  also?: string[];
  actions: Action[];
}

/** One run of a piece of work, with data of its own. */
export interface Job {
  intent: string;
  url: string;
  turns: Turn[];
  /** Only the turns are timed, and then these follow. */
  closing?: Action[];
  /** Does it with no browser, and gives the last answer. */
  byHand?(client: import("./work/requests.mjs").Client): Promise<string>;
  /** Throws unless the server holds what the run should have left, and the answer agrees with it. */
  confirm(answer: string): Promise<void>;
}

export interface Work {
  name: string;
  /** For work whose jobs begin signed in. */
  signIn?: { actions: Action[]; byHand(client: import("./work/requests.mjs").Client): Promise<void> };
  /** Puts the server back as it was, and gives a job that no other run has had. */
  next(): Promise<Job>;
}

export interface Setting {
  /** The browser's executable. */
  browser: string;
  /** A browser to attach to instead, so that its protocol can be counted. */
  cdp?: string;
  /** Wellworn goes through the extension that is installed in the folder. */
  extension?: boolean;
  /** Each action is a command of its own, as a coding agent gives them. */
  inShell?: boolean;
  /** A folder for this driver alone. */
  folder: string;
  /** The steps are known, so that waits which serve only a look can be turned off. */
  scripted: boolean;
  /** Where Wellworn's binaries are. */
  binaries: string;
  secrets: Record<string, { value: string; origins: string[] }>;
}

/** A contender's running process, and its browser. */
export interface Driver {
  /** The process that stays between calls. */
  pid(): number | undefined;
  /** Takes steps that are known, and gives what they read. */
  perform(actions: Action[]): Promise<string>;
  /** The page as the tool shows it to a model. */
  observe?(): Promise<string>;
  /** Does a job as an agent that has never seen the site. */
  explore?(job: Job): Promise<string>;
  /** Having explored `first`, gives ways to do jobs like it from memory. */
  remember?(first: Job): Promise<{
    paramsFor(job: Job): object;
    replay(job: Job): Promise<string>;
    recall(job: Job): Promise<string>;
  }>;
  /** Does a job whose steps are known in as few calls as it can, after any actions that sign in. */
  atOnce?(job: Job, signIn?: Action[]): Promise<string>;
  call?(tool: string, params?: object): Promise<string>;
  /** What a model has to be told before its first call. */
  definitions?(): Promise<string>;
  transcript?: import("./transcript.mjs").Transcript;
  close(): Promise<void>;
}

export interface Contender {
  name: string;
  /** Its package in npm. */
  package?: string;
  /** It is a yardstick, and no tool that anyone would choose for this. */
  isBaseline?: boolean;
  /** It takes part only where Wellworn uses no browser either. */
  hasNoBrowser?: boolean;
  /** It is one of the two fastest peers, which alone are run beside a request plan. */
  isFastest?: boolean;
  /** It is made for a model to call, so its drivers can `explore`. */
  isForModels?: boolean;
  /** It has a session in the shell. */
  hasShell?: boolean;
  start(setting: Setting): Promise<Driver>;
}
