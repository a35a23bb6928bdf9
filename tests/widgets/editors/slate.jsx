import { createRoot } from "react-dom/client";
import { Node, createEditor } from "slate";
import { Editable, Slate, withReact } from "slate-react";
import { OLD_LINES, host } from "../shared.js";

const editor = withReact(createEditor());
createRoot(host).render(
  <Slate editor={editor} initialValue={OLD_LINES.map((text) => ({ children: [{ text }] }))}>
    <Editable aria-label="Body" placeholder="Write here" />
  </Slate>,
);
window.model = () => editor.children.map(Node.string).join("\n");
