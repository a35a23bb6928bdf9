// The flow that a person has just shown. It is a page of the extension's, where no site can press Approve.

import { ask, make, part } from "./parts.js";

/** @import {Decision, Saved} from "../types.js" */

/** @param {Decision} decision */
const decide = (decision) => ask({ type: "decide", decision });

/**
 * @param {HTMLElement} grid
 * @param {string} name
 * @param {string} value
 */
function addFields(grid, name, value) {
  grid.append(make("input", { value: name, placeholder: "name", ariaLabel: value ? `Name for ${value}` : "New name" }));
  const field = make("input", { value, placeholder: "value", ariaLabel: name ? `Value of ${name}` : "New value" });
  // A field of one line would lose the line breaks of its value.
  if (name) [field.readOnly, field.dataset.whole] = [true, value];
  grid.append(field);
}

async function draw() {
  /** @type {{saved?: Saved}} */
  const { saved } = await chrome.storage.session.get("saved");
  const { flow, steps = [], secrets = [], warnings = [], reason = "" } = saved?.review ?? {};
  const isReady = flow?.status === "ready";
  part("title", HTMLElement).textContent = flow?.intent ?? "No flow was saved";
  part("problem", HTMLElement).textContent = reason;
  part("flow", HTMLElement).hidden = !flow;
  if (!flow) return;
  const [value, className] = isReady ? ["Ready", "badge serving"] : ["Needs your approval", "badge waiting"];
  Object.assign(part("status", HTMLOutputElement), { value, className });
  /** @param {string[]} texts */
  const items = (texts) => texts.map((text) => make("li", {}, text));
  part("steps", HTMLElement).replaceChildren(...items(steps));
  const grid = part("args", HTMLElement);
  grid.replaceChildren();
  for (const [name, { example = "" }] of Object.entries(flow.args)) addFields(grid, name, example);
  addFields(grid, "", "");
  const notes = [...secrets.map((name) => `It needs the secret “${name}”. What you typed was not kept.`), ...warnings];
  part("notes", HTMLElement).replaceChildren(...items(notes));
  part("needs", HTMLElement).hidden = !notes.length;
  part("decision", HTMLElement).hidden = isReady;
  part("usage", HTMLElement).hidden = !isReady;
  part("command", HTMLElement).textContent = `wellworn flows run ${flow.name} --extension`;
}

const form = part("names", HTMLFormElement);
form.onsubmit = (event) => {
  event.preventDefault();
  const texts = [...form.querySelectorAll("input")].map(({ value, dataset }) => dataset.whole ?? value);
  const pairs = texts.flatMap((name, n) => (n % 2 === 0 && name.trim() ? [[name.trim(), texts[n + 1]]] : []));
  decide({ rename: Object.fromEntries(pairs) });
};
// What is approved must be what is shown.
form.oninput = () => void (part("approve", HTMLButtonElement).disabled = true);
part("approve", HTMLElement).onclick = () => decide("approve");
part("leave", HTMLElement).onclick = () => decide("leave").then(close);
chrome.storage.session.onChanged.addListener(({ saved }) => {
  const [before, now] = /** @type {(Saved | undefined)[]} */ ([saved?.oldValue, saved?.newValue]);
  if (JSON.stringify(before?.review) !== JSON.stringify(now?.review)) draw();
});
form.addEventListener("submit", () => void (part("approve", HTMLButtonElement).disabled = false));
draw();
