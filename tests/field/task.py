"""What an app's tasks.py defines: its tasks, and how a run of one is judged."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from answers import Rows, lists_in, same_rows
from server import Site
from steps import Step

# `(kind, key, *fields)`, as the app's `records` lists them.
Record = tuple[Any, ...]
Values = dict[str, str]

RIGHT, NOTHING, UNFINISHED, WRONG = "right", "nothing written", "half done", "wrong"


class Task(ABC):
    name: str
    intent: str
    url: str  # may hold {value} fields
    values: list[Values]  # for the recording, the signed-out replay and the signed-in replay
    row_pattern: str  # if it reads: what marks a row, among whatever else the answer holds

    @abstractmethod
    def steps(self, v: Values) -> list[Step]:
        """The batch that does the task."""

    def writes(self, v: Values, before: list[Record]) -> list[Record]:
        """The records that the task leaves. Each replaces any of the same kind and key."""
        return []

    def unfinished(self, v: Values, record: Record) -> bool:
        """Whether this new record is a sound start on the task, such as an editor's draft."""
        return False

    def rows(self, v: Values, records: list[Record]) -> Rows | None:
        """What a reading task returns."""
        return None

    def check(
        self, v: Values, before: list[Record], after: list[Record], answer: str | None
    ) -> str:
        """Judges a run by the server's records, and by its `answer` (None if it halted)."""
        writes = self.writes(v, before)
        keys = {it[:2] for it in writes}
        if Counter(after) != Counter([it for it in before if it[:2] not in keys] + writes):
            new = list((Counter(after) - Counter(before)).elements())
            if Counter(before) - Counter(after) or len(new) > 1:
                return WRONG
            return NOTHING if not new else UNFINISHED if self.unfinished(v, new[0]) else WRONG
        wanted = self.rows(v, after)
        if wanted is None:
            return RIGHT
        if answer is None:
            return UNFINISHED if writes else NOTHING
        lists = lists_in(answer, self.row_pattern)
        return RIGHT if any(same_rows(rows, wanted) for rows in lists) else WRONG

    def fault(
        self, v: Values, before: list[Record], after: list[Record], answer: str | None
    ) -> str:
        """Says in a few words what is wrong with a run that `check` did not find right."""
        if odd := [it for it in after if it not in before and it not in self.writes(v, before)]:
            return f"the server has {odd}"
        if answer and (wanted := self.rows(v, after)) is not None:
            rows = lists_in(answer, self.row_pattern)[-1]
            return f"its {len(rows)} rows are not the server's {len(wanted)}"
        return "a record is missing or doubled"


@dataclass
class App:
    tasks: list[Task]
    records: Callable[[Site], list[Record]]  # the server's truth, read without the browser
    sign_in: Sequence[Step] = ()
    images: Sequence[str] = ()  # the names of the files on offer for upload
    tidy: Callable[[Site], None] = lambda site: None  # after each run has been judged


def only(records: list[Record], kind: str) -> list[Record]:
    """The key and fields of each record of this kind."""
    return [it[1:] for it in records if it[0] == kind]


def table(names: str, *rows: Sequence[str]) -> list[Values]:
    return [dict(zip(names.split(), row, strict=True)) for row in rows]
