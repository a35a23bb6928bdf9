// The one script in the page's own world. It sees what the isolated world cannot: timers, what set off
// a request, key and press listeners, and closed shadow roots. It adds no global, and uses only built-ins that it took
// before the page ran. It steers waiting, typing and what is listed as clickable; no verdict on a step comes from it.

/** @import {HookStatus} from "./types.js" */

/**
 * @typedef {object} Timer
 * @property {number} step The step during which its chain of timers began.
 * @property {number} depth How many timers led to it.
 * @property {number} delay The delay of the whole chain.
 * @property {number} began When the chain began.
 * @property {boolean} prompted The chain began while the page was handling input.
 * @property {boolean} typed That input changed a field's text.
 */

/**
 * @typedef {object} Timeout
 * @property {string} id
 * @property {number} delay
 * @property {number} due
 * @property {Timer} timer
 * @property {() => void} fireEarly Fires it in a task of its own, unless it is cancelled first.
 */

const LONGEST_TIMER = 1100;
const LONGEST_CHAIN = 1600;
/** A chain deeper than this is a loop. */
const DEEPEST = 3;
/** A loop this quick that input set going is taken for an animation, and is waited for until it is this old. */
const [SLOWEST_FRAME, LONGEST_ANIMATION] = [20, 700];
/** A timer that is due sooner than this is not worth firing early. */
const SOON = 40;
/** A timer that is due later than this is no debounce, and is not what a step's commit is waiting for. */
const LONGEST_DELAY = 30_000;
/** A timer that is due later than this is not what a list's next rows are waiting for. */
const LONGEST_LOADING = 8000;
/** How many `await`s in a row still count as the doing of the timer that woke them. */
const MOST_HOPS = 20;
/** What may have caused a socket's frame, from the least likely to be the step's to the most. `timers.js` names them. */
const [BY_PAGE, UNCLEAR, BY_INPUT] = [1, 2, 3];
/** Bounds what is kept for a page that nobody looks at. */
const MOST_UNTOLD = 5000;
/** For `keydown`, `keyup` and `keypress`, in both phases. */
const REACT_KEY_LISTENERS = 6;

const { apply, ownKeys } = Reflect;
const [queueMicrotaskNatively, clearTimeoutNatively] = [queueMicrotask, clearTimeout];
const now = performance.now.bind(performance);
const [NativeMessageEvent, NativeCustomEvent] = [MessageEvent, CustomEvent];
const [NativeEvent, NativeUIEvent, NativeElement, NativeWeakRef] = [Event, UIEvent, Element, WeakRef];

/**
 * @param {Function | undefined} method
 * @returns {(self: unknown, ...args: unknown[]) => any}
 */
function detach(method) {
  return (self, ...args) => method && apply(method, self, args);
}

const dispatch = detach(EventTarget.prototype.dispatchEvent);
const refuse = detach(Event.prototype.preventDefault);
const append = detach(Node.prototype.appendChild);
const remove = detach(Node.prototype.removeChild);
const sourceOf = detach(Function.prototype.toString);
const startsWith = detach(String.prototype.startsWith);
const currentEvent = detach(Object.getOwnPropertyDescriptor(window, "event")?.get);
const remember = detach(WeakMap.prototype.set);
const recall = detach(WeakMap.prototype.get);
const deref = detach(WeakRef.prototype.deref);
const isConnected = detach(Object.getOwnPropertyDescriptor(Node.prototype, "isConnected")?.get);

/** @returns {any} A dictionary that nothing added to `Object.prototype` shows through. */
const table = () => ({ __proto__: null });

const line = new Comment();
const shadowRoots = new WeakMap();
/** How many each target has been given. */
const keyListeners = new WeakMap();
const pressListeners = new WeakMap();
/** @type {Record<number, WeakRef<Element>>} A ring of the press listeners that the isolated world has yet to hear of. */
let untold = table();
let nextUntold = 0;

let hasLoadListener = false;
let step = 0;
/** @type {Timer | null} */
let running = null;
/** @type {Record<string, boolean>} Timers that the step waits for, by id. */
let awaited = table();
let waiting = 0;
/** @type {Record<string, Timeout>} The one-shot timers that have yet to fire, whoever set them, by id. */
const timeouts = table();
/** The last step during which a worker was given something to do. */
let stepOfWorker = -1;
let stepOfPrinting = -1;
/** The last step whose input had the page write to its service worker. */
let stepOfServiceWorker = -1;
/** The likeliest cause of the frames that were sent during the step, or 0 if there were none. */
let causeOfFrames = 0;
/** @type {Record<string, number>} How often each kind of timer of unknown cause was set anew after firing. */
let rounds = table();
/** @type {Record<string, boolean>} */
const loops = table();

/**
 * Replaces a built-in with a proxy, which keeps its name and length.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} call
 */
function intercept(owner, name, call) {
  owner[name] = new Proxy(owner[name], /** @type {ProxyHandler<any>} */ ({ __proto__: null, apply: call }));
}

/** @param {string} id */
function release(id) {
  if (!awaited[id] && !timeouts[id]) return;
  delete timeouts[id];
  if (waiting) dispatch(line, new NativeEvent("fired"));
  if (!awaited[id]) return;
  delete awaited[id];
  if (--waiting === 0) dispatch(line, new NativeEvent("idle"));
}

/** The timer that the step waits for next, if firing it now would overtake nothing that can be seen from here. */
function nextToSkip() {
  for (const id in awaited) if (!timeouts[id]) return null;
  /** @type {Timeout | null} */
  let next = null;
  for (const id in timeouts) if (!next || timeouts[id].due < next.due) next = timeouts[id];
  return next && awaited[next.id] && next.due - now() > SOON && stepOfWorker !== step ? next : null;
}

// The browser reports the innermost function of the stack that made a request. These three names tell the
// host what is known of its cause.

/** @type {(original: Function, self: unknown, args: unknown[]) => unknown} */
const promptedRequest = (original, self, args) => apply(original, self, args);
/** @type {typeof promptedRequest} */
const unpromptedRequest = (original, self, args) => apply(original, self, args);

/** @type {typeof promptedRequest} */
const delayedRequest = (original, self, args) => apply(original, self, args);

/** The one of those three that fits what is running, if any does. */
function requester() {
  if (!running) return inUserInput() ? promptedRequest : null;
  if (running.prompted && running.depth <= DEEPEST) return running.step === step ? promptedRequest : delayedRequest;
  return isOfThisStep(running) && running.delay <= LONGEST_CHAIN ? null : unpromptedRequest;
}

/** @type {typeof promptedRequest} */
function sendRequest(original, self, args) {
  const send = requester();
  return send ? send(original, self, args) : apply(original, self, args);
}

/** @type {typeof promptedRequest} The browser tells nothing of a frame's cause, so the step asks for it at its end. */
function sendFrame(original, self, args) {
  const send = requester();
  const isByPage = send || currentEvent(window) instanceof NativeMessageEvent;
  const cause = send === promptedRequest ? BY_INPUT : isByPage ? BY_PAGE : UNCLEAR;
  if (cause > causeOfFrames) causeOfFrames = cause;
  return apply(original, self, args);
}

/**
 * All that the isolated world may want to know of the step.
 * @returns {HookStatus}
 */
function statusOfStep() {
  const told = table();
  told.byInput = told.byTyping = told.byStep = 0;
  for (const id in timeouts) {
    const { due, timer } = timeouts[id];
    const left = due - now();
    if (left <= 0 || timer.depth > DEEPEST || timer.delay > LONGEST_DELAY) continue;
    /** @param {string} kind */
    const count = (kind) => (told[kind] = left + 1 > told[kind] ? (left + 1) | 0 : told[kind]);
    if (timer.step === step && timer.prompted) count("byInput");
    if (timer.step === step && timer.delay <= LONGEST_LOADING) count("byStep");
    if (timer.typed) count("byTyping");
  }
  told.skippableDelay = (nextToSkip()?.delay ?? 0) | 0;
  told.printed = stepOfPrinting === step;
  told.toldServiceWorker = stepOfServiceWorker === step;
  told.causeOfFrames = causeOfFrames;
  return told;
}

/** @param {Timer} timer */
function isOfThisStep(timer) {
  return timer.step === step && timer.depth <= DEEPEST;
}

/**
 * Keeps a timer current through the `await`s that it wakes, which run before any other task can.
 * @param {number} hops
 */
function endTimer(hops) {
  if (hops) apply(queueMicrotaskNatively, window, [() => endTimer(hops - 1)]);
  else running = null;
}

function inUserInput() {
  const event = currentEvent(window);
  return (
    event?.isTrusted === true && (event instanceof NativeUIEvent || event.type === "submit" || event.type === "change")
  );
}

function inTyping() {
  return inUserInput() && currentEvent(window).type === "input";
}

/**
 * @param {string} name
 * @param {string} kind Keeps the ids of frames and of timeouts apart.
 * @param {boolean} repeats
 */
function watchTimers(name, kind, repeats) {
  intercept(window, name, (schedule, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(schedule, self, args);
    const delay =
      kind === "timeout" && (typeof args[1] === "number" || typeof args[1] === "string") ? +args[1] || 0 : 0;
    /** @type {Timer} */
    const timer = running
      ? { ...running, depth: running.depth + 1, delay: running.delay + delay }
      : { step, depth: 1, delay, began: now(), prompted: inUserInput(), typed: inTyping() };
    const animates = () =>
      timer.prompted && timer.step === step && delay <= SLOWEST_FRAME && now() - timer.began < LONGEST_ANIMATION;
    // After a request the cause is lost, so a loop shows only as the same timer being set again and again.
    const likeness = running || timer.prompted ? "" : `${kind} ${delay} ${sourceOf(callback).length}`;
    const round = (rounds[likeness] ?? 0) + 1;
    if (likeness && round > (delay < 20 ? 10 * DEEPEST : DEEPEST)) loops[likeness] = true;
    if (loops[likeness]) timer.depth += DEEPEST;
    let id = "";
    /** @type {(this: unknown, ...values: unknown[]) => unknown} */
    const fire = function (...values) {
      if (repeats) timer.depth++;
      if (timer.step === step) rounds[likeness] = round;
      running = timer;
      try {
        return apply(callback, this, values);
      } finally {
        endTimer(MOST_HOPS);
        if (!repeats || !animates()) release(id);
      }
    };
    args[0] = fire;
    const handle = apply(schedule, self, args);
    id = `${kind} ${handle}`;
    if (kind === "timeout" && !repeats) {
      const fireEarly = () => {
        args[0] = function (/** @type {unknown[]} */ ...values) {
          apply(clearTimeoutNatively, window, [handle]);
          if (timeouts[id]) apply(fire, this, values);
        };
        args[1] = 0;
        apply(schedule, self, args);
      };
      timeouts[id] = { id, delay, due: now() + delay, timer, fireEarly };
    }
    const short = delay <= LONGEST_TIMER && timer.delay <= LONGEST_CHAIN;
    if ((!repeats && short && isOfThisStep(timer)) || animates()) {
      awaited[id] = true;
      waiting++;
    }
    return handle;
  });
}

/**
 * @param {string} name
 * @param {string} kind
 */
function watchCancelling(name, kind) {
  intercept(window, name, (cancel, self, args) => {
    // The browser takes whatever converts to a number, such as an id that was kept in an attribute.
    if (args.length) release(`${kind} ${(args[0] = +args[0] | 0)}`);
    return apply(cancel, self, args);
  });
}

/**
 * The value of one of React's own properties, whose names end at random.
 * @param {any} node
 * @param {string} start
 */
function fromReact(node, start) {
  const names = ownKeys(node);
  for (let i = 0; i < names.length; i++)
    if (typeof names[i] === "string" && startsWith(names[i], start)) return node[names[i]];
}

/** @param {any} element */
function hasKeyProp(element) {
  const props = fromReact(element, "__reactProps$");
  for (const name in props) if (startsWith(name, "onKey") && props[name]) return true;
  return false;
}

/**
 * React listens for every key at its root, whether or not a component does. Typing by keys renders once for each.
 * @param {any} field
 */
function isHeardThroughReact(field) {
  let fiber = fromReact(field, "__reactFiber$");
  if (!fiber) return true;
  for (let depth = 0; fiber && depth < 5000; depth++, fiber = fiber.return) {
    if (typeof fiber.type === "string" && hasKeyProp(fiber.stateNode)) return true;
  }
  return !!fiber;
}

function focusHasKeyListener() {
  /** @type {any} */
  let node = document.activeElement;
  for (let inner; (inner = (node?.shadowRoot ?? recall(shadowRoots, node))?.activeElement);) node = inner;
  const field = node;
  for (let depth = 0; node && depth < 500; depth++) {
    const count = recall(keyListeners, node);
    // React marks the document even when its root is elsewhere.
    const isOnlyReacts =
      count === REACT_KEY_LISTENERS && fromReact(node, node === document ? "__reactContainer$" : "_reactListening");
    // One root may lie inside another's element.
    if (node instanceof NativeElement && hasKeyProp(node)) return true;
    if ((isOnlyReacts ? isHeardThroughReact(field) : count) || node.onkeydown || node.onkeyup || node.onkeypress)
      return true;
    node = node === document ? window : node === window ? null : (node.assignedSlot ?? node.parentNode ?? node.host);
  }
  return false;
}

/** @param {unknown} target */
function notePressListener(target) {
  if (!(target instanceof NativeElement) || recall(pressListeners, target)) return;
  remember(pressListeners, target, true);
  untold[nextUntold++ % MOST_UNTOLD] = new NativeWeakRef(target);
}

// The isolated world stops each of these events at the window.
line.addEventListener("presses", () => {
  const told = untold;
  untold = table();
  nextUntold = 0;
  for (const place in told) {
    const element = deref(told[place]);
    if (!element) continue;
    const options = /** @type {EventInit} */ ({ __proto__: null, composed: true });
    if (isConnected(element)) dispatch(element, new NativeEvent("wellwornpress", options));
    else untold[nextUntold++] = told[place];
  }
});
line.addEventListener("begin", () => {
  step++;
  waiting = causeOfFrames = 0;
  awaited = table();
  rounds = table();
});
line.addEventListener("busy?", (event) => waiting > 0 && refuse(event));
line.addEventListener("status?", () => {
  dispatch(
    line,
    new NativeCustomEvent("status", /** @type {CustomEventInit} */ ({ __proto__: null, detail: statusOfStep() })),
  );
});
line.addEventListener("skip", () => nextToSkip()?.fireEarly());
line.addEventListener("load?", (event) => {
  if (hasLoadListener || window.onload || window.onpageshow || document.onreadystatechange) refuse(event);
});
line.addEventListener("keys?", (event) => focusHasKeyListener() && refuse(event));

watchTimers("setTimeout", "timeout", false);
watchTimers("setInterval", "timeout", true);
watchTimers("requestAnimationFrame", "frame", false);
watchCancelling("clearTimeout", "timeout");
watchCancelling("clearInterval", "timeout");
watchCancelling("cancelAnimationFrame", "frame");

// What a worker does with a message cannot be seen from here, so it gets a moment in which to start.
const wait = setTimeout;
for (const kind of [Worker, globalThis.ServiceWorker]) {
  // Only a secure page has service workers.
  if (!kind) continue;
  intercept(kind.prototype, "postMessage", (post, self, args) => {
    stepOfWorker = step;
    if (kind !== Worker && step > 0 && running?.prompted !== false) stepOfServiceWorker = step;
    if (running?.prompted || inUserInput()) apply(wait, window, [() => {}, 100]);
    return apply(post, self, args);
  });
}

// A print dialog would hold the page up until a person closed it.
intercept(window, "print", () => void (stepOfPrinting = step));

/**
 * Whether a step is under way, in which the isolated world stands in for the clipboard.
 * @param {string | null} written
 */
function tellClipboard(written) {
  const init = /** @type {CustomEventInit} */ ({ __proto__: null, detail: written, cancelable: true });
  return !dispatch(line, new NativeCustomEvent("clipboard", init));
}

// Only a secure page has it.
if (globalThis.Clipboard) {
  let held = "";
  line.addEventListener("clipboardText", (event) => (held = /** @type {CustomEvent} */ (event).detail));
  intercept(Clipboard.prototype, "writeText", async (write, self, args) => {
    if (!tellClipboard(`${args[0]}`)) await apply(write, self, args);
  });
  intercept(Clipboard.prototype, "write", async (write, self, args) => {
    if (!tellClipboard(null)) return apply(write, self, args);
    const item = args[0].find((/** @type {ClipboardItem} */ it) => it.types.includes("text/plain"));
    tellClipboard(item ? await (await item.getType("text/plain")).text() : "");
  });
  intercept(Clipboard.prototype, "readText", async (read, self, args) =>
    tellClipboard(null) ? held : apply(read, self, args),
  );
  intercept(Clipboard.prototype, "read", async (read, self, args) =>
    tellClipboard(null) ? [new ClipboardItem({ "text/plain": held })] : apply(read, self, args),
  );
}

intercept(window, "fetch", sendRequest);
intercept(XMLHttpRequest.prototype, "send", sendRequest);
intercept(Navigator.prototype, "sendBeacon", sendRequest);
intercept(WebSocket.prototype, "send", sendFrame);

intercept(EventTarget.prototype, "addEventListener", (listen, self, args) => {
  const result = apply(listen, self, args);
  const type = args[0];
  const target = self ?? window;
  if (type === "keydown" || type === "keyup" || type === "keypress")
    remember(keyListeners, target, (recall(keyListeners, target) ?? 0) + 1);
  if (type === "load" || type === "pageshow" || type === "readystatechange")
    hasLoadListener ||= target === window || target === document || target instanceof NativeElement;
  if (type === "click" || type === "dblclick" || type === "mousedown" || type === "pointerdown")
    notePressListener(self);
  return result;
});

// React listens at its root, but also sets this on each element that has a handler.
for (const { prototype } of [HTMLElement, SVGElement]) {
  const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, "onclick"));
  intercept(property, "set", (set, self, args) => {
    apply(set, self, args);
    if (args[0]) notePressListener(self);
  });
  Object.defineProperty(prototype, "onclick", property);
}

const modeOf = detach(Object.getOwnPropertyDescriptor(ShadowRoot.prototype, "mode")?.get);
intercept(Element.prototype, "attachShadow", (attach, self, args) => {
  const root = apply(attach, self, args);
  if (modeOf(root) === "closed") {
    remember(shadowRoots, self, root);
    append(root, line);
    dispatch(line, new NativeEvent("root"));
    remove(root, line);
  }
  return root;
});

dispatch(window, new MouseEvent("wellworn", { relatedTarget: line }));
