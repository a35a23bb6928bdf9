// The least that the browser allows: hand-written CDP from the harness's own process, pipelined, with no checks.
import { Connection, launch } from "../protocol.mjs";

/** @import { Action, Contender } from "../types.js" */

/** Each runs in the page, on the element. */
const IN_PAGE = {
  fill: "(element) => element.focus()",
  select:
    "(element, text) => void ((element.value = text), element.dispatchEvent(new Event('change', {bubbles: true})))",
  click: `(element) => {
    element.scrollIntoViewIfNeeded();
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }`,
  read: "(element) => element.innerText",
};

/** Gives the element once it is there and holds the text. */
const ELEMENT = `async (css, text) => {
  const now = () => [document.querySelector(css)].find((element) => element?.textContent.includes(text));
  while (!now()) await new Promise((changed) => new MutationObserver(changed).observe(document, { subtree: true, childList: true, characterData: true }));
  return now();
}`;

const PARSED = "document.readyState === 'loading' && new Promise((done) => addEventListener('DOMContentLoaded', done))";

/** @type {Contender} */
export const floor = {
  name: "CDP floor",
  isBaseline: true,
  async start({ browser, cdp, folder }) {
    const own = cdp ? undefined : launch(browser, folder, "--remote-debugging-pipe");
    const connection = own ? Connection.overPipes(own.child) : await Connection.overSocket(cdp ?? "");
    const { targetId } = await connection.send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await connection.send("Target.attachToTarget", { targetId, flatten: true });
    /** @type {Connection["send"]} */
    const send = (method, params) => connection.send(method, params, sessionId);
    send("Page.enable");

    /** @param {string} expression */
    const evaluate = async (expression) =>
      (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).result.value;

    /** @param {Exclude<Action, {do: "open"}>} action */
    function inPage(action) {
      const [css, awaits] = action.do === "read" ? [action.css, action.awaits] : [action.target.css, ""];
      const found = `(${ELEMENT})(${JSON.stringify(css)}, ${JSON.stringify(awaits)})`;
      const text = JSON.stringify("text" in action ? action.text : "");
      return evaluate(`${found}.then((element) => (${IN_PAGE[action.do]})(element, ${text}))`);
    }

    /** Resolves once a page that has yet to arrive is parsed. */
    const nextPage = () =>
      new Promise((parsed) =>
        connection.once("Page.frameNavigated", () => connection.once("Page.domContentEventFired", parsed)),
      );

    /** @param {Action} action */
    async function perform(action) {
      if (action.do === "open") {
        // A first page can be parsed before `Page.enable` reaches it, so this does not go by events.
        await send("Page.navigate", { url: action.url });
        await evaluate(PARSED);
        return "";
      }
      const parsed = "loads" in action && nextPage();
      const found = await inPage(action);
      if (action.do === "fill") await send("Input.insertText", { text: action.text });
      if (action.do === "click") {
        const event = { ...found, button: "left", clickCount: 1 };
        await Promise.all(
          ["mousePressed", "mouseReleased"].map((type) => send("Input.dispatchMouseEvent", { type, ...event })),
        );
      }
      await parsed;
      return action.do === "read" ? found : "";
    }

    return {
      pid: () => undefined,
      async perform(actions) {
        let read = "";
        for (const action of actions) read += await perform(action);
        return read;
      },
      async close() {
        connection.close();
        await own?.close();
      },
    };
  },
};
