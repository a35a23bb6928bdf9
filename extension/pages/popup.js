// The button's popup: which session has which tab, and the person's say over that.

import { ask, make, part } from "./parts.js";

/** @import {Overview, Request} from "../types.js" */

const STATES = {
  serving: ["Ready", ""],
  waiting: ["Waiting", "Another Chrome profile has the extension too, and Wellworn is using that one."],
  missing: ["Not connected", "Run “wellworn extension install” in a terminal, and wait a few seconds."],
  stopped: ["Stopped", "No session can use this browser until you resume."],
};

const [active] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
const tab = active?.id ?? -1;
const isWebPage = /^https?:/.test(active?.url ?? "");

/**
 * @param {string} words
 * @param {Request} request
 */
const button = (words, request) => make("button", { type: "button", onclick: () => ask(request) }, words);

/**
 * @param {Overview["sessions"][number]} session
 * @param {boolean} canLend
 */
function card({ id, name, tabs }, canLend) {
  const heading = make("span", { className: "grow" }, make("b", {}, `Wellworn ${id}`), " ", make("small", {}, name));
  const lend = canLend ? [button("Lend this tab", { type: "lend", tab, session: id })] : [];
  const lines = tabs.map(({ id, title, isLent }) =>
    make(
      "div",
      { className: "row" },
      make("span", { className: "grow", title }, title),
      button(isLent ? "Take back" : "Take over", { type: "takeBack", tab: id }),
    ),
  );
  return make("li", {}, make("div", { className: "row" }, heading, ...lend), ...lines);
}

/**
 * @param {Overview} overview
 * @param {boolean} canLend
 */
function offer({ offered, sessions }, canLend) {
  /** @param {string} words */
  const say = (words) => make("span", { className: "grow note" }, words);
  if (offered !== undefined) {
    const which = offered === tab ? "This tab" : "A tab";
    return [say(`${which} will go to the next session.`), button("Keep it", { type: "takeBack", tab: offered })];
  }
  const lend = canLend ? [button("Lend to the next one", { type: "lend", tab })] : [];
  return sessions.length ? [] : [say("None is running."), ...lend];
}

async function draw() {
  /** @type {Overview} */
  const overview = await ask({ type: "overview" });
  const { link, isStopped, isRecording, sessions } = overview;
  const state = isStopped ? "stopped" : link;
  const canLend = isWebPage && !sessions.some(({ tabs }) => tabs.some(({ id }) => id === tab));
  Object.assign(part("status", HTMLOutputElement), { value: STATES[state][0], className: `badge ${state}` });
  part("advice", HTMLElement).textContent = STATES[state][1];
  for (const id of ["working", "record", "stop"]) part(id, HTMLElement).hidden = state !== "serving";
  part("resume", HTMLElement).hidden = !isStopped;
  part("sessions", HTMLElement).replaceChildren(...sessions.map((session) => card(session, canLend)));
  part("next", HTMLElement).replaceChildren(...offer(overview, canLend));
  const start = part("start", HTMLButtonElement);
  start.disabled = isRecording || !canLend;
  start.title = isRecording ? "A recording is under way." : canLend ? "" : "Open a web page that no session has.";
}

part("stop", HTMLElement).onclick = () => ask({ type: "stop" });
part("resume", HTMLElement).onclick = () => ask({ type: "resume" });
part("record", HTMLFormElement).onsubmit = async (event) => {
  event.preventDefault();
  await ask({ type: "record", tab, intent: part("intent", HTMLInputElement).value });
  close();
};
chrome.storage.session.onChanged.addListener(draw);
draw();
