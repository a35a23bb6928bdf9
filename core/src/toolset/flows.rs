//! A flow as a tool of its own.

use schemars::Schema;
use serde_json::{Map, Value, json};

use super::{Definition, Request, arguments};
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::memory::flow::{Flow, SideEffects};
use crate::model::parse::unknown;
use crate::model::script::arguments::{ArgType, Argument};
use crate::model::text::clip;
use crate::steps::Catalogue;

const KEY: &str = "idempotencyKey";
/// Providers take no longer name for a tool or a parameter.
const LONGEST_NAME: usize = 64;

pub(crate) struct FlowTool {
    pub definition: Definition,
    flow: String,
    /// Each parameter, and the argument that it stands for.
    args: Vec<(String, String)>,
}

/// The name if every provider takes it, and otherwise one that they do and that no other name comes to.
fn portable(name: &str) -> String {
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "-_".contains(*c);
    if name.len() <= LONGEST_NAME && name.chars().all(|c| is_plain(&c)) {
        return name.to_owned();
    }
    let kept = String::from_iter(name.chars().filter(is_plain).take(LONGEST_NAME - 9));
    format!("{kept}_{:.8}", canonical::hash(name))
}

fn parameter(flow: &Flow, name: &str, argument: &Argument) -> Value {
    let (kind, fields) = (argument.kind.unwrap_or_default(), flow.fields_of(name));
    let mut schema = match kind {
        ArgType::Date | ArgType::File => json!({"type": "string"}),
        ArgType::Array if fields.is_empty() => json!({"type": "array", "items": {"type": "string"}}),
        ArgType::Array => {
            let properties =
                Map::from_iter(fields.iter().map(|field| (field.clone(), json!({"type": "string"}))));
            json!({"type": "array", "items": {"type": "object", "properties": properties, "required": fields}})
        }
        _ => json!({"type": kind}),
    };
    schema["description"] = argument.explanation().into();
    schema
}

impl FlowTool {
    pub fn new(flow: &Flow) -> Self {
        let args = Vec::from_iter(flow.args.keys().map(|name| (portable(name), name.clone())));
        let described =
            flow.args.iter().map(|(name, argument)| (portable(name), parameter(flow, name, argument)));
        let (mut properties, writes) =
            (Map::from_iter(described), flow.side_effects == SideEffects::Mutating);
        if writes {
            let description = "Names this piece of work. A second call with the same key repeats nothing.";
            properties.entry(KEY).or_insert(json!({"type": "string", "description": description}));
        }
        let required =
            Vec::from_iter(flow.args.iter().filter(|(_, it)| it.required).map(|(name, _)| portable(name)));
        let definition = Definition {
            name: portable(&flow.name),
            description: format!("{} (on {})", clip(&flow.intent, 800), flow.origin),
            parameters: json!({"type": "object", "properties": properties, "required": required}),
            read_only: !writes,
            destructive: writes,
        };
        Self { definition, flow: flow.name.clone(), args }
    }

    pub fn request(offered: &[Self], name: &str, given: Value) -> Result<Request> {
        let names = offered.iter().map(|it| it.definition.name.as_str());
        let tool = offered.iter().find(|it| it.definition.name == name);
        let tool = tool.ok_or_else(|| Error::bad_input(unknown("tool", name, names)))?;
        let schema = Schema::try_from(tool.definition.parameters.clone()).unwrap_or_default();
        let mut call = json!({"name": tool.flow, "args": {}});
        let given =
            arguments::read(given, &schema, &Catalogue::default()).map_err(|error| error.within(name))?;
        for (key, value) in given.as_object().into_iter().flatten() {
            match tool.args.iter().find(|(parameter, _)| parameter == key) {
                None if key == KEY => call[KEY] = value.clone(),
                known => call["args"][known.map_or(key, |(_, argument)| argument)] = value.clone(),
            }
        }
        Ok(Request::Tool("run_flow", call))
    }
}
