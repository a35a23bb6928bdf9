import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/lib/codemirror.css";
import "codemirror5/mode/python/python.js";
import { labelledTextarea } from "../shared.js";

const view = CodeMirror.fromTextArea(labelledTextarea(), {
  mode: "python",
  lineNumbers: true,
  autoCloseBrackets: true,
});
window.model = () => view.getValue();
