import Quill from "quill";
import "quill/dist/quill.snow.css";
import { OLD_LINES, host } from "../shared.js";

host.insertAdjacentHTML("beforebegin", "<p>Body</p>");
const view = new Quill(host, { theme: "snow", placeholder: "Write here" });
view.setText(OLD_LINES.join("\n"));
// Its text always ends in a line break.
window.model = () => view.getText().slice(0, -1);
