// The servers, all on loopback.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { text } from "node:stream/consumers";

import { converse, file } from "../processes.mjs";

const PYTHON = file("../../.venv/bin/python");
const OTHER_SITES = { PYTHONPATH: file("../../.venv/sites") };

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/**
 * @param {string} script
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
async function pythonSite(script, args = [], env = {}) {
  const site = converse(PYTHON, [file(`../../tests/${script}`), ...args], env);
  return { origin: `http://127.0.0.1:${(await site.next()).split(" ")[1]}`, close: () => site.close("SIGTERM") };
}

export const django = () => pythonSite("django_site.py");

/** @param {string} folder */
export async function datasette(folder) {
  const database = join(folder, "stock.db");
  return {
    ...(await pythonSite("datasette_site.py", [database], OTHER_SITES)),
    /**
     * Runs a statement on the database itself.
     * @param {string[]} statement With its values.
     * @returns {Record<string, unknown>[]}
     */
    sql: (...statement) =>
      JSON.parse(`${execFileSync(PYTHON, [file("../../tests/datasette_site.py"), database, ...statement])}`),
  };
}

/**
 * Serves each folder under its name, and the pages that are added to it. It keeps what is posted.
 * @param {Record<string, string>} folders
 */
export async function files(folders) {
  /** @type {{pages: Map<string, string>, posts: string[]}} */
  const { pages, posts } = { pages: new Map(), posts: [] };
  const server = createServer(async (request, response) => {
    const path = normalize(new URL(request.url ?? "", "http://localhost").pathname);
    const [, folder, ...rest] = path.split("/");
    if (request.method === "POST") posts.push(await text(request));
    const read = async () => (folder in folders ? readFile(join(folders[folder], ...rest)).catch(() => {}) : undefined);
    const body = request.method === "POST" ? "<h1>Sent</h1>" : (pages.get(path) ?? (await read()));
    response.writeHead(body ? 200 : 404, {
      "content-type": TYPES[extname(path) || ".html"] ?? "application/octet-stream",
    });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    origin: `http://127.0.0.1:${port}`,
    pages,
    posts,
    close: async () => void server.close().closeAllConnections(),
  };
}
