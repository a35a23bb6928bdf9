"""`extract`, into a pydantic model or a dataclass."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import typing
from types import NoneType, UnionType
from typing import Any, Generic, TypeAlias, TypeVar

from .errors import BadInputError
from .types import ExtractResult

Row = TypeVar("Row")
Class: TypeAlias = type[Row]
"""Inside a session's class, `type` is a tool."""

_TYPES = {int: "integer", float: "number", decimal.Decimal: "number", bool: "boolean"}


@dataclasses.dataclass(frozen=True)
class Extracted(Generic[Row]):
    """What `extract` gives for a model."""

    rows: list[Row]
    total: int
    complete: bool | None
    """With `all_pages`, or if rows are missing: whether there is evidence that these are all."""
    missing: str | None
    """Why there may be more."""
    pages: int | None

    @staticmethod
    def of(result: ExtractResult, model: type[Row]) -> Extracted[Row]:
        hints = _hints(model)
        make = _dataclass if dataclasses.is_dataclass(model) else _pydantic
        rows = [make(model, hints, row, n) for n, row in enumerate(result.rows, 1)]
        return Extracted(rows, result.total, result.complete, result.missing, result.pages)


def typed(params: dict[str, Any], model: type[Any] | None) -> dict[str, Any]:
    """The parameters, with the types that the model has for its columns."""
    if model is None:
        return params
    hints = _hints(model).items()
    types = {name: _TYPES.get(_options(hint)[0], "string") for name, hint in hints}
    return {**params, "types": {**types, **(params["types"] or {})}}


def _hints(model: Any) -> dict[str, Any]:
    """By column."""
    if dataclasses.is_dataclass(model):
        hints = typing.get_type_hints(model)
        return {field.name: hints[field.name] for field in dataclasses.fields(model) if field.init}
    if hasattr(model, "model_fields"):
        return {it.alias or name: it.annotation for name, it in model.model_fields.items()}
    raise BadInputError(f"model must be a pydantic model or a dataclass, and not {model!r}.")


def _options(hint: Any) -> list[Any]:
    """With `None` last."""
    is_union = typing.get_origin(hint) in (UnionType, typing.Union)
    return sorted(typing.get_args(hint) if is_union else [hint], key=lambda it: it is NoneType)


def _misfit(n: int, column: object, cause: object) -> BadInputError:
    return BadInputError(f'extract: row {n}, column "{column}": {cause}')


def _pydantic(model: Any, hints: dict[str, Any], row: dict[str, Any], n: int) -> Any:
    # A field that may be None has no default unless it was given one.
    given = {
        key: it for key, it in row.items() if it is not None or NoneType in _options(hints[key])
    }
    try:
        return model.model_validate(given)
    except ValueError as error:
        first = typing.cast(Any, error).errors()[0]
        raise _misfit(n, ".".join(map(str, first["loc"])), first["msg"]) from error


def _dataclass(model: Any, hints: dict[str, Any], row: dict[str, Any], n: int) -> Any:
    values = {}
    for field in dataclasses.fields(model):
        has_default = (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
        if field.init and not (row[field.name] is None and has_default):
            try:
                values[field.name] = _converted(row[field.name], _options(hints[field.name]))
            except ValueError as error:
                raise _misfit(n, field.name, error) from error
    return model(**values)


def _converted(value: Any, options: list[Any]) -> Any:
    kind = options[0]
    if value in (None, "") and NoneType in options:
        return None
    if value is None:
        raise ValueError("it has no value.")
    if kind in (datetime.date, datetime.datetime, datetime.time):
        return kind.fromisoformat(value)
    if kind in (float, decimal.Decimal):
        return kind(str(value))
    if typing.get_origin(kind) is typing.Literal and value not in typing.get_args(kind):
        raise ValueError(f"{value!r} is not one of {typing.get_args(kind)}.")
    return kind(value) if isinstance(kind, enum.EnumMeta) else value
