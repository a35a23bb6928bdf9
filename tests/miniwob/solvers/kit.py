"""How a solver is declared, and the few phrases that many of them use."""

import re
from collections.abc import Callable
from dataclasses import dataclass

COLOURS = {
    "aqua": "00ffff", "black": "000000", "blue": "0000ff", "cyan": "00ffff", "gray": "808080",
    "green": "008000", "grey": "808080", "lime": "00ff00", "magenta": "ff00ff", "maroon": "800000",
    "navy": "000080", "olive": "808000", "orange": "ffa500", "pink": "ffc0cb", "purple": "800080",
    "red": "ff0000", "silver": "c0c0c0", "teal": "008080", "white": "ffffff", "yellow": "ffff00",
}  # fmt: skip
# Enough tokens that no listing of these small pages is cut short.
ALL = 20_000


@dataclass
class Solver:
    solve: Callable
    pattern: str
    converters: dict
    flow: bool
    markup: bool

    def arguments(self, utterance):
        asked = re.search(self.pattern, utterance)
        assert asked, "the solver does not understand the task"
        parts = asked.groupdict().items()
        return {name: self.converters.get(name, str)(part) for name, part in parts if part}


SOLVERS = {}


def solves(tasks, pattern="", *, flow=False, markup=False, **converters):
    """The pattern's named groups, each through its converter, are the solver's arguments.

    `flow`: its steps never vary, so they are also recorded once and replayed.
    `markup`: it may read tags and attributes, and use CSS.
    """

    def register(solve):
        for task in tasks.split():
            SOLVERS[task] = Solver(solve, pattern, converters, flow, markup)
        return solve

    return register


def the(role, name=None, **narrowing):
    return {"role": role, **({"name": name} if name else {}), **narrowing}


def index(ordinal):
    return int(ordinal) - 1


def listed(names):
    return [] if names == "nothing" else names.split(", ")


def every(page, role):
    return page.find(role=role, max_tokens=ALL).matches


def named(page, role, name):
    """Refs of the elements with just this name. A target would ignore its case."""
    return [it.ref for it in every(page, role) if it.name == name]


def lines(page):
    """The page's text, between the task's wording and the scoreboard."""
    return page.get_text().text.split("\nLast reward")[0].split("\n")[1:]


def submit(page):
    page.click(the("button", "Submit"))


def answer(page, text):
    page.type(the("textbox"), str(text))
    submit(page)
