"""The reference of commands and flags, read from the help that clap prints for each command."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .reference_markdown import page, table

ENTRY = re.compile(r" +(?:-\w, )?(?P<name>\S+(?: \S+)*?)(?: {2,}(?P<meaning>.*))?")


@dataclass
class Help:
    words: tuple[str, ...]
    about: str
    usage: str
    subcommands: list[str]
    arguments: dict[str, str]
    """What each flag and positional argument means, by its spelling."""


def read_help(command: Path, words: tuple[str, ...]) -> Help:
    text = subprocess.check_output([command, *words, "-h"], encoding="utf-8")
    about, usage, *sections = text.strip().split("\n\n")
    found = Help(words, about, usage.removeprefix("Usage: "), [], {})
    for section in sections:
        heading, *lines = section.splitlines()
        for line in lines:
            entry = ENTRY.fullmatch(line)
            if not entry or not entry["meaning"]:
                raise SystemExit(
                    f"wellworn {' '.join(words)}: give `{line.strip()}` a doc comment."
                )
            if heading != "Commands:":
                found.arguments[entry["name"]] = entry["meaning"]
            elif entry["name"] != "help":
                found.subcommands.append(entry["name"])
    return found


def leaves(command: Path, parent: Help) -> Iterator[Help]:
    for name in parent.subcommands:
        child = read_help(command, (*parent.words, name))
        yield from leaves(command, child) if child.subcommands else [child]


def sentence(text: str) -> str:
    """Clap drops the full stop, and puts a default in brackets."""
    return re.sub(r" \[default: (.*)\]$", r". Default: \1", text) + "."


def arguments(meanings: dict[str, str]) -> str:
    rows = [(f"`{name}`", sentence(meaning)) for name, meaning in meanings.items()]
    return table(("Argument", "Meaning"), rows)


def commands(command: Path) -> str:
    root = read_help(command, ())
    parts = [
        "These are the commands of `wellworn`. [The command line](command-line.md) describes their "
        "output, their exit status and the environment variables.",
        "## Flags of every command",
        arguments({name: it for name, it in root.arguments.items() if name != "--version"}),
    ]
    for leaf in leaves(command, root):
        own = {name: it for name, it in leaf.arguments.items() if name not in root.arguments}
        parts += [f"## `{' '.join(leaf.words)}`", sentence(leaf.about), f"`{leaf.usage}`"]
        parts.append(arguments(own))
    return page("Commands and flags", "the command's clap definitions", parts)
