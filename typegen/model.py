"""The API, in terms that all four languages have."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto


class Primitive(Enum):
    TEXT = auto()
    PATH = auto()
    ARGUMENT = auto()
    """Any JSON, or where a language has no type for that, its text."""
    INTEGER = auto()
    COUNT = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    JSON = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class ListOf:
    item: Type


@dataclass(frozen=True)
class MapOf:
    item: Type


@dataclass(frozen=True)
class Nullable:
    item: Type


@dataclass
class Field:
    key: str
    type: Type
    required: bool
    doc: str
    blank: bool = False
    """It is required, and where JSON has none it is empty text."""

    @property
    def may_be_none(self) -> bool:
        return not self.required or isinstance(self.type, Nullable)

    @property
    def present(self) -> Type:
        """Its type when it is there and is not null."""
        return self.type.item if isinstance(self.type, Nullable) else self.type


@dataclass(eq=False)
class Declaration:
    name: str
    doc: str
    uses: set[Use] = field(default_factory=set)


class Use(Enum):
    SETTING = auto()
    PROGRESS = auto()
    INPUT = auto()
    OUTPUT = auto()


@dataclass(eq=False)
class Record(Declaration):
    fields: list[Field] = field(default_factory=list)
    tag: tuple[str, str] | None = None
    """The key and value that tell it from the other cases of its choice."""


class Spelling(Enum):
    """How a case of a choice is written in JSON."""

    WORD = auto()
    """`"halt"`"""
    KEYED = auto()
    """`{"retry": …}`"""
    TAGGED = auto()
    """`{"assert": "url", …}`"""
    BARE = auto()
    """As its payload is, which is told from the others by its shape."""


@dataclass
class Case:
    name: str
    """What JSON calls it, unless it is bare."""
    spelling: Spelling
    payload: Type
    doc: str


@dataclass(eq=False)
class Choice(Declaration):
    cases: list[Case] = field(default_factory=list)
    tag: str | None = None

    @property
    def is_words(self) -> bool:
        return all(case.spelling is Spelling.WORD for case in self.cases)


Type = Primitive | ListOf | MapOf | Nullable | Record | Choice


@dataclass
class Method:
    name: str
    doc: str
    params: Record
    result: Type


@dataclass
class Api:
    tools: list[Method]
    host: list[Method]
    settings: Record
    codes: Choice
    declarations: list[Record | Choice]
