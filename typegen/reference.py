"""The generated pages of `docs/reference/`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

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
from .reference_commands import commands
from .reference_markdown import line, page, table

SOURCE = "the core's schemas"
SPELLING = (
    "Names are given as in JSON. Python and Rust spell parameters and fields in snake_case, and "
    "Node and Swift spell methods in camelCase. A name followed by `?` is optional."
)
PRIMITIVES = {
    Primitive.TEXT: "string",
    Primitive.PATH: "path",
    Primitive.ARGUMENT: "any JSON",
    Primitive.INTEGER: "integer",
    Primitive.COUNT: "integer",
    Primitive.NUMBER: "number",
    Primitive.BOOLEAN: "boolean",
    Primitive.JSON: "any JSON",
    Primitive.NOTHING: "nothing",
}


def files(api: Api, command: Path) -> dict[str, str]:
    writer = Writer(api)
    pages = {
        "commands": commands(command),
        "tools": writer.tools(),
        "methods": writer.host_methods(),
        "settings": writer.settings(),
        "errors": writer.errors(),
        # Last, because it holds the types that the other pages have linked to.
        "types": writer.types(),
    }
    return {f"docs/reference/{name}.md": text for name, text in pages.items()}


class Writer:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.results = Counter(method.result for method in [*api.tools, *api.host])
        self.linked: dict[str, Record | Choice] = {}

    def type_name(self, kind: Type) -> str:
        match kind:
            case Primitive():
                return PRIMITIVES[kind]
            case ListOf(item):
                return f"list of {self.type_name(item)}"
            case MapOf(item):
                return "object" if item is Primitive.JSON else f"map of {self.type_name(item)}"
            case Nullable(item):
                return f"{self.type_name(item)} or null"
            case Choice() if kind is self.api.codes:
                return "[error code](errors.md)"
            case Choice() if speaks_for_itself(kind):
                *others, last = map(self.case_name, kind.cases)
                return f"{', '.join(others)} or {last}" if others else last
        self.linked[kind.name] = kind
        return f"[{kind.name}](types.md#{kind.name.lower()})"

    def case_name(self, case: Case) -> str:
        if case.spelling is Spelling.WORD:
            return f"`{case.name}`"
        payload = self.type_name(case.payload)
        return (
            f'`{{"{case.name}": …}}` with {payload}' if case.spelling is Spelling.KEYED else payload
        )

    def fields(self, heading: str, fields: Iterable[Field]) -> str:
        rows = [
            (f"`{it.key}{'' if it.required else '?'}`", self.type_name(it.type), it.doc)
            for it in fields
        ]
        return table((heading, "Type", "Meaning"), rows)

    def method(self, method: Method, common: list[Field]) -> list[str]:
        own = [field for field in method.params.fields if field not in common]
        parts = [f"## `{method.name}`", line(method.doc), self.fields("Parameter", own)]
        if isinstance(method.result, Record) and self.results[method.result] == 1:
            return [*parts, self.fields("Result", method.result.fields)]
        return [*parts, f"Returns {self.type_name(method.result)}."]

    def methods(self, methods: list[Method], common: list[Field]) -> list[str]:
        return [part for method in methods for part in self.method(method, common)]

    def tools(self) -> str:
        tools = self.api.tools
        common = [f for f in tools[0].params.fields if all(f in it.params.fields for it in tools)]
        parts = [
            "Each tool is a method of a session in every language, and a model can call it by "
            f"name. [Steps](../concepts/steps.md) explains how they behave. {SPELLING}",
            index(tools),
            "Every tool also takes these parameters:",
            self.fields("Parameter", common),
        ]
        return page("Tools", SOURCE, [*parts, *self.methods(tools, common)])

    def host_methods(self) -> str:
        parts = [
            "These methods are for the host program. No tool or step reaches them, so a model "
            "that is given `call` cannot use them. `call_host(method, params)` calls one by name, "
            f"and in Rust they are on `session.host()`. {SPELLING}",
            index(self.api.host),
        ]
        return page("Host methods", SOURCE, [*parts, *self.methods(self.api.host, [])])

    def settings(self) -> str:
        def rows(fields: Iterable[Field]) -> str:
            cells = [(f"`{it.key}`", self.type_name(it.type), it.doc) for it in fields]
            return table(("Setting", "Type", "Meaning"), cells)

        fields = self.api.settings.fields
        parts = [
            "The host gives these when it opens a session, and no tool can change them. Each is "
            "optional, and a boolean is false unless it says otherwise. Names are given as in "
            "JSON, Node and Swift; Python and Rust spell them in snake_case. "
            "[Browsers and policy](../guide/browsers.md) explains how to choose them.",
            rows(it for it in fields if not isinstance(it.type, Record)),
        ]
        for group in fields:
            if isinstance(group.type, Record):
                parts += [f"## `{group.key}`", line(group.type.doc), rows(group.type.fields)]
        return page("Settings", SOURCE, parts)

    def errors(self) -> str:
        rows = [(f"`{case.name}`", case.doc) for case in self.api.codes.cases]
        parts = [
            f"{line(self.api.codes.doc)} [Libraries](libraries.md#errors) says how each language "
            "raises them, and [Faults](faults.md) says how to go on after a crash or a timeout.",
            table(("Code", "Meaning"), sorted(rows)),
        ]
        return page("Error codes", SOURCE, parts)

    def declaration(self, declared: Record | Choice) -> list[str]:
        # A result's description is often that of a part which is flattened into it.
        parts = [f"## {declared.name}", "" if declared in self.results else line(declared.doc)]
        if isinstance(declared, Choice):
            rows = [(self.case_name(case), case.doc) for case in declared.cases]
            return [*parts, table(("One of", "Meaning"), rows)]
        tag = f'It has `"{declared.tag[0]}": "{declared.tag[1]}"`.' if declared.tag else ""
        return [*parts, tag, self.fields("Field", declared.fields)]

    def types(self) -> str:
        sections: dict[str, list[str]] = {}
        while missing := self.linked.keys() - sections.keys():
            sections.update({name: self.declaration(self.linked[name]) for name in missing})
        intro = (
            "These are the types that [tools](tools.md), [host methods](methods.md) and "
            f"[settings](settings.md) refer to. {SPELLING}"
        )
        parts = [part for name in sorted(sections) for part in sections[name]]
        return page("Types", SOURCE, [intro, *parts]).replace("](types.md#", "](#")


def index(methods: list[Method]) -> str:
    return ", ".join(f"[`{name}`](#{name})" for name in sorted(it.name for it in methods))


def speaks_for_itself(choice: Choice) -> bool:
    """Whether a list of its cases says all that a section of its own would."""
    return not any(case.doc or isinstance(case.payload, Record) for case in choice.cases)
