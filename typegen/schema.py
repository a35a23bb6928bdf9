"""The part of JSON Schema that schemars writes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Schema:
    body: Json
    root: Json
    """Where its references lead."""

    @staticmethod
    def of(root: Json) -> Schema:
        return Schema(root, root)

    def child(self, body: Json | bool) -> Schema:
        return Schema(body if isinstance(body, dict) else {}, self.root)

    @property
    def doc(self) -> str:
        return str(self.body.get("description") or "")

    def resolved(self) -> tuple[str | None, Schema]:
        """The name that it goes by, if any, and its definition."""
        match self.body.get("$ref"):
            case None:
                return self.body.get("title"), self
            case "#":
                return self.root.get("title"), Schema.of(self.root)
            case reference:
                name = reference.removeprefix("#/$defs/")
                inner, definition = self.child(self.root["$defs"][name]).resolved()
                # schemars numbers the types of one schema that share a name.
                return inner or name.rstrip("0123456789"), definition

    def without_null(self) -> tuple[Schema, bool]:
        """The rest of it, and whether it also allows null."""
        kinds = self.body.get("type")
        if isinstance(kinds, list) and "null" in kinds:
            rest = [kind for kind in kinds if kind != "null"]
            return self.child({**self.body, "type": rest[0] if len(rest) == 1 else rest}), True
        options = self.body.get("anyOf", [])
        others = [option for option in options if option != {"type": "null"}]
        if len(others) == len(options):
            return self, False
        return self.child(others[0] if len(others) == 1 else {**self.body, "anyOf": others}), True

    @property
    def properties(self) -> dict[str, Schema]:
        return {key: self.child(body) for key, body in self.body.get("properties", {}).items()}

    @property
    def options(self) -> list[Schema]:
        """Its alternatives, each with the properties that they all share."""
        shared = self.body.get("properties")
        options = []
        for body in self.body.get("oneOf") or self.body.get("anyOf") or []:
            if shared:
                body = self.child(body).resolved()[1].body
                required = [*body.get("required", []), *self.body.get("required", [])]
                properties = {**body.get("properties", {}), **shared}
                body = {**body, "properties": properties, "required": required}
            options.append(self.child(body))
        return options

    @property
    def words(self) -> list[str]:
        """The strings that it may be, if it is nothing else."""
        values = [self.body["const"]] if "const" in self.body else self.body.get("enum", [])
        return [value for value in values if isinstance(value, str)]

    def shape(self, inside: tuple[str, ...] = ()) -> str:
        """Equal for one type as it is read and as it is written, and different for any other."""
        name, schema = self.without_null()[0].resolved()
        if name in inside:
            return str(name)
        inside = (*inside, name) if name else inside
        nested = (schema.body.get(key) for key in ("items", "additionalProperties"))
        parts = [
            schema.body.get("type"),
            schema.words,
            {key: it.shape(inside) for key, it in schema.properties.items()},
            [it.shape(inside) for it in schema.options],
            [schema.child(it).shape(inside) for it in nested if isinstance(it, dict)],
        ]
        return str(hash(json.dumps(parts)))
