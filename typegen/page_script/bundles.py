"""Bundles the page script with esbuild. The results are committed, so building needs no Node.

Only spaces and comments are taken out. Names stay, so that an error's stack can be read, and
because the browser's report of a request's cause is the name of a function in the hook.
"""

import subprocess
from pathlib import Path


def esbuild(sources: Path, *arguments: str) -> str:
    command = ["esbuild", "--minify-whitespace", "--line-limit=200", "--log-level=warning"]
    return subprocess.check_output([*command, *arguments], cwd=sources, encoding="utf-8")


def bundle(sources: Path, entry: str, *arguments: str) -> str:
    return '"use strict";\n' + esbuild(sources, entry, "--bundle", "--format=iife", *arguments)


def function(sources: Path, entry: str) -> str:
    """The default export of a module that has nothing else, as an expression."""
    module, prefix = esbuild(sources, entry), "export default "
    if not module.startswith(prefix):
        raise SystemExit(f"{entry} must hold one function, as its default export")
    return module.removeprefix(prefix)


def files(sources: Path) -> dict[str, str]:
    preload, main = bundle(sources, "preload.js"), bundle(sources, "main.js", "--global-name=main")
    # A document that is never asked anything never compiles the main part.
    start = f"globalThis.wellwornMain??=(()=>{{{main}return main.start(setup)}})()"
    return {
        "isolated.js": f"{preload}globalThis.wellwornStart??=setup=>{start};\n",
        "hook.js": bundle(sources, "hook.js"),
        "storage.js": function(sources, "storage.js"),
        "unwrap.js": function(sources, "unwrap.js"),
    }
