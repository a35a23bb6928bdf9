"""`core/src/api/`. It calls only the two untyped doors, so it compiles even when it is stale."""

import json
from dataclasses import replace

from .model import (
    Api,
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
    Use,
)
from .text import NOTICE, pascal, slashes, snake

PRIMITIVES = {
    Primitive.TEXT: "String",
    Primitive.PATH: "String",
    Primitive.ARGUMENT: "String",
    Primitive.INTEGER: "i64",
    Primitive.COUNT: "u64",
    Primitive.NUMBER: "f64",
    Primitive.BOOLEAN: "bool",
    Primitive.JSON: "Value",
    Primitive.NOTHING: "()",
}
# Public in the core already, as are the types of settings and progress.
CORE_TYPES = ("Code", "GateAnswer")
# How many parameters each was released with. A signature cannot grow, so NAME_with takes them all.
GROWN = {"export_flow": 1, "list_runs": 0, "run_rows": 7}
KEYWORDS = """as async await box break const continue do dyn else enum extern false final fn for gen
    if impl in let loop macro match mod move mut override pub ref return static struct trait true
    try type unsafe use where while yield"""


def files(api: Api) -> dict[str, str]:
    own = [it for it in api.declarations if it.name in CORE_TYPES and isinstance(it, Choice)]
    payloads = [case.payload for it in own for case in it.cases]
    skipped = [*own, *payloads, *(it.params for it in api.host if it.name not in GROWN)]
    declared = [
        it for it in api.declarations if it.uses & {Use.INPUT, Use.OUTPUT} and it not in skipped
    ]
    types = [record(it) if isinstance(it, Record) else choice(it) for it in declared]
    tools = [
        f'impl Tool for {it.params.name} {{ const NAME: &str = "{it.name}"; '
        f"type Output = {spell(it.result)}; }}\n"
        for it in api.tools
    ]
    return {
        "core/src/api/types.rs": f"""//! {NOTICE}

#![allow(missing_docs, clippy::should_implement_trait, clippy::wrong_self_convention)]

use std::collections::BTreeMap;

use serde::{{Deserialize, Serialize}};
use serde_json::{{Map, Value}};

use crate::error::Code;

{"".join(types)}""",
        "core/src/api/methods.rs": f"""//! {NOTICE}

use std::collections::BTreeMap;

use serde_json::{{Map, json}};

use super::*;
use crate::model::run::gate::GateAnswer;
use crate::session::Host;

impl Session {{ {"".join(map(tool_method, api.tools))} }}

#[allow(clippy::too_many_arguments)]
impl Host<'_> {{ {"".join(map(host_method, api.host))} }}

{chr(10).join(tools)}""",
    }


def name_of(key: str) -> str:
    return f"r#{snake(key)}" if snake(key) in KEYWORDS.split() else snake(key)


def spell(kind: Type) -> str:
    match kind:
        case Primitive():
            return PRIMITIVES[kind]
        case ListOf(item):
            return f"Vec<{spell(item)}>"
        case MapOf(Primitive.JSON):
            return "Map<String, Value>"
        case MapOf(item):
            return f"BTreeMap<String, {spell(item)}>"
        case Nullable(item):
            return f"Option<{spell(item)}>"
    return kind.name


def accept(kind: Type, name: str) -> tuple[str, str]:
    """The type of an argument that is easy to give, and the expression that converts it."""
    match kind:
        case ListOf(item):
            items = f"impl IntoIterator<Item = impl Into<{spell(item)}>>"
            return items, f"{name}.into_iter().map(Into::into).collect()"
        case MapOf(item):
            pairs = f"impl IntoIterator<Item = (impl Into<String>, impl Into<{spell(item)}>)>"
            convert = "|(key, value)| (key.into(), value.into())"
            return pairs, f"{name}.into_iter().map({convert}).collect()"
        case Primitive.TEXT | Primitive.PATH | Primitive.ARGUMENT | Primitive.JSON:
            return f"impl Into<{spell(kind)}>", f"{name}.into()"
        case Choice() if not kind.is_words:
            return f"impl Into<{spell(kind)}>", f"{name}.into()"
    return spell(kind), name


def record(it: Record) -> str:
    if it.name == "ExtractParams":
        # It was released as required, and the type of a public field cannot change.
        fields = [replace(field, required=field.key == "container") for field in it.fields]
        it = replace(it, fields=fields)
    is_input = Use.INPUT in it.uses
    default = ", Default" if is_input and all(field.may_be_none for field in it.fields) else ""
    return (
        f"{slashes(it.doc)}#[derive(Debug, Clone{default}, PartialEq, Serialize, Deserialize)]\n"
        f"#[non_exhaustive]\npub struct {it.name} {{\n{''.join(map(member, it.fields))}}}\n\n"
        f"{builder(it) if is_input else ''}"
    )


def member(field: Field) -> str:
    options = [f"rename = {json.dumps(field.key)}"] * (snake(field.key) != field.key)
    options += ['skip_serializing_if = "Option::is_none"'] * (not field.required)
    options += ["default", 'skip_serializing_if = "String::is_empty"'] * field.blank
    attribute = f"#[serde({', '.join(options)})]\n" if options else ""
    kind = Nullable(field.present) if field.may_be_none else field.type
    return f"{slashes(field.doc)}{attribute}pub {name_of(field.key)}: {spell(kind)},\n"


def builder(it: Record) -> str:
    arguments, values, setters = [], [], []
    for field in it.fields:
        name = name_of(field.key)
        kind, value = accept(field.present, name)
        if field.may_be_none:
            values.append(f"{name}: None")
            setters.append(
                f"\n{slashes(field.doc)}#[must_use]\npub fn {name}(mut self, {name}: {kind})"
                f" -> Self {{ self.{name} = Some({value}); self }}\n"
            )
        else:
            arguments.append(f"{name}: {kind}")
            values.append(name if value == name else f"{name}: {value}")
    new = f"pub fn new({', '.join(arguments)}) -> Self {{ Self {{ {', '.join(values)} }} }}\n"
    return f"impl {it.name} {{\n{new}{''.join(setters)}}}\n\n"


def choice(it: Choice) -> str:
    variants = []
    conversions: dict[str, str] = {}
    for case in sorted(it.cases, key=lambda case: case.spelling is Spelling.BARE):
        name, payload = pascal(case.name), spell(case.payload)
        rename = f"rename = {json.dumps(case.name)}"
        variant = f"#[serde({'untagged' if case.spelling is Spelling.BARE else rename})]\n{name}"
        if case.spelling is not Spelling.WORD:
            is_boxed = isinstance(case.payload, Record)
            variant += f"(Box<{payload}>)" if is_boxed else f"({payload})"
            value = f"Self::{name}({'Box::new(value)' if is_boxed else 'value'})"
            conversions.setdefault(payload, value)
            if payload == "String":
                conversions.setdefault("&str", f"Self::{name}(value.to_owned())")
        variants.append(f"{slashes(case.doc)}{variant},\n")
    traits = "Copy, PartialEq, Eq" if it.is_words else "PartialEq"
    tag = f'#[serde(tag = "{it.tag}")]\n' if it.tag else ""
    return (
        f"{slashes(it.doc)}#[derive(Debug, Clone, {traits}, Serialize, Deserialize)]\n{tag}"
        f"#[non_exhaustive]\npub enum {it.name} {{\n{''.join(variants)}}}\n\n"
    ) + "".join(
        f"impl From<{kind}> for {it.name} {{ fn from(value: {kind}) -> Self {{ {value} }} }}\n\n"
        for kind, value in conversions.items()
        if Use.INPUT in it.uses
    )


def tool_method(it: Method) -> str:
    """Inline, so that the code to read its result is compiled only where it is used."""
    return (
        f"\n{slashes(it.doc)}#[inline]\npub fn {name_of(it.name)}(&self, params: {it.params.name})"
        f" -> Result<{spell(it.result)}> {{ self.run(params) }}\n"
    )


def host_method(it: Method) -> str:
    arguments, values = ["&self"], []
    for field in it.params.fields[: GROWN.get(it.name)]:
        name = name_of(field.key)
        kind = "&str" if spell(field.present) == "String" else spell(field.present)
        arguments.append(f"{name}: Option<{kind}>" if field.may_be_none else f"{name}: {kind}")
        values.append(f'"{field.key}": {name}')
    return (
        f"\n{slashes(it.doc)}#[inline]\npub fn {name_of(it.name)}({', '.join(arguments)})"
        f" -> Result<{spell(it.result)}>"
        f' {{ typed(self.call("{it.name}", json!({{{", ".join(values)}}}))?) }}\n'
    ) + (it.name in GROWN) * (
        f"\n/// As [`Self::{it.name}`], with all its parameters.\n#[inline]\n"
        f"pub fn {it.name}_with(&self, params: {it.params.name}) -> Result<{spell(it.result)}>"
        f' {{ typed(self.call("{it.name}", to_json(params))?) }}\n'
    )
