import { exampleSetup } from "prosemirror-example-setup";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import { OLD_LINES, host } from "../shared.js";

const paragraphs = OLD_LINES.map((line) => schema.node("paragraph", null, schema.text(line)));
const plugins = exampleSetup({ schema, menuBar: false });
const state = EditorState.create({ doc: schema.node("doc", null, paragraphs), plugins });
const view = new EditorView(host, { state, attributes: { "aria-label": "Body" } });
window.model = () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n");
