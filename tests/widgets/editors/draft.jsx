import { ContentState, Editor, EditorState } from "draft-js";
import "draft-js/dist/Draft.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { OLD_LINES, host } from "../shared.js";

function Page() {
  const [state, setState] = useState(EditorState.createWithContent(ContentState.createFromText(OLD_LINES.join("\n"))));
  window.model = () => state.getCurrentContent().getPlainText();
  return <Editor editorState={state} onChange={setState} ariaLabel="Body" placeholder="Write here" />;
}

createRoot(host).render(<Page />);
