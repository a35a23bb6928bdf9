// What Wellworn means to reach, each as a ratio or a count from one run.
import { BY, OURS, WAYS_IN, median, ratio } from "./figures.mjs";

/** @typedef {import("./figures.mjs").Measure} Measure */

/**
 * @typedef {object} Verdict
 * @property {string} name
 * @property {string} goal
 * @property {number} value
 * @property {boolean} met
 * @property {boolean} isCount It does not depend on the machine.
 */

const [FORM, ADMIN, LIST, VEC] = ["30-step form", "Django admin journey", "Django user list", "Rust's Vec docs"];
const FLOOR = "CDP floor";
const JOURNEYS = [
  ["Django", ADMIN],
  ["Datasette", "Datasette query"],
  ["React", "React booking"],
];

/** @typedef {[name: string, value: number | undefined, "≥" | "≤" | "<", limit: number, isCount?: true]} Target */

/** @type {(...parts: Target) => Target} */
const target = (...parts) => parts;

/**
 * Those that the run has the figures for.
 * @param {import("./figures.mjs").Results} results
 * @returns {Verdict[]}
 */
export function judge({ rows, contenders }) {
  const peers = contenders.filter(({ name, isBaseline }) => name !== OURS && !isBaseline).map(({ name }) => name);
  /** @type {(kind: string, work: string, name?: string) => import("./figures.mjs").Sample[] | undefined} */
  const of = (kind, work, name = OURS) =>
    rows.find((row) => row.kind === kind && row.work === work)?.entries[name]?.samples;
  /** How many times ours the best of the rivals takes. @type {(kind: string, work: string, by: Measure, rivals?: string[], ourKind?: string) => number} */
  const lead = (kind, work, by, rivals = peers, ourKind = kind) =>
    Math.min(...rivals.flatMap((rival) => ratio(of(kind, work, rival), of(ourKind, work), by) ?? []));
  /** @type {(kind: string, work: string, by: Measure, rival: string) => number | undefined} */
  const lag = (kind, work, by, rival) => ratio(of(kind, work), of(kind, work, rival), by);

  /** @type {Target[]} */
  const targets = [
    ["A step: playwright-core's time ÷ ours", lead("step", FORM, BY.ms, ["playwright-core"]), "≥", 5],
    ["A step: agent-browser's time ÷ ours", lead("step", FORM, BY.ms, ["agent-browser"]), "≥", 2],
    ["A command in the shell: agent-browser's time ÷ ours", lead("command", FORM, BY.ms), "≥", 1],
    [
      "A step: the extension's time ÷ a port's",
      ratio(of("relay", WAYS_IN.relay), of("relay", WAYS_IN.port), BY.ms),
      "≤",
      1.5,
    ],
    ...JOURNEYS.map(([name, work]) =>
      target(`${name}, replayed: the fastest peer's time ÷ ours`, lead("replayed", work, BY.ms), "≥", 1.1),
    ),
    ...JOURNEYS.slice(0, 2).flatMap(([name, work]) => [
      target(`${name}, no browser: the fastest peer's time ÷ ours`, lead("requests", work, BY.ms), "≥", 4),
      target(
        `${name}, no browser: our time ÷ plain requests'`,
        lag("requests", work, BY.ms, "Plain requests"),
        "≤",
        1.25,
      ),
    ]),
    ["Django, steps known: our calls", median(of("first", ADMIN), BY.calls), "≤", 1, true],
    ["Django, steps known: Playwright MCP's tokens ÷ ours", lead("first", ADMIN, BY.tokens), "≥", 1, true],
    ["Django, replayed: our time ÷ the floor's", lag("replayed", ADMIN, BY.ms, FLOOR), "≤", 1.1],
    ["Django, cold: the best peer's calls ÷ ours", lead("cold", ADMIN, BY.calls), "≥", 1, true],
    ["Django, cold: the best peer's tokens ÷ ours", lead("cold", ADMIN, BY.tokens), "≥", 2, true],
    ["Django, known task: our calls", median(of("known", ADMIN), BY.calls), "≤", 2, true],
    [
      "Django, known task: the best peer's tokens ÷ ours",
      lead("cold", ADMIN, BY.tokens, peers, "known"),
      "≥",
      10,
      true,
    ],
    ["The user list: the best peer's tokens ÷ ours", lead("observe", LIST, BY.tokens), "≥", 15, true],
    ["The user list: the fastest peer's time ÷ ours", lead("observe", LIST, BY.ms), "≥", 5],
    ["The Vec docs: our tokens", median(of("observe", VEC), BY.tokens), "≤", 800, true],
    ["The Vec docs: the fastest peer's time ÷ ours", lead("observe", VEC, BY.ms), "≥", 5],
    ["Cold start: our time ÷ the floor's", lag("start", "first page", BY.ms, FLOOR), "≤", 1.15],
    ["Memory: ours ÷ agent-browser's", lag("replayed", ADMIN, BY.mb, "agent-browser"), "≤", 1],
    ["Memory: MB for each further session", median(of("sessions", "each further one"), BY.mb), "<", 1],
  ];
  return targets.flatMap(([name, value, relation, limit, isCount = false]) => {
    if (value === undefined || !Number.isFinite(value)) return [];
    const met = { "≥": value >= limit, "≤": value <= limit, "<": value < limit }[relation];
    return { name, goal: `${relation} ${limit}`, value, met, isCount };
  });
}
