// Builds the addon for this machine. npm runs it before packing, and when it installs from git.
"use strict";

const { spawnSync } = require("node:child_process");
const { copyFileSync, mkdirSync, rmSync } = require("node:fs");
const { dirname } = require("node:path");

const { addonPath } = require("./lib/platform.cjs");

const flags = ["--release", "--locked", "--package=wellworn-node", "--message-format=json-render-diagnostics"];
const cargo = spawnSync("cargo", ["build", ...flags], {
  cwd: __dirname,
  encoding: "utf8",
  maxBuffer: Infinity,
  stdio: ["ignore", "pipe", "inherit"],
});
if (cargo.error) console.error("Building wellworn from source needs cargo. Install Rust from https://rustup.rs.");
if (cargo.status !== 0) process.exit(1);

/** @type {{ filenames?: string[] }[]} */
const messages = cargo.stdout.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));
const library = messages.flatMap((it) => it.filenames ?? []).find((it) => /wellworn_node\.(so|dylib|dll)$/.test(it));
if (!library) throw new Error("cargo built no shared library for wellworn-node.");

mkdirSync(dirname(addonPath), { recursive: true });
// Writing over a library that some process has loaded would crash that process.
rmSync(addonPath, { force: true });
copyFileSync(library, addonPath);
