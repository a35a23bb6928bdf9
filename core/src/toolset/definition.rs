//! A tool as it is offered to a model.

use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::Value;

use super::compact::{Detail, compact, description};
use super::{BATCH, HELP, Toolset, help};
use crate::model::script::traits::Impact;
use crate::steps::{Catalogue, common_schema};

/// A tool as it is offered to a model, in no provider's format.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Definition {
    /// What the model calls it by.
    pub name: String,
    /// What it does.
    pub description: String,
    /// A JSON Schema, with no references.
    pub parameters: Value,
    /// It changes nothing: not a site, a file or the store's flows.
    pub read_only: bool,
    /// It may change or delete something. In doubt, it may.
    pub destructive: bool,
}

impl Definition {
    fn new(name: &str, impact: Impact, schema: &Schema) -> Self {
        Self {
            name: name.to_owned(),
            description: description(schema.as_value()),
            parameters: compact(schema, Detail::Brief),
            read_only: impact == Impact::None,
            destructive: impact == Impact::Destructive,
        }
    }
}

pub(crate) fn definitions(catalogue: &Catalogue, set: Toolset) -> Vec<Definition> {
    let common = compact(&common_schema(), Detail::Brief);
    let mut all = Vec::new();
    for tool in set.tools(catalogue) {
        let mut definition = Definition::new(tool.name, tool.impact, &(tool.schemas)().0);
        let properties = &mut definition.parameters["properties"];
        if tool.name == BATCH {
            // Some providers cap a tool's own description at 1,024 characters.
            properties["steps"]["description"] = help::step_language(catalogue, set).into();
        } else if set == Toolset::Full && !tool.traits.stands_alone() {
            for (name, schema) in common["properties"].as_object().into_iter().flatten() {
                properties[name]["type"] = schema["type"].clone();
            }
        }
        all.push(definition);
    }
    all.extend(set.has_help().then(|| Definition::new(HELP, Impact::None, &help::schema())));
    all
}
