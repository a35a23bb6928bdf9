// What every editor and grid starts with. Each page sets `model` to a function that gives the widget's own data.

export const host = document.getElementById("host");
export const OLD_LINES = ["old first line", "old second line"];

export const COLUMNS = ["Name", ...Array.from({ length: 19 }, (_, i) => `Week ${String.fromCharCode(65 + i)}`)];
export const ROWS = Array.from({ length: 1000 }, (_, y) =>
  Object.fromEntries(COLUMNS.map((column, x) => [column, x ? `${(y * 31 + x * 17) % 997}` : `part-${y}`])),
);

/** The field of a form that an editor takes the place of. */
export function labelledTextarea() {
  host.innerHTML = '<label for="body">Body</label><textarea id="body"></textarea>';
  host.lastChild.value = OLD_LINES.join("\n");
  return host.lastChild;
}
