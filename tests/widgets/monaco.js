import { editor } from "monaco-editor";
import { OLD_LINES, host } from "./shared.js";

export function createMonaco(options) {
  window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob())) };
  const view = editor.create(host, { value: OLD_LINES.join("\n"), language: "python", ariaLabel: "Body", ...options });
  window.model = () => view.getValue();
}
