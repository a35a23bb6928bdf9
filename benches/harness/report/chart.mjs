// The main results as one SVG: a small bar chart for each, on a linear scale of its own.
import { BY, OURS, median, shown } from "./figures.mjs";

/** @type {[kind: string, work: string, import("./figures.mjs").Measure, title: string][]} */
const PANELS = [
  ["step", "30-step form", BY.ms, "One step of a form, ms"],
  ["replayed", "Django admin journey", BY.ms, "Django admin journey, replayed, ms"],
  ["replayed", "Datasette query", BY.ms, "Datasette query, replayed, ms"],
  ["replayed", "React booking", BY.ms, "React booking, replayed, ms"],
  ["requests", "Django admin journey", BY.ms, "Django admin journey, Wellworn with no browser, ms"],
  ["requests", "Gitea issue", BY.ms, "Gitea issue, Wellworn with no browser, ms"],
  ["cold", "Django admin journey", BY.tokens, "Django admin journey, cold, tokens"],
  ["observe", "Django user list", BY.tokens, "Observe the user list, tokens"],
  ["observe", "Django user list", BY.ms, "Observe the user list, ms"],
  ["observe", "Rust's Vec docs", BY.ms, "Observe Rust's Vec docs, ms"],
  ["start", "first page", BY.ms, "Cold start, ms"],
  ["replayed", "Django admin journey", BY.mb, "Driver memory, MB"],
];

const [COLUMNS, WIDTH, LINE, LABEL, BAR] = [2, 440, 19, 140, 230];
const STYLE = `text { font: 12px system-ui, sans-serif; fill: #24292f } .title { font-weight: 600; font-size: 13px }
.ours { fill: #0b6bcb } .peer { fill: #8c959f } .baseline { fill: #d0d7de }`;

/** @param {string} text */
const xml = (text) => text.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @param {import("./figures.mjs").Results} results */
export function chart({ rows, contenders }) {
  const panels = PANELS.map(([kind, work, measure, title]) => {
    const entries = rows.find((row) => row.kind === kind && row.work === work)?.entries ?? {};
    const bars = contenders.flatMap(({ name, isBaseline }) => {
      const value = median(entries[name]?.samples, measure);
      return value ? { name, value, look: name === OURS ? "ours" : isBaseline ? "baseline" : "peer" } : [];
    });
    return { title, bars: bars.sort((a, b) => a.value - b.value) };
  }).filter(({ bars }) => bars.length);

  const parts = [];
  let top = 0;
  for (let first = 0; first < panels.length; first += COLUMNS) {
    const abreast = panels.slice(first, first + COLUMNS);
    for (const [column, { title, bars }] of abreast.entries()) {
      // One that is far behind would flatten the rest, so its bar is cut short.
      const most = Math.min(bars[bars.length - 1].value, 3 * bars[Math.max(0, bars.length - 2)].value);
      parts.push(
        `<g transform="translate(${16 + column * WIDTH} ${top + 26})"><text class="title">${xml(title)}</text>`,
      );
      for (const [i, { name, value, look }] of bars.entries()) {
        const [y, width] = [(i + 1) * LINE, Math.max(1, Math.round(BAR * Math.min(1, value / most)))];
        const figure = `<text x="${LABEL + width + 5}" y="${y}">${value > most ? "… " : ""}${shown(value)}</text>`;
        const bar = `<rect class="${look}" x="${LABEL}" y="${y - 11}" width="${width}" height="13" rx="2"/>`;
        parts.push(`<text y="${y}">${xml(name)}</text>${bar}${figure}`);
      }
      parts.push("</g>");
    }
    top += (Math.max(...abreast.map(({ bars }) => bars.length)) + 2) * LINE;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${COLUMNS * WIDTH + 32}" height="${top + 12}" role="img">
<title>Wellworn beside its peers. Shorter is better.</title>
<style>${STYLE}</style>
<rect width="100%" height="100%" fill="#fff"/>
${parts.join("\n")}
</svg>
`;
}
