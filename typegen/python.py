"""The Python package's types, exceptions and methods."""

import keyword

from .model import (
    Api,
    Case,
    Choice,
    Field,
    ListOf,
    MapOf,
    Method,
    Nullable,
    Primitive,
    Record,
    Spelling,
    Type,
)
from .text import NOTICE, pascal, snake, wrap

PRIMITIVES = {
    Primitive.TEXT: "str",
    Primitive.PATH: "StrPath",
    Primitive.ARGUMENT: "Any",
    Primitive.INTEGER: "int",
    Primitive.COUNT: "int",
    Primitive.NUMBER: "float",
    Primitive.BOOLEAN: "bool",
    Primitive.JSON: "Any",
    Primitive.NOTHING: "None",
}
HEAD = f"# {NOTICE}\n"
STEP_OPTIONS = ("label", "as", "pre", "expect", "onError", "when", "optional")
LOOSE_OBJECT = "Mapping[str, Any]"


def files(api: Api) -> dict[str, str]:
    skipped = [api.settings, *(method.params for method in api.tools + api.host)]
    declared = [it for it in api.declarations if it not in skipped]
    records = "".join(record(it) for it in declared if isinstance(it, Record))
    choices = "".join(choice(it) for it in declared if isinstance(it, Choice))
    errors = {error_name(case): case for case in api.codes.cases}
    classes = (
        f'class {name}(WellwornError, code="{case.name}"):\n{docstring(case.doc, 1)}'
        for name, case in errors.items()
    )
    return {
        "bindings-python/wellworn/types.py": f'''{HEAD}
"""What tools take and give. Each class is a `dict` of its JSON, with typed attributes."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from ._record import Record, StrPath, field

{records}{choices}''',
        "bindings-python/wellworn/errors.py": f'''{HEAD}
"""An exception for each error code."""

from ._error import WellwornError

__all__ = {sorted([*errors, "WellwornError"])}

{"".join(classes)}''',
        "bindings-python/wellworn/_methods.py": f"""{HEAD}
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, overload

from . import _record, _rows, types
from ._calls import AsyncCalls, AsyncSecretSource, Calls, OnStep, SecretSource
from ._model import AsyncModel, Model
from ._record import StrPath

{session(api, "")}{session(api, "Async")}""",
        "bindings-python/wellworn/steps.py": f'''{HEAD}
"""A function for each tool, which makes a step of it for `batch`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from . import types
from ._record import StrPath
from ._steps import for_each as for_each
from ._steps import step as _step

{"".join(step(it, api) for it in api.tools)}''',
    }


def error_name(case: Case) -> str:
    return pascal(case.name).removesuffix("Error") + "Error"


def name_of(key: str) -> str:
    return snake(key) + "_" * (keyword.iskeyword(snake(key)) or key in ("self", "types"))


def docstring(doc: str, depth: int, fields: list[Field] | None = None) -> str:
    indent = "    " * depth
    lines = wrap(doc, 92 - len(indent))
    if described := [field for field in fields or [] if field.doc]:
        lines += ["", "Args:"]
        for field in described:
            first, *rest = wrap(f"{name_of(field.key)}: {field.doc}", 84 - len(indent))
            lines += [f"    {first}", *(f"        {line}" for line in rest)]
    text = f"\n{indent}".join(lines).replace("\\", "\\\\").replace('"""', r"\"\"\"")
    end = f"\n{indent}" if len(lines) > 1 else " "
    return f'{indent}"""{text}{end}"""\n' if lines else ""


def spell(kind: Type, module: str = "") -> str:
    match kind:
        case Primitive():
            return PRIMITIVES[kind]
        case ListOf(item):
            return f"list[{spell(item, module)}]"
        case MapOf(item):
            return f"dict[str, {spell(item, module)}]"
        case Nullable(item):
            return f"{spell(item, module)} | None"
    return module + kind.name


def has_object(kind: Type) -> bool:
    cases = kind.cases if isinstance(kind, Choice) else []
    return isinstance(kind, Record) or any(has_object(case.payload) for case in cases)


def accept(kind: Type) -> str:
    """An argument's type, in which a plain `dict` may stand for any record."""
    match kind:
        case ListOf(item):
            return f"Sequence[{accept(item)}]"
        case MapOf(item):
            return f"Mapping[str, {accept(item)}]"
    return spell(kind, "types.") + f" | {LOOSE_OBJECT}" * has_object(kind)


def record(it: Record) -> str:
    tag = f", tag={it.tag}" if it.tag else ""
    body = docstring(it.doc, 1)
    for field in it.fields:
        name = name_of(field.key)
        name += "_" * (name in [*dir(dict), "dict", "field", "list"])
        kind = Nullable(field.present) if field.may_be_none else field.type
        default = ", default=None" * field.may_be_none + ', absent=""' * field.blank
        body += f'    {name}: {spell(kind)} = field("{field.key}"{default})\n'
        body += docstring(field.doc, 1)
    return f"class {it.name}(Record{tag}):\n{body or '    pass'}\n"


def alternatives(it: Choice) -> list[str]:
    """Other choices are written out, so that the aliases can come in any order."""
    words = [case.name for case in it.cases if case.spelling is Spelling.WORD]
    options = [f"Literal{words}"] if words else []
    for case in it.cases:
        if case.spelling is Spelling.KEYED:
            options.append(f'dict[Literal["{case.name}"], {spell(case.payload)}]')
        elif isinstance(case.payload, Choice):
            options += alternatives(case.payload)
        elif case.spelling is not Spelling.WORD:
            options.append(spell(case.payload))
    return list(dict.fromkeys(options))


def choice(it: Choice) -> str:
    return f"{it.name}: TypeAlias = {' | '.join(alternatives(it))}\n{docstring(it.doc, 0)}\n"


def signature(
    fields: list[Field], extra: tuple[str, ...] = (), first: tuple[str, ...] = ("self",)
) -> str:
    required = [f"{name_of(it.key)}: {accept(it.present)}" for it in fields if it.required]
    optional = [
        f"{name_of(it.key)}: {accept(it.present)} | None = None" for it in fields if not it.required
    ]
    if fields and fields[0].key in ("target", "container") and not required:
        required.append(optional.pop(0))
    return ", ".join([*first, *required, *(["*", *optional, *extra] if optional else [])])


def mapping(fields: list[Field]) -> str:
    return "{" + ", ".join(f'"{it.key}": {name_of(it.key)}' for it in fields) + "}"


def session(api: Api, prefix: str) -> str:
    hooks = (
        "on_step: OnStep | None = None",
        f"secret_source: {prefix}SecretSource | None = None",
        f"model: {prefix}Model | None = None",
    )
    hook_docs = [
        Field("on_step", Primitive.JSON, False, "Hears of each step. The next waits for it."),
        Field("secret_source", Primitive.JSON, False, "Looks up a secret that was not given."),
        Field("model", Primitive.JSON, False, "The chat model for `browse`."),
    ]
    settings = api.settings.fields
    doors = [(it, "call") for it in api.tools] + [(it, "call_host") for it in api.host]
    opening = f"`{'async ' * bool(prefix)}with`"
    doc = f"One agent's browser: its own tabs, cookies and secrets. Use it in {opening}."
    return (
        f"class {prefix}Session({prefix}Calls):\n{docstring(doc, 1)}\n"
        f"    def __init__({signature(settings, hooks)}) -> None:\n"
        + docstring("Check the settings. The browser starts on first use.", 2, settings + hook_docs)
        + f"        super().__init__({mapping(settings)}, on_step, secret_source, model)\n"
        + "".join(method(it, door, bool(prefix)) for it, door in doors)
    )


def method(it: Method, door: str, is_async: bool) -> str:
    fields, result = it.params.fields, spell(it.result, "types.")
    call = f'{"await " * is_async}self.{door}("{it.name}", {mapping(fields)})'
    if it.name == "extract":
        return extract(it, is_async)
    body = call
    if it.result is not Primitive.NOTHING:
        body = f"_result: {result} = _record.read({result}, {call})\n        return _result"
    return (
        f"    {'async ' * is_async}def {name_of(it.name)}({signature(fields)}) -> {result}:\n"
        f"{docstring(it.doc, 2, fields)}        {body}\n"
    )


def extract(it: Method, is_async: bool) -> str:
    """With a model, its rows are of that class."""
    fields, plain = it.params.fields, spell(it.result, "types.")
    model = Field("model", Primitive.JSON, False, "A pydantic model or a dataclass for each row.")
    forms = [
        ((), plain),
        (("model: _rows.Class[_rows.Row]",), "_rows.Extracted[_rows.Row]"),
        (("model: _rows.Class[Any] | None = None",), f"{plain} | _rows.Extracted[Any]"),
    ]
    *overloads, head = (
        f"    {'async ' * is_async}def extract({signature(fields, extra)}) -> {result}:"
        for extra, result in forms
    )
    call = f'{"await " * is_async}self.call("extract", _rows.typed({mapping(fields)}, model))'
    return (
        "".join(f"    @overload\n{overload} ...\n" for overload in overloads)
        + f"{head}\n{docstring(it.doc, 2, [*fields, model])}"
        f"        _result: {plain} = _record.read({plain}, {call})\n"
        "        return _result if model is None else _rows.Extracted.of(_result, model)\n"
    )


def step(it: Method, api: Api) -> str:
    [shape] = [it for it in api.declarations if it.name == "Step" and isinstance(it, Record)]
    own = [field.key for field in it.params.fields]
    rest = [field for field in shape.fields if field.key in STEP_OPTIONS and field.key not in own]
    fields = [*it.params.fields, *rest]
    return (
        f"def {name_of(it.name)}({signature(fields, first=())}) -> types.Step:\n"
        f"{docstring(it.doc, 1)}"
        f'    return _step("{it.name}", {mapping(it.params.fields)}, {mapping(rest)})\n'
    )
