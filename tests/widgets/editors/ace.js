import ace from "ace-builds";
import "ace-builds/src-noconflict/mode-python.js";
import { OLD_LINES, host } from "../shared.js";

host.insertAdjacentHTML("beforebegin", "<p>Body</p>");
const view = ace.edit(host, { value: OLD_LINES.join("\n"), mode: "ace/mode/python" });
window.model = () => view.getValue();
