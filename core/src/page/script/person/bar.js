// The bar that shows a person that they are being recorded. It is in a closed shadow root, where nothing that reads the
// page goes, and it is built without markup or inline styles, which a page's security policy may forbid.

import { ignoreHost } from "../dom/closed_roots.js";

/** @import {Mode} from "../types.js" */

/** @typedef {"done" | "text" | "rows" | "steps" | "move"} Control */

const STYLE = `
  :host { all: initial !important; }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }
  .layer { all: initial; position: fixed; inset: 0; z-index: 2147483647; pointer-events: none; }
  .outline { position: absolute; border: 2px solid #e8772e; border-radius: 4px; background: #e8772e22; }
  section {
    position: absolute; bottom: 14px; left: 50%; translate: -50%; width: min(600px, 100vw - 16px); padding: 6px;
    border: 1px solid #ffffff30; border-radius: 12px; color: #f1ece5; background: #26211c; pointer-events: auto;
    box-shadow: 0 4px 18px #0005; font: 13px/1.4 system-ui, sans-serif; direction: ltr; user-select: none;
  }
  section.top { top: 14px; bottom: auto; }
  .row { display: flex; gap: 6px; align-items: center; }
  .dot { flex: none; width: 10px; height: 10px; margin: 0 2px 0 8px; border-radius: 50%; background: #ff5a47; }
  ol { max-height: 40vh; margin: 0 0 6px; padding: 4px 10px 8px 34px; overflow: auto; border-bottom: 1px solid #ffffff24; }
  li { padding: 2px 0; overflow-wrap: anywhere; }
  li::marker { color: #b0a69a; }
  button {
    all: unset; flex: none; padding: 5px 10px; border-radius: 7px; background: #ffffff14; white-space: nowrap; cursor: pointer;
  }
  button:hover { background: #ffffff2b; }
  button:focus-visible { outline: 2px solid #e8772e; }
  button[aria-pressed=true] { color: #26211c; background: #f1ece5; }
  .steps { flex: 1; min-width: 0; overflow: hidden; background: none; text-overflow: ellipsis; }
  .done, .done:hover { color: #fff; background: #b4531a; font-weight: 600; }
  @media (width < 480px) { .text, .rows { display: none; } }`;

/** @type {Record<Control, string>} */
const LABELS = { steps: "", text: "Keep text", rows: "Keep table", move: "↕", done: "Done" };
/** @type {Partial<Record<Mode, string>>} */
const PROMPTS = { text: "Click the text to keep.", rows: "Click the table or list to keep.", busy: "One moment…" };

/** @type {ReturnType<typeof build> | null} */
let bar = null;

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = /** @type {HTMLElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", tag));
  element.className = className;
  element.append(...children);
  return element;
}

function build() {
  const controls = /** @type {Control[]} */ (Object.keys(LABELS));
  const buttons = new Map(controls.map((control) => [control, make("button", control, LABELS[control])]));
  buttons.get("move")?.setAttribute("aria-label", "Move the bar");
  const [host, list, mark] = [make("wellworn-bar", ""), make("ol", ""), make("div", "outline")];
  const panel = make("section", "", list, make("div", "row", make("span", "dot"), ...buttons.values()));
  const layer = make("div", "layer", mark, panel);
  [panel.ariaLabel, layer.popover, list.hidden, mark.hidden] = ["Wellworn is recording", "manual", true, true];
  // Only the top frame shows it, though any may have something outlined.
  panel.hidden = window !== top;
  const [root, sheet] = [host.attachShadow({ mode: "closed" }), new CSSStyleSheet()];
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(layer);
  ignoreHost(host);
  return { host, root, layer, panel, list, mark, buttons };
}

/** Puts it in the page, and over any dialog that has opened since. */
export function raiseBar() {
  if (!document.documentElement) return null;
  const { host, layer } = (bar ??= build());
  if (host.parentNode !== document.documentElement) document.documentElement.append(host);
  layer.togglePopover(false);
  layer.togglePopover(true);
  return bar;
}

/**
 * @param {string[]} steps
 * @param {Mode} mode
 */
export function drawBar(steps, mode) {
  if (mode === "steps" || mode === "busy") outline(null);
  const drawn = window === top && raiseBar();
  if (!drawn) return;
  const { list, buttons } = drawn;
  list.replaceChildren(...steps.map((step) => make("li", "", step)));
  list.scrollTop = list.scrollHeight;
  const latest = steps.length ? `${steps.length}. ${steps.at(-1)}` : "Recording";
  buttons.get("steps")?.replaceChildren(PROMPTS[mode] ?? latest);
  for (const kind of /** @type {const} */ (["text", "rows"]))
    buttons.get(kind)?.setAttribute("aria-pressed", `${mode === kind}`);
}

/** @param {Element | null} element */
export function outline(element) {
  const mark = (element && !bar?.host.isConnected ? raiseBar() : bar)?.mark;
  if (!mark) return;
  mark.hidden = !element;
  const { x = 0, y = 0, width = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
  Object.assign(mark.style, {
    left: `${x - 3}px`,
    top: `${y - 3}px`,
    width: `${width + 6}px`,
    height: `${height + 6}px`,
  });
}

/**
 * What of the bar the event is for. It goes by place, because a modal dialog makes all else deaf, the bar too.
 * @param {Event} event
 * @returns {Control | "bar" | undefined}
 */
export function partFor(event) {
  if (!bar?.host.isConnected) return undefined;
  const { root, panel, buttons } = bar;
  const isPointed = event instanceof MouseEvent && (event.type !== "click" || event.detail > 0);
  /** @param {Element} part */
  const isAt = (part) => {
    if (!isPointed) return part.contains(root.activeElement);
    const { left, right, top, bottom } = part.getBoundingClientRect();
    return event.clientX >= left && event.clientX < right && event.clientY >= top && event.clientY < bottom;
  };
  return isAt(panel) ? ([...buttons].find(([, button]) => isAt(button))?.[0] ?? "bar") : undefined;
}

/** @param {"steps" | "move"} control */
export function rearrange(control) {
  if (control === "move") bar?.panel.classList.toggle("top");
  else bar?.list.toggleAttribute("hidden");
}

export function removeBar() {
  bar?.host.remove();
  bar = null;
}
