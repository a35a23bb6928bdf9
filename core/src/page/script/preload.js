// Runs in the isolated world before any of the page's code, so that its listeners come first.

/** @import {Bridge} from "./dom/bridge.js" */

/** @returns {Bridge} */
function openBridge() {
  const guarded = `pointerover pointermove pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu
    keydown keypress keyup beforeinput input`.split(/\s+/);
  /** @param {Event} event */
  const onInput = (event) => {
    if (!event.isTrusted) return;
    if (event instanceof PointerEvent && /over|move/.test(event.type))
      opened.pointer = { x: event.clientX, y: event.clientY };
    if (event.type === "pointermove") [opened.movedOver] = event.composedPath();
    opened.guard?.(event);
  };
  /** @param {Event} event */
  const onInvalid = ({ target }) => {
    const field = /** @type {HTMLInputElement} */ (target);
    opened.refused.set(field, field.validationMessage);
  };
  let [served, listeners] = [document, new AbortController()];
  /** @type {Bridge} */
  const opened = {
    line: null,
    closedRoots: new WeakMap(),
    refused: new Map(),
    guard: null,
    pointer: null,
    movedOver: null,
    // Called again before each action, because `document.open()` removes every listener.
    listen() {
      // A popup's first page inherits the blank page's window, whose listeners then stay and never fire.
      if (served !== document) {
        listeners.abort();
        [served, listeners] = [document, new AbortController()];
      }
      const options = { capture: true, signal: listeners.signal };
      for (const type of guarded) addEventListener(type, onInput, options);
      addEventListener("invalid", onInvalid, options);
    },
  };
  /** @param {Event} event */
  const onHello = (event) => {
    const line = /** @type {Comment} */ (/** @type {MouseEvent} */ (event).relatedTarget);
    opened.line = line;
    // An event cannot carry a closed root, so the hook puts the line inside it for an instant.
    line.addEventListener("root", () => {
      const root = line.parentNode;
      if (root instanceof ShadowRoot) opened.closedRoots.set(root.host, root);
    });
  };
  if (document.readyState === "loading" || location.href === "about:blank") {
    addEventListener("wellworn", onHello, { once: true });
  }
  return opened;
}

const world = /** @type {{wellwornBridge?: Bridge}} */ (globalThis);
(world.wellwornBridge ??= openBridge()).listen();
