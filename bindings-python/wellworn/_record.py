"""JSON objects with typed attributes."""

from __future__ import annotations

import functools
import os
import typing
from types import UnionType
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


StrPath: TypeAlias = str | os.PathLike[str]


class _Field:
    def __init__(self, key: str, absent: str | None) -> None:
        self.key = key
        self.absent = absent

    def __set_name__(self, owner: type[Record], name: str) -> None:
        self.name = name
        self.owner = owner

    @functools.cached_property
    def hint(self) -> object:
        return typing.get_type_hints(self.owner)[self.name]

    def __get__(self, record: Record | None, owner: type[Record]) -> Any:
        if record is None:
            return self
        # It is kept, so that a change to what was read is a change to the record.
        if self.key in record:
            record[self.key] = read(self.hint, record[self.key])
        return record.get(self.key, self.absent)

    def __set__(self, record: Record, value: object) -> None:
        if value is None:
            record.pop(self.key, None)
        else:
            record[self.key] = value


def field(key: str, *, default: None = None, absent: str | None = None) -> Any:
    """The attribute for a JSON key. `default` tells type checkers that it may be left out."""
    return _Field(key, absent)


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
class Record(dict[str, Any]):
    """A `dict` with JSON's camelCase keys, whose attributes are the same values in snake_case."""

    _tag: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls, tag: tuple[str, str] | None = None) -> None:
        if tag:
            cls._tag = dict([tag])

    def __init__(self, **values: object) -> None:
        super().__init__(self._tag)
        for name, value in values.items():
            if not isinstance(getattr(type(self), name, None), _Field):
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)


def read(hint: object, value: Any) -> Any:
    """`value`, with each object in it made the record that `hint` says it is."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (UnionType, typing.Union):
        return read(next((option for option in inner if _fits(option, value)), None), value)
    if not _fits(hint, value):
        return value
    if origin is list:
        value[:] = (read(inner[0], item) for item in value)
    elif origin is dict:
        value.update({key: read(inner[1], item) for key, item in value.items()})
    elif type(value) is dict:
        record = typing.cast(type[Record], hint)()
        record.update(value)
        return record
    return value


def _fits(hint: object, value: object) -> bool:
    if origin := typing.get_origin(hint):
        return origin in (list, dict) and isinstance(value, origin)
    if isinstance(hint, type) and issubclass(hint, Record) and isinstance(value, dict):
        return hint._tag.items() <= value.items()
    return False
