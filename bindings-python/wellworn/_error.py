"""The base of every exception."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import ClassVar


class WellwornError(Exception):
    """A failed call. Its message gives the cause and the next move."""

    code: ClassVar[str] = "INTERNAL"
    """Why it failed, such as `NOT_FOUND`. Codes are stable."""

    def __init__(
        self, message: str, candidates: Sequence[str] = (), run_id: str | None = None
    ) -> None:
        super().__init__(message)
        self.candidates = list(candidates)
        """Elements that the caller may have meant, each a line that starts with a ref."""
        self.run_id = run_id
        """For a run that was cancelled or halted: its id, by which it can be shown or resumed."""

    def __init_subclass__(cls, code: str | None = None) -> None:
        if code:
            cls.code = code
            _BY_CODE[code] = cls


_BY_CODE: dict[str, type[WellwornError]] = {}


def error_from(text: str) -> WellwornError:
    failure = json.loads(text)
    kind = _BY_CODE.get(failure["code"], WellwornError)
    return kind(failure["error"], failure.get("candidates", ()), failure.get("runId"))
