import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";

import * as imported from "wellworn";

import { folder, hour, node, site } from "./support.mjs";

const require = createRequire(import.meta.url);

test("import and require give the same things", () => {
  assert.deepEqual({ ...imported }, require("wellworn"));
  assert.equal(imported.version, require("wellworn/package.json").version);
  assert.ok(imported.tools().some((tool) => tool.name === "scout" && tool.params.type === "object"));
});

for (const [name, ending] of Object.entries({
  "by itself with a session left open": "",
  "in the middle of a call": `session.waitForHuman(hour); await session.humanWait(hour); process.exit();`,
})) {
  test(`a process that exits ${name} leaves nothing behind`, (t) => {
    const scratch = folder(t);
    const program = `import { Session } from "wellworn";
      const [session, hour] = [new Session({ onStep() {} }), ${JSON.stringify(hour)}];
      await session.navigate({ url: "${site}" });
      console.log((await session.scout()).title); ${ending}`;
    const { status, stdout, stderr } = node(t, ["--input-type=module", "--eval", program], { TMPDIR: scratch });
    assert.deepEqual([status, stdout], [0, "部品店\n"], stderr);
    assert.doesNotMatch(readdirSync(scratch).join(), /wellworn/);
  });
}

test("a worker that is ended in the middle of a call does not take the process down", (t) => {
  const work = `const session = new (require("wellworn").Session)(), hour = ${JSON.stringify(hour)};
    session.waitForHuman(hour);
    session.humanWait(hour).then(() => require("node:worker_threads").parentPort.postMessage(0));`;
  const program = `const worker = new (require("node:worker_threads").Worker)(${JSON.stringify(work)}, { eval: true });
    worker.on("message", () => worker.terminate().then(() => console.log("ended")));`;
  const { status, stdout, stderr } = node(t, ["--eval", program], { TMPDIR: folder(t) });
  assert.deepEqual([status, stdout], [0, "ended\n"], stderr);
});

test("await using closes the session", (t) => {
  const program = `import { Session } from "wellworn";
    let kept;
    { await using session = new Session(); kept = session; await session.listTabs(); }
    await kept.listTabs().catch((error) => console.log(error.message));`;
  // Node has the syntax from version 24.
  const { code } = require(`${process.env.TOOLS}/esbuild`).transformSync(program, { target: "node20" });
  assert.match(node(t, ["--input-type=module", "--eval", code]).stdout, /the session is closed/);
});

test("the command runs and gives its status", (t) => {
  const command = `node_modules/wellworn/${require("wellworn/package.json").bin.wellworn}`;
  assert.match(node(t, [command, "scout", site]).stdout, /button "注文"/);
  assert.equal(node(t, [command, "flows", "show", "none"]).status, 2);
});
