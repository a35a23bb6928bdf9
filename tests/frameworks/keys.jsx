// Fields whose keys are heard in each of the ways that React has, and one whose keys are not.
import { useEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { createRoot } from "react-dom/client";

window.heard = [];
const hear = (event) => window.heard.push(event.target.ariaLabel);

function Nested() {
  const host = useRef(null);
  useEffect(() => createRoot(host.current).render(<input aria-label="Nested" />), []);
  return <div ref={host} />;
}

createRoot(document.getElementById("root")).render(
  <>
    <input aria-label="Plain" onInput={hear} />
    <input aria-label="Own" onKeyUp={hear} />
    <div onKeyDownCapture={hear}>
      {createPortal(<input aria-label="Portal" />, document.body)}
      <Nested />
    </div>
  </>,
);
