"""The npm package's declarations, and the table that its methods are made from."""

import json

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
from .text import NOTICE, camel, wrap

PRIMITIVES = {
    Primitive.TEXT: "string",
    Primitive.PATH: "string",
    Primitive.ARGUMENT: "unknown",
    Primitive.INTEGER: "number",
    Primitive.COUNT: "number",
    Primitive.NUMBER: "number",
    Primitive.BOOLEAN: "boolean",
    Primitive.JSON: "unknown",
    Primitive.NOTHING: "void",
}


def files(api: Api) -> dict[str, str]:
    declared = [it for it in api.declarations if it not in [method.params for method in api.host]]
    types = "\n".join(record(it) if isinstance(it, Record) else choice(it) for it in declared)
    tools = {camel(it.name): it.name for it in api.tools}
    host = {
        camel(it.name): [it.name, *(field.key for field in it.params.fields if field.required)]
        for it in api.host
    }
    return {
        "bindings-node/lib/api.d.cts": f"""// {NOTICE}

export interface CallOptions {{
/** Stops the call, which then rejects with the code `CANCELLED`. The session stays usable. */
signal?: AbortSignal | undefined;
}}

/** Each tool, and each of the host's methods. */
export interface Methods {{
{"".join(map(tool_method, api.tools))}{"".join(map(host_method, api.host))}}}

/** By tool: its parameters. */
export interface ToolParams {{
{"".join(f"{it.name}: {it.params.name};" for it in api.tools)}}}

{types}""",
        "bindings-node/lib/methods.cjs": f"""// {NOTICE}
"use strict";

/** By method: the tool that it calls. */
exports.tools = {json.dumps(tools)};

/** By method: its name in the core, and then the parameters that it takes by position. */
exports.host = {json.dumps(host)};
""",
    }


def comment(doc: str) -> str:
    lines = wrap(doc.replace("*/", "*\\/"), 108)
    if len(lines) < 2:
        return "".join(f"/** {line} */\n" for line in lines)
    return "/**\n" + "".join(f" * {line}\n" for line in lines) + " */\n"


def spell(kind: Type) -> str:
    match kind:
        case Primitive():
            return PRIMITIVES[kind]
        case ListOf(item):
            return f"({spell(item)})[]"
        case MapOf(item):
            return f"Record<string, {spell(item)}>"
        case Nullable(item):
            return f"{spell(item)} | null"
    return kind.name


def member(field: Field) -> str:
    mark, absent = ("", "") if field.required else ("?", " | undefined")
    kind = spell(field.type) + absent * (field.type is not Primitive.JSON)
    return f"{comment(field.doc)}{json.dumps(field.key)}{mark}: {kind};\n"


def record(it: Record) -> str:
    tag = f'{it.tag[0]}: "{it.tag[1]}";\n' if it.tag else ""
    members = "".join(map(member, it.fields))
    return f"{comment(it.doc)}export interface {it.name} {{\n{tag}{members}}}\n"


def alternative(case: Case) -> str:
    match case.spelling:
        case Spelling.WORD:
            return json.dumps(case.name)
        case Spelling.KEYED:
            return f"{{ {json.dumps(case.name)}: {spell(case.payload)} }}"
    return spell(case.payload)


def choice(it: Choice) -> str:
    notes = [f"`{case.name}`: {case.doc}" for case in it.cases if case.doc and it.is_words]
    doc = "\n\n".join([it.doc, *notes])
    return f"{comment(doc)}export type {it.name} = {' | '.join(map(alternative, it.cases))};\n"


def tool_method(it: Method) -> str:
    mark = "" if any(field.required for field in it.params.fields) else "?"
    return (
        f"{comment(it.doc)}{camel(it.name)}(params{mark}: {it.params.name}, options?: CallOptions):"
        f" Promise<{spell(it.result)}>;\n"
    )


def host_method(it: Method) -> str:
    fields = it.params.fields
    required = "".join(f"{field.key}: {spell(field.type)}, " for field in fields if field.required)
    optional = "".join(member(field) for field in fields if not field.required)
    options = f"CallOptions & {{\n{optional}}}" if optional else "CallOptions"
    return (
        f"{comment(it.doc)}{camel(it.name)}({required}options?: {options}):"
        f" Promise<{spell(it.result)}>;\n"
    )
