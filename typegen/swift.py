"""The Swift package's `Codable` types and its methods."""

import json
import textwrap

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
from .text import NOTICE, camel, slashes

PRIMITIVES = {
    Primitive.TEXT: "String",
    Primitive.PATH: "String",
    Primitive.ARGUMENT: "String",
    Primitive.INTEGER: "Int",
    Primitive.COUNT: "Int",
    Primitive.NUMBER: "Double",
    Primitive.BOOLEAN: "Bool",
    Primitive.JSON: "JSON",
    Primitive.NOTHING: "JSON",
}
KEYWORDS = """as break case catch class continue default defer do else enum extension false for func
    guard if import in init internal is let nil operator private protocol public repeat return self
    static struct subscript super switch throw true try var where while"""
TRAITS = "Codable, Equatable, Sendable"


def files(api: Api) -> dict[str, str]:
    types = "\n".join(
        record(it, it not in [method.params for method in api.host])
        if isinstance(it, Record)
        else choice(it)
        for it in api.declarations
    )
    tools = "".join(
        f"\nextension API.{it.params.name}: Tool {{\n"
        f"    public typealias Output = {spell(it.result, 'API.')}\n"
        f'    public static let tool = "{it.name}"\n}}\n'
        for it in api.tools
    )
    settings = api.settings.fields
    hooks = ["onStep: OnStep? = nil", "secretSource: SecretSource? = nil"]
    methods = [
        "/// Checks the settings. The browser starts on first use.\n"
        f"{parameter_docs(settings)}"
        f"public convenience init{listed(parameters(settings, 'API.') + hooks)}"
        " throws(WellwornError) {\n"
        f"    let config = API.{api.settings.name}{forward(settings)}\n"
        "    try self.init(config, onStep: onStep, secretSource: secretSource)\n}\n",
        *(method(it, "self.run(") for it in api.tools),
        *(method(it, f'self.host("{it.name}", ') for it in api.host),
    ]
    folder = "bindings-swift/Sources/Wellworn/Generated"
    return {
        f"{folder}/Types.swift": f"// {NOTICE}\n\nextension API {{\n{indent(types)}}}\n",
        f"{folder}/Methods.swift": (
            f"// {NOTICE}\n\nextension Session {{\n{indent(chr(10).join(methods))}}}\n{tools}"
        ),
    }


def indent(text: str) -> str:
    return textwrap.indent(text, "    ")


def listed(items: list[str]) -> str:
    line = ", ".join(items)
    return f"({line})" if len(line) < 60 else "(\n" + indent(",\n".join(items)) + "\n)"


def name_of(key: str) -> str:
    return f"`{camel(key)}`" if camel(key) in KEYWORDS.split() else camel(key)


def spell(kind: Type, scope: str = "") -> str:
    match kind:
        case Primitive():
            return PRIMITIVES[kind]
        case ListOf(item):
            return f"[{spell(item, scope)}]"
        case MapOf(item):
            return f"[String: {spell(item, scope)}]"
        case Nullable(item):
            return f"{spell(item, scope)}?"
    return scope + kind.name


def typed(field: Field, scope: str = "") -> str:
    return f"{name_of(field.key)}: {spell(field.present, scope)}{'?' * field.may_be_none}"


def parameters(fields: list[Field], scope: str = "") -> list[str]:
    return [typed(field, scope) + " = nil" * field.may_be_none for field in fields]


def parameter_docs(fields: list[Field]) -> str:
    return "".join(slashes(f"- Parameter {camel(it.key)}: {it.doc}") for it in fields if it.doc)


def forward(fields: list[Field]) -> str:
    labelled = [f"{camel(field.key)}: {name_of(field.key)}" for field in fields]
    return listed(labelled).replace("\n", "\n    ")


def record(it: Record, is_public: bool) -> str:
    access = "public " * is_public
    body = "".join(
        f"{slashes(field.doc)}{'@Blank ' * field.blank}{access}var {typed(field)}\n"
        for field in it.fields
    )
    keys = [field.key for field in it.fields]
    if it.tag:
        body += f'private var {name_of(it.tag[0])} = "{it.tag[1]}"\n'
        keys.append(it.tag[0])
    stores = "".join(f"self.{camel(it.key)} = {name_of(it.key)}\n" for it in it.fields)
    body += f"\n{access}init{listed(parameters(it.fields))} {{\n{indent(stores)}}}\n"
    if any(camel(key) != key for key in keys):
        cases = "".join(f"case {name_of(key)} = {json.dumps(key)}\n" for key in keys)
        body += f"\nenum CodingKeys: String, CodingKey {{\n{indent(cases)}}}\n"
    return f"{slashes(it.doc)}{access}struct {it.name}: {TRAITS} {{\n{indent(body)}}}\n"


def choice(it: Choice) -> str:
    if it.is_words:
        body = "".join(
            f"{slashes(case.doc)}case {name_of(case.name)} = {json.dumps(case.name)}\n"
            for case in it.cases
        )
        traits = f"String, CaseIterable, {TRAITS}"
        return f"{slashes(it.doc)}public enum {it.name}: {traits} {{\n{indent(body)}}}\n"
    cases, reads, writes = ("".join(part) for part in zip(*map(coding, it.cases), strict=True))
    body = (
        f"{cases}\npublic init(from decoder: any Decoder) throws {{\n"
        f"{indent(reads)}    throw decoder.noCase(of: Self.self)\n}}\n\n"
        "public func encode(to encoder: any Encoder) throws {\n"
        f"    switch self {{\n{indent(writes)}    }}\n}}\n"
    )
    traits = TRAITS
    texts = [c for c in it.cases if c.spelling is Spelling.BARE and c.payload is Primitive.TEXT]
    if texts:
        traits += ", ExpressibleByStringInterpolation"
        literal = f"self = .{name_of(texts[0].name)}(value)"
        body += f"\npublic init(stringLiteral value: String) {{ {literal} }}\n"
    return f"{slashes(it.doc)}public indirect enum {it.name}: {traits} {{\n{indent(body)}}}\n"


def coding(case: Case) -> tuple[str, str, str]:
    """A case's declaration, the line that decodes it, and the line that encodes it."""
    name, word, payload = name_of(case.name), json.dumps(case.name), spell(case.payload)
    if case.spelling is Spelling.WORD:
        return (
            f"{slashes(case.doc)}case {name}\n",
            f"if (try? String(from: decoder)) == {word} {{ self = .{name}; return }}\n",
            f"case .{name}: try {word}.encode(to: encoder)\n",
        )
    read, written = f"let value = try? {payload}(from: decoder)", "value"
    if case.spelling is Spelling.KEYED:
        read = f"let value = try? [String: {payload}](from: decoder)[{word}]"
        written = f"[{word}: value]"
    elif isinstance(case.payload, Record) and case.payload.tag:
        read = f'decoder.has("{case.payload.tag[0]}", {word}), {read}'
    return (
        f"{slashes(case.doc)}case {name}({payload})\n",
        f"if {read} {{ self = .{name}(value); return }}\n",
        f"case .{name}(let value): try {written}.encode(to: encoder)\n",
    )


def method(it: Method, opening: str) -> str:
    fields = it.params.fields
    mark, result, body = "@discardableResult\n", f" -> {spell(it.result, 'API.')}", "return"
    if it.result is Primitive.NOTHING:
        mark, result, body = "", "", "let _: JSON ="
    return (
        f"{slashes(it.doc)}{parameter_docs(fields)}{mark}"
        f"public func {name_of(it.name)}{listed(parameters(fields, 'API.'))}"
        f" async throws(WellwornError){result} {{\n"
        f"    {body} try await {opening}API.{it.params.name}{forward(fields)})\n}}\n"
    )
