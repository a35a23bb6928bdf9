// The live view's page: draws what the session sends, and posts what the person does.

/**
 * @typedef {object} Scene
 * @property {{id: string, label?: string, url: string}[]} tabs
 * @property {string | null} shown
 * @property {{type: string, message: string} | null} dialog
 * @property {string | null} request
 */

/** @typedef {{data: string, metadata: {deviceWidth: number, deviceHeight: number}}} Still */
/** @typedef {{type: string, phase?: string} & Record<string, unknown>} Gesture */
/** @typedef {"done" | {gesture: {tab: string, gesture: Gesture}}} Input */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function part(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`the view has no #${id}`);
  return element;
}

const picture = part("screen", HTMLImageElement);
const keyboard = part("keyboard", HTMLTextAreaElement);
const tabList = part("tabs", HTMLSelectElement);
const address = part("address", HTMLOutputElement);
const answer = part("answer", HTMLInputElement);

const BUTTONS = ["left", "middle", "right"];
/** Pixels to each of a wheel event's units: pixel, line and page. */
const WHEEL_UNITS = [1, 40, 600];

/** @type {EventSource | undefined} */
let events;
/** @type {string | null} */
let shown = null;
let viewport = { deviceWidth: 0, deviceHeight: 0 };
let heldButton = "none";
/** @type {Input[]} */
const unsent = [];
let isPosting = false;

/** @param {string | null} tab */
function connect(tab) {
  events?.close();
  events = new EventSource(tab ? `events?tab=${tab}` : "events");
  events.addEventListener("scene", ({ data }) => showScene(JSON.parse(data)));
  events.addEventListener("still", ({ data }) => showStill(JSON.parse(data)));
  events.addEventListener("error", () => {
    showScene({ tabs: [], shown: null, dialog: null, request: null });
    address.value = "Not connected. The session may have ended.";
  });
}

/** @param {Scene} scene */
function showScene({ tabs, shown: next, dialog, request }) {
  if (next !== shown) {
    // Nobody may click on one tab's picture, or go on typing its password, and reach another.
    picture.hidden = true;
    keyboard.blur();
  }
  shown = next;
  tabList.replaceChildren(...tabs.map(({ id, label, url }) => new Option(label ?? url, id, false, id === shown)));
  tabList.hidden = tabs.length < 2;
  showAddress(tabs.find(({ id }) => id === shown)?.url);
  part("request", HTMLElement).hidden = request === null;
  part("reason", HTMLElement).textContent = request;
  part("dialog", HTMLElement).hidden = !dialog;
  part("message", HTMLElement).textContent = dialog?.message ?? "";
  answer.hidden = dialog?.type !== "prompt";
}

/**
 * The origin stands out, and a user name that could pass for one is left off.
 * @param {string | undefined} text
 */
function showAddress(text) {
  const url = text && URL.canParse(text) ? new URL(text) : null;
  if (!url?.host) return address.replaceChildren(text?.slice(0, 100) ?? "No page is open.");
  const origin = Object.assign(document.createElement("b"), { textContent: url.origin });
  address.replaceChildren(origin, url.pathname.slice(0, 100));
}

/** @param {Still} still */
function showStill({ data, metadata }) {
  viewport = metadata;
  picture.src = `data:image/jpeg;base64,${data}`;
  picture.hidden = false;
}

/**
 * One post at a time keeps inputs in order. One that fails is not sent again: it may have arrived.
 * @param {Input} input
 */
async function post(input) {
  unsent.push(input);
  if (isPosting) return;
  isPosting = true;
  while (unsent.length) {
    const response = await fetch("input", { method: "POST", body: JSON.stringify(unsent.splice(0)) }).catch(() => null);
    if (!response?.ok) {
      unsent.length = 0;
      address.value = "Some input did not reach the page.";
    }
  }
  isPosting = false;
}

/** @param {Gesture} gesture */
function pass(gesture) {
  const last = unsent.at(-1);
  if (gesture.phase === "move" && typeof last === "object" && last.gesture.gesture.phase === "move") unsent.pop();
  if (shown) post({ gesture: { tab: shown, gesture } });
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const { x, y, width, height } = picture.getBoundingClientRect();
  return { x: ((clientX - x) * viewport.deviceWidth) / width, y: ((clientY - y) * viewport.deviceHeight) / height };
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return ["Alt", "Control", "Meta", "Shift"].filter((name) => event.getModifierState(name));
}

/**
 * @param {string} phase
 * @param {MouseEvent} event
 */
function passMouse(phase, event) {
  if (picture.hidden) return;
  const [button, clicks] = [heldButton, Math.min(event.detail, 3)];
  pass({ type: "mouse", phase, ...pointOf(event), button, clicks, modifiers: modifiersOf(event) });
}

picture.addEventListener("mousedown", (event) => {
  event.preventDefault();
  keyboard.focus({ preventScroll: true });
  heldButton = BUTTONS[event.button] ?? "none";
  if (heldButton !== "none") passMouse("down", event);
});
// A drag may end outside the picture.
addEventListener("mouseup", (event) => {
  if (heldButton !== "none") passMouse("up", event);
  heldButton = "none";
});
addEventListener("mousemove", (event) => {
  if (event.target === picture || heldButton !== "none") passMouse("move", event);
});
picture.addEventListener("contextmenu", (event) => event.preventDefault());
picture.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const unit = WHEEL_UNITS[event.deltaMode];
    pass({ type: "wheel", ...pointOf(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
  },
  { passive: false },
);

// Text is left to land in the text area, so that layouts, dead keys, input methods and pasting all work.
keyboard.addEventListener("keydown", (event) => {
  const { key, shiftKey } = event;
  if (key === "Escape" && shiftKey) return keyboard.blur();
  const isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const isPaste = (isCommand && key.toLowerCase() === "v") || (shiftKey && key === "Insert");
  const isPartial = event.isComposing || /^(Alt|AltGraph|Control|Meta|Shift|Dead|Process|Unidentified)$/.test(key);
  if (isPaste || isPartial || ([...key].length === 1 && !isCommand)) return;
  event.preventDefault();
  // The person's machine and the browser's may not agree on which key gives commands.
  const held = modifiersOf(event).map((name) => (name === "Control" || name === "Meta" ? "ControlOrMeta" : name));
  pass({ type: "key", chord: [...new Set(held), key].join("+") });
});

function passText() {
  if (keyboard.value) pass({ type: "text", text: keyboard.value.toWellFormed() });
  keyboard.value = "";
}

keyboard.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || passText());
keyboard.addEventListener("compositionend", passText);

/** @param {boolean} accept */
function answerDialog(accept) {
  pass({ type: "dialog", accept, text: answer.value || null });
  answer.value = "";
}

part("accept", HTMLElement).addEventListener("click", () => answerDialog(true));
part("dismiss", HTMLElement).addEventListener("click", () => answerDialog(false));
part("done", HTMLElement).addEventListener("click", () => post("done"));
tabList.addEventListener("change", () => connect(tabList.value));

// The browser takes no pictures for a view that is out of sight.
document.addEventListener("visibilitychange", () => (document.hidden ? events?.close() : connect(null)));
if (!document.hidden) connect(null);

export {};
