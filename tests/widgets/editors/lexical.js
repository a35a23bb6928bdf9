import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { OLD_LINES, host } from "../shared.js";

Object.assign(host, { contentEditable: true, ariaLabel: "Body" });
const view = createEditor({ namespace: "sample", onError: reportError });
view.setRootElement(host);
registerRichText(view);
view.update(() => $getRoot().append(...OLD_LINES.map((line) => $createParagraphNode().append($createTextNode(line)))));
const lines = () => Array.from($getRoot().getChildren(), (paragraph) => paragraph.getTextContent());
window.model = () => view.read(lines).join("\n");
