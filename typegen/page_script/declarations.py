"""Writes the JSON Schemas of the page script's requests and replies as TypeScript."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

Schema = Any

PRIMITIVES = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}


@dataclass
class Writer:
    is_request: bool

    def type(self, schema: Schema) -> str:
        if isinstance(schema, bool):
            return "unknown" if schema else "never"
        parts = [self.type(part) for part in schema.get("allOf", [])]
        if "$ref" in schema:
            parts.append(schema["$ref"].rpartition("/")[2])
        if "const" in schema or "enum" in schema:
            parts.append(" | ".join(map(json.dumps, schema.get("enum", [schema.get("const")]))))
        elif "type" in schema:
            parts.append(" | ".join(self.of_kind(kind, schema) for kind in kinds(schema)))
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            parts.append(" | ".join(map(self.type, choices)))
        return " & ".join(f"({part})" for part in parts) or "unknown"

    def of_kind(self, kind: str, schema: Schema) -> str:
        if kind == "null":
            # The browser sends `undefined` as nothing, which reads as null.
            return "null" if self.is_request else "null | undefined"
        if kind == "array" and "prefixItems" in schema:
            return f"[{', '.join(map(self.type, schema['prefixItems']))}]"
        if kind == "array":
            return f"({self.type(schema.get('items', True))})[]"
        return self.object(schema) if kind == "object" else PRIMITIVES[kind]

    def object(self, schema: Schema) -> str:
        if "properties" not in schema and "additionalProperties" in schema:
            return f"Record<string, {self.type(schema['additionalProperties'])}>"
        members = []
        for key, field in schema.get("properties", {}).items():
            mark = "" if key in schema.get("required", []) else "?"
            # A request leaves such a field out, and never makes it null.
            shape = without_null(field) if mark and self.is_request else field
            members.append(f"\n{comment(field)}{key}{mark}: {self.type(shape)};")
        return f"{{{''.join(members)}}}"

    def entry(self, schema: Schema) -> str:
        empty = "object" if self.is_request else "null"
        is_void = schema is not True and kinds(schema) == [empty] and "properties" not in schema
        return "void" if is_void else self.type(schema)

    def module(self, side: Schema) -> str:
        blocks = []
        for kind, entries in side["entries"].items():
            lines = (f"{comment(it)}{name}: {self.entry(it)};" for name, it in entries.items())
            blocks.append("\n".join([f"export interface {kind}s {{", *lines, "}"]))
        for name, schema in sorted(side["definitions"].items()):
            blocks.append(f"{comment(schema)}export type {name} = {self.type(schema)};")
        prettier = ["prettier", "--print-width", "120", "--parser", "typescript"]
        return "\n" + subprocess.check_output(prettier, input="\n\n".join(blocks), encoding="utf-8")


def kinds(schema: Schema) -> list[str]:
    stated = schema.get("type", [])
    return [stated] if isinstance(stated, str) else list(stated)


def without_null(schema: Schema) -> Schema:
    if "anyOf" in schema:
        return {**schema, "anyOf": [it for it in schema["anyOf"] if it != {"type": "null"}]}
    return (
        {**schema, "type": [it for it in kinds(schema) if it != "null"]}
        if "type" in schema
        else schema
    )


def comment(schema: Schema) -> str:
    text = None if isinstance(schema, bool) else schema.get("description")
    return f"/** {' '.join(text.split())} */\n" if text else ""


def files(interface: Schema) -> dict[str, str]:
    return {
        "requests.d.ts": Writer(is_request=True).module(interface["requests"]),
        "replies.d.ts": Writer(is_request=False).module(interface["replies"]),
    }
