//! A typed function for each flow, so that a type checker knows its arguments.

use heck::{AsLowerCamelCase, AsPascalCase, AsSnakeCase};

use super::{JAVASCRIPT_WORDS, Language, Names, quoted};
use crate::model::memory::flow::{Flow, Status};
use crate::model::script::arguments::{ArgType, Argument};
use crate::store::StoredFlow;

const NOTICE: &str = "Written by `wellworn flows stubs`. Run that again when the flows change.";

const PYTHON_HEAD: &str = "from __future__ import annotations

import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from wellworn import Session
from wellworn.types import Report


def _given(args: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in args.items() if value is not None}
";

const PYTHON_WORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield annotations datetime os str \
    int float bool dict session idempotency_key dry_run";

const TYPESCRIPT_HEAD: &str = r#"import type { CallOptions, Report, Session } from "wellworn";

export interface FlowOptions extends CallOptions {
  /** A second call with the same key repeats nothing. */
  idempotencyKey?: string | undefined;
  /** Stop the first commit, and show it. */
  dryRun?: boolean | undefined;
}
"#;

pub(crate) fn stubs(stored: &[StoredFlow], language: Language) -> String {
    let flows = stored.iter().filter(|it| it.status() != Status::Rejected).map(|it| &it.flow);
    match language {
        Language::Python => {
            let mut names = Names::avoiding(PYTHON_WORDS);
            flows.fold(format!("# {NOTICE}\n{PYTHON_HEAD}"), |text, flow| text + &python(flow, &mut names))
        }
        Language::Typescript => {
            let mut names = Names::avoiding(JAVASCRIPT_WORDS);
            flows.fold(format!("// {NOTICE}\n{TYPESCRIPT_HEAD}"), |text, flow| {
                text + &typescript(flow, &mut names)
            })
        }
    }
}

/// Users' text, which cannot end the comment or the string that it is put in.
fn remark(text: &str) -> String {
    text.replace(char::is_control, " ").replace("*/", "* /").replace('\\', "/").replace('"', "'")
}

fn python(flow: &Flow, names: &mut Names) -> String {
    let function = names.take(AsSnakeCase(&flow.name));
    let mut own = Names::avoiding(PYTHON_WORDS);
    let [mut types, mut parameters, mut notes, mut values] = [const { String::new() }; 4];
    for (name, argument) in &flow.args {
        let (local, fields) = (own.take(AsSnakeCase(name)), flow.fields_of(name));
        let kind = match argument.kind.unwrap_or_default() {
            ArgType::String => "str".to_owned(),
            ArgType::Number => "float".to_owned(),
            ArgType::Integer => "int".to_owned(),
            ArgType::Boolean => "bool".to_owned(),
            ArgType::Date => "datetime.date | str".to_owned(),
            ArgType::File => "os.PathLike[str] | str".to_owned(),
            ArgType::Object => "Mapping[str, Any]".to_owned(),
            ArgType::Array if fields.is_empty() => "Sequence[Any]".to_owned(),
            ArgType::Array => {
                let item = names.take(AsPascalCase(format!("{function} {name} item")));
                let fields =
                    Vec::from_iter(fields.iter().map(|field| format!("{}: str | float", quoted(field))));
                types += &format!("\n\n{item} = TypedDict(\"{item}\", {{{}}})\n", fields.join(", "));
                format!("Sequence[{item}]")
            }
        };
        parameters +=
            &format!("    {local}: {kind}{},\n", if argument.required { "" } else { " | None = None" });
        notes += &format!("        {local}: {}\n", remark(&argument.explanation()));
        values += &format!("        {}: {local},\n", quoted(name));
    }
    let notes = if notes.is_empty() { notes } else { format!("\n    Args:\n{notes}") };
    format!(
        "{types}\n\ndef {function}(\n    session: Session,\n    *,\n{parameters}    idempotency_key: str | None = None,\n    \
         dry_run: bool = False,\n) -> Report:\n    \"\"\"{}\n{notes}    \"\"\"\n    _args: dict[str, Any] = {{\n{values}    }}\n    \
         return session.run_flow(\n        {}, args=_given(_args), idempotency_key=idempotency_key, dry_run=dry_run\n    )\n",
        remark(&flow.intent),
        quoted(&flow.name)
    )
}

fn typescript(flow: &Flow, names: &mut Names) -> String {
    let member = |(name, argument): (&String, &Argument)| {
        let fields = Vec::from_iter(
            flow.fields_of(name).iter().map(|field| format!("{}: string | number", quoted(field))),
        );
        let kind = match argument.kind.unwrap_or_default() {
            ArgType::String | ArgType::Date | ArgType::File => "string".to_owned(),
            ArgType::Number | ArgType::Integer => "number".to_owned(),
            ArgType::Boolean => "boolean".to_owned(),
            ArgType::Object => "Record<string, unknown>".to_owned(),
            ArgType::Array if fields.is_empty() => "readonly unknown[]".to_owned(),
            ArgType::Array => format!("readonly {{ {} }}[]", fields.join("; ")),
        };
        let mark = if argument.required { "" } else { "?" };
        format!("    /** {} */\n    {}{mark}: {kind};\n", remark(&argument.explanation()), quoted(name))
    };
    let default = if flow.args.values().any(|it| it.required) { "" } else { " = {}" };
    format!(
        "\n/** {} */\nexport function {}(\n  session: Session,\n  args: {{\n{}  }}{default},\n  {{ signal, ...options }}: \
         FlowOptions = {{}},\n): Promise<Report> {{\n  return session.runFlow({{ name: {}, args, ...options }}, {{ signal }});\n}}\n",
        remark(&flow.intent),
        names.take(AsLowerCamelCase(&flow.name)),
        String::from_iter(flow.args.iter().map(member)),
        quoted(&flow.name)
    )
}
