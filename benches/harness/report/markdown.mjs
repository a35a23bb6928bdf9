// The results as Markdown tables, with what they were measured on.
import { BY, OURS, quartiles, shown } from "./figures.mjs";

/** @typedef {import("./figures.mjs").Results} Results */

/** @typedef {[kind: string, measure: import("./figures.mjs").Measure, label: (work: string) => string]} Line */

/** @type {{title: string, lines: Line[], withSpread?: true}[]} */
const TABLES = [
  {
    title: "Time, ms",
    withSpread: true,
    lines: [
      ["step", BY.ms, (work) => `One step of the ${work}`],
      ["command", BY.ms, () => "One step as a command in the shell"],
      ["relay", BY.ms, (work) => `One step in full Chromium, ${work}`],
      ["replayed", BY.ms, (work) => `${work}, replayed`],
      ["requests", BY.ms, (work) => `${work}, Wellworn with no browser`],
      ["cold", BY.ms, (work) => `${work}, cold`],
      ["observe", BY.ms, (work) => `Observe ${work}`],
      ["start", BY.ms, (work) => `Cold start to ${work}`],
    ],
  },
  {
    title: "Calls",
    lines: [
      ["cold", BY.calls, (work) => `${work}, cold`],
      ["first", BY.calls, (work) => `${work}, steps known`],
      ["known", BY.calls, (work) => `${work}, known`],
    ],
  },
  {
    title: "Tokens",
    lines: [
      ["cold", BY.definitions, () => "Tool definitions"],
      ["cold", BY.tokens, (work) => `${work}, cold`],
      ["first", BY.tokens, (work) => `${work}, steps known, with the definitions`],
      ["known", BY.tokens, (work) => `${work}, known`],
      ["observe", BY.tokens, (work) => `Observe ${work}`],
    ],
  },
  {
    title: "Protocol",
    lines: [
      ["protocol", BY.roundTrips, (work) => `${work}, round trips`],
      ["protocol", BY.commands, (work) => `${work}, commands`],
    ],
  },
  {
    title: "Driver memory, MB",
    lines: [
      ["replayed", BY.mb, (work) => `After the ${work}`],
      ["requests", BY.mb, (work) => `After the ${work}, Wellworn with no browser`],
    ],
  },
];

/** @param {string[]} cells */
const tableRow = (cells) => `| ${cells.join(" | ")} |`;

/**
 * The best figure of a line is in bold, the baselines apart.
 * @param {Results} results
 * @param {(typeof TABLES)[number]} table
 */
function tableOf({ rows, contenders }, { title, lines, withSpread }) {
  const figures = new Map(
    lines.flatMap(([kind, measure, label]) =>
      rows
        .filter((row) => row.kind === kind)
        .map(({ work, entries }) => [
          label(work),
          contenders.map(({ name }) => quartiles(entries[name]?.samples.map(measure) ?? [])),
        ]),
    ),
  );
  const columns = [...contenders.keys()].filter((i) => [...figures.values()].some((cells) => cells[i]));
  const body = [...figures].map(([label, cells]) => {
    const best = Math.min(...cells.flatMap((cell, i) => (cell && !contenders[i].isBaseline ? cell[1] : [])));
    const cell = (/** @type {number} */ i) => {
      const [low, middle, high] = cells[i]?.map(shown) ?? [];
      const figure = cells[i]?.[1] === best ? `**${middle}**` : middle;
      return middle ? (withSpread ? `${figure} (${low}–${high})` : figure) : "";
    };
    return tableRow([label, ...columns.map(cell)]);
  });
  const head = [tableRow([title, ...columns.map((i) => contenders[i].name)]), `|---|${"--:|".repeat(columns.length)}`];
  return columns.length ? [[...head, ...body].join("\n")] : [];
}

/**
 * @param {Results} results
 * @param {import("./targets.mjs").Verdict[]} targets
 */
export function markdown(results, targets) {
  const { machine, build, rounds, contenders, rows } = results;
  const verdicts = targets.map(({ name, goal, value, met }) =>
    tableRow([name, goal, shown(value), met ? "met" : "**missed**"]),
  );
  const failures = rows.flatMap(({ kind, work, entries }) =>
    Object.entries(entries).flatMap(([name, { failures: all }]) =>
      all.length
        ? `- ${name} failed ${all.length} of its runs of ${work} (${kind}), which do not count: ${all[0]}`
        : [],
    ),
  );
  const versions = contenders.flatMap(({ name, version }) => (version ? `${name} ${version}` : []));
  return `${[
    ["| Target | Goal | Measured | |", "|---|--:|--:|---|", ...verdicts].join("\n"),
    ...TABLES.flatMap((table) => tableOf(results, table)),
    ...(failures.length ? [failures.join("\n")] : []),
    `Medians of up to ${rounds} rounds, with quartiles. ${machine.cpu}, ${machine.cores} cores; ${machine.browser}; Node.js ${machine.node}.`,
    `${[`${OURS}'s ${build} build`, ...versions].join(", ")}.`,
  ].join("\n\n")}\n`;
}
