"""What crosses to the native module: JSON, and the events of a call."""

from __future__ import annotations

import datetime
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from . import _native
from ._error import error_from
from .errors import BadInputError

Event: TypeAlias = tuple[str, str]
"""Its kind, and its JSON."""
Start: TypeAlias = Callable[[Callable[[Event], object]], _native.Call]

LAST_EVENTS = ("result", "error")

T = TypeVar("T")


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


_ENCODER = json.JSONEncoder(allow_nan=False, default=_plain)


def encode(value: object) -> str:
    try:
        return _ENCODER.encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInputError(f"a value cannot be sent: {error}. Give only JSON's types.") from None


def encode_given(values: Mapping[str, object] | None) -> str:
    """`None` stands for what is left out."""
    if not isinstance(values, Mapping):
        return encode(values)
    return encode({key: value for key, value in values.items() if value is not None})


def checked(function: Callable[..., T], *args: object) -> T:
    try:
        return function(*args)
    except _native.Failure as failure:
        raise error_from(failure.args[0]) from None


def outcome(event: Event) -> Any:
    if event[0] == "error":
        raise error_from(event[1])
    return json.loads(event[1])


def explain(interruption: BaseException, last: Event) -> None:
    """Has the traceback say how far the interrupted call got."""
    if sys.version_info >= (3, 11):
        ending = error_from(last[1]) if last[0] == "error" else "the call had already succeeded."
        interruption.add_note(f"wellworn: {ending}")
