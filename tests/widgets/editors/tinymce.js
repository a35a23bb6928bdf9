import { OLD_LINES, labelledTextarea } from "../shared.js";

const target = labelledTextarea();
target.value = OLD_LINES.join("<br>");
const script = Object.assign(document.createElement("script"), { src: "tinymce/tinymce.min.js" });
script.onload = async () => {
  const [view] = await window.tinymce.init({ target, license_key: "gpl", promotion: false });
  // HTML can keep a run of spaces only as no-break spaces.
  window.model = () => view.getContent({ format: "text" }).replaceAll("\u00a0", " ");
};
document.head.append(script);
