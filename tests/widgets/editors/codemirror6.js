import { python } from "@codemirror/lang-python";
import { EditorView, basicSetup } from "codemirror";
import { OLD_LINES, host } from "../shared.js";

const extensions = [basicSetup, python(), EditorView.contentAttributes.of({ "aria-label": "Body" })];
const view = new EditorView({ doc: OLD_LINES.join("\n"), extensions, parent: host });
window.model = () => view.state.doc.toString();
