"""Finds the rows in what a run returned, whatever their keys, and compares them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

# For each row, the words that it must hold.
Rows = Sequence[Sequence[object]]


def lists_in(answer: str, pattern: str) -> list[list[str]]:
    """The answer's JSON lists of rows, each row as text; or else its marked lines."""
    lists, end = [], 0
    for start in re.finditer(r"\[\s*[\[{]", answer):
        if start.start() >= end:
            with suppress(ValueError):
                found, end = json.JSONDecoder().raw_decode(answer, start.start())
                lists.append([words(row) for row in found])
    marked = re.compile(pattern).search
    lines = [it for it in re.split(r"\n|\\n", answer) if marked(it)]
    return [rows for rows in lists if any(map(marked, rows))] or [lines]


def words(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    return " | ".join(map(words, value)) if isinstance(value, list) else str(value)


def holds(row: str, word: object) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(str(word))}(?![\w-])", row, re.IGNORECASE))


def same_rows(rows: list[str], wanted: Rows) -> bool:
    """Whether each wanted row is there once, in any order, and no other is."""
    places = [[i for i, row in enumerate(rows) if all(holds(row, w) for w in it)] for it in wanted]
    return sorted(places) == [[i] for i in range(len(rows))]
