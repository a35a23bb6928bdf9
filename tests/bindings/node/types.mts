// Only type-checked: the declarations accept what is right, and refuse what is wrong.
import { type Report, Session, WellwornError } from "wellworn";
import { z } from "zod";

await using session = new Session({ policy: { runJs: false }, secrets: { pass: { totp: "ABCD" } } });

const report: Report = await session.batch({
  steps: [{ tool: "reload", expect: [{ assert: "url", path: "/", onFail: { retry: { max: 1, delayMs: 9 } } }] }],
});
report.failure?.recovery satisfies "resume" | "restart" | "verify_first" | undefined;
await session.humanWait({ timeoutMs: 1, signal: AbortSignal.timeout(1) });
await session.scout().catch((error) => error instanceof WellwornError && error.code === "NO_BROWSER");

// @ts-expect-error A click needs a target.
await session.click({});
// @ts-expect-error There is no such button.
await session.click({ target: "e1", button: "fourth" });
// @ts-expect-error There is no such setting.
new Session({ policy: { run_js: false } });

await session.batch({
  steps: [
    { tool: "fill_form", params: { fields: [{ selector: "#item", value: "mop" }] } },
    { forEach: "${OUT:found.rows}", steps: [{ tool: "click", params: { selector: "#go" } }] },
  ],
});
const built = [{ tool: "click", params: { target: "e1" } }];
await session.batch({ steps: built });
// @ts-expect-error There is no such tool.
await session.batch({ steps: [{ tool: "clik" }] });
// @ts-expect-error Nor is there in a loop.
await session.batch({ steps: [{ forEach: [1], steps: [{ tool: "clik" }] }] });
// @ts-expect-error It types text.
await session.batch({ steps: [{ tool: "type", params: { target: "e1", words: "mop" } }] });

const schema = z.object({ price: z.number() });
(await session.extract({ container: "table", schema })).rows[0].price satisfies number;
