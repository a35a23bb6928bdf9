// Wellworn beside its peers: the same work on the same browser binary, interleaved in one run.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { agentBrowser } from "./contenders/agent-browser.mjs";
import { devtoolsMcp } from "./contenders/devtools-mcp.mjs";
import { floor } from "./contenders/floor.mjs";
import { playwrightCore } from "./contenders/playwright-core.mjs";
import { playwrightMcp } from "./contenders/playwright-mcp.mjs";
import { tab } from "./contenders/tab.mjs";
import { wellworn } from "./contenders/wellworn.mjs";
import { Contest } from "./contest.mjs";
import { MEASURES } from "./measures.mjs";
import { byHand } from "./plans.mjs";
import { file } from "./processes.mjs";
import { chart } from "./report/chart.mjs";
import { markdown } from "./report/markdown.mjs";
import { judge } from "./report/targets.mjs";
import { serve } from "./work/index.mjs";

const CONTENDERS = {
  wellworn,
  "playwright-core": playwrightCore,
  "playwright-mcp": playwrightMcp,
  "devtools-mcp": devtoolsMcp,
  "agent-browser": agentBrowser,
  tab,
  floor,
  requests: byHand,
};

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(`${message}. See scripts/bench --help.`);
  process.exit(2);
}

/**
 * @template T
 * @param {Record<string, T>} all
 * @param {string | undefined} list
 */
function pick(all, list) {
  const names = list?.split(",") ?? Object.keys(all);
  return names.map((name) => all[name] ?? refuse(`"${name}" is none of ${Object.keys(all).join(", ")}`));
}

function readOptions() {
  const [text, root] = [/** @type {const} */ ("string"), file("../..")];
  try {
    return parseArgs({
      options: {
        rounds: { type: text, default: "12" },
        only: { type: text },
        measure: { type: text },
        binaries: { type: text, default: join(root, "target/release") },
        out: { type: text, default: join(root, "target/bench") },
      },
    }).values;
  } catch (error) {
    return refuse(/** @type {Error} */ (error).message);
  }
}

/** The browser that Wellworn would choose, which `doctor` gives as `PRODUCT (PATH)`. @param {string} binaries @param {string} home */
function findBrowser(binaries, home) {
  /** @type {{checks: {name: string, detail: string}[]}} */
  const { checks } = JSON.parse(`${execFileSync(join(binaries, "wellworn"), ["doctor", "--json", "--home", home])}`);
  const [, product, path] = /^(.*) \((.*)\)$/.exec(checks.find(({ name }) => name === "browser")?.detail ?? "") ?? [];
  return { product, path };
}

const options = readOptions();
const [contenders, measures] = [pick(CONTENDERS, options.only), pick(MEASURES, options.measure)];
const [rounds, binaries, out] = [Number(options.rounds), resolve(options.binaries), options.out];
if (!Number.isInteger(rounds) || rounds < 1) refuse("--rounds takes a whole number, 1 or more");
mkdirSync(join(out, "transcripts"), { recursive: true });

const folder = mkdtempSync(join(tmpdir(), "bench-"));
const browser = findBrowser(binaries, join(folder, "doctor"));
const work = await serve(folder);
const contest = new Contest(contenders, { browser: browser.path, folder, binaries, secrets: work.secrets });
try {
  for (const measure of measures) await measure({ contest, work, rounds, warmUp: Math.min(rounds - 1, 2), out });
} finally {
  await work.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

const pinned = JSON.parse(readFileSync(file("package.json"), "utf8")).dependencies;
const results = {
  version: 1,
  machine: { cpu: cpus()[0]?.model, cores: availableParallelism(), browser: browser.product, node: process.version },
  build: basename(binaries),
  rounds,
  contenders: contenders.map(({ name, package: id, isBaseline }) => ({ name, version: id && pinned[id], isBaseline })),
  rows: contest.rows,
};
const targets = judge(results);
const table = markdown(results, targets);
writeFileSync(join(out, "results.json"), `${JSON.stringify({ ...results, targets }, null, 1)}\n`);
writeFileSync(join(out, "results.md"), table);
writeFileSync(join(out, "results.svg"), chart(results));
console.log(table);
console.error(`The JSON, this table, a chart and the agents' transcripts are in ${out}.`);

// Time is never a reason to fail. A count is, and so is a run of Wellworn's that the server did not confirm.
const hasFailed = contest.rows.some(({ entries }) => entries[wellworn.name]?.failures.length);
process.exitCode = hasFailed || targets.some(({ isCount, met }) => isCount && !met) ? 1 : 0;
