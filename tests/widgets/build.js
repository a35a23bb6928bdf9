// Bundles each editor and grid, with a page of its own, into tests/pages/built/widgets/.
import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { parse } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const outdir = "../pages/built/widgets";
const entryPoints = ["editors", "grids"].flatMap((folder) => readdirSync(folder).map((file) => `${folder}/${file}`));

await build({
  absWorkingDir: process.cwd(),
  entryPoints,
  outdir,
  entryNames: "[name]",
  bundle: true,
  minify: true,
  jsx: "automatic",
  loader: { ".ttf": "dataurl" },
  define: { global: "globalThis" },
  logLevel: "error",
});
// It loads its own parts.
cpSync("node_modules/tinymce", `${outdir}/tinymce`, { recursive: true });

for (const { name } of entryPoints.map((path) => parse(path))) {
  const style = existsSync(`${outdir}/${name}.css`) ? `<link rel="stylesheet" href="${name}.css">` : "";
  const page = `<!doctype html><meta charset="utf-8"><title>${name}</title>${style}
    <main><h1>Sample</h1><div id="host" style="width: 800px; height: 400px"></div><button>Save</button></main>
    <script src="${name}.js"></script>`;
  writeFileSync(`${outdir}/${name}.html`, page);
}
