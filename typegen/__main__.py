"""Reads the schema from standard input, and writes the generated files or checks them."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from . import python, reference, released, rust, swift, typescript
from .reader import read


def formatted(path: str, text: str) -> str:
    ruff = ["--quiet", "--stdin-filename", path]
    prettier = ["prettier", "--print-width", "120", "--stdin-filepath", path]
    commands = {
        ".rs": [["rustfmt", "--edition", "2024"]],
        ".py": [["ruff", "format", *ruff], ["ruff", "check", "--fix-only", *ruff]],
        ".cts": [prettier],
        ".cjs": [prettier],
    }
    for command in commands.get(Path(path).suffix, []):
        text = subprocess.check_output(command, input=text, encoding="utf-8")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(prog="typegen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    parser.add_argument("--command", type=Path, required=True, help="the built wellworn command")
    args = parser.parse_args()
    check = args.check
    api = read(json.load(sys.stdin.buffer))
    files = {**rust.files(api), **python.files(api), **typescript.files(api), **swift.files(api)}
    files |= released.files(api)
    files |= reference.files(api, args.command)
    stale = []
    for name, text in files.items():
        path, wanted = Path(name), formatted(name, text).encode()
        if not path.exists() or path.read_bytes() != wanted:
            stale.append(name)
            if not check:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(wanted)
    if check and stale:
        sys.exit(f"out of date: {', '.join(stale)}\nRun scripts/generate, and commit the result.")


main()
