//! A macro: a named function, with its typed parameters and the site that it is for.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::flow::SideEffects;
use crate::model::script::step::FORMAT;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Macro")]
pub(crate) struct Macro {
    /// The version of this format.
    #[serde(default = "current_format")]
    #[schemars(skip)]
    pub version: u32,
    /// Lower-case words joined by hyphens: `close-stale-tickets`.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// The only site that it may work on. `https://*.shop.test` stands for subdomains.
    pub origin: String,
    #[serde(default)]
    pub params: BTreeMap<String, Parameter>,
    /// Default: `read-only`, which runs with writes blocked. `mutating` needs a person's approval.
    #[serde(default = "read_only")]
    pub side_effects: SideEffects,
    /// `async (page, args) => {...}`, as for run_code.
    pub code: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Parameter")]
pub(crate) struct Parameter {
    #[serde(rename = "type")]
    pub kind: ParameterType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Default: true, unless it has a default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ParameterType")]
pub(crate) enum ParameterType {
    String,
    Number,
    Integer,
    Boolean,
    Array,
    Object,
    /// The name of a secret. The code can fill it in, and cannot read it.
    Secret,
}

fn current_format() -> u32 {
    FORMAT
}

fn read_only() -> SideEffects {
    SideEffects::ReadOnly
}

impl Macro {
    /// Covers all that a person is shown, so an approval cannot outlive a change to it.
    pub fn fingerprint(&self) -> String {
        format!("{:x}", Sha256::digest(crate::model::to_json(self).to_string()))
    }
}

impl Parameter {
    pub fn is_required(&self) -> bool {
        self.default.is_none() && self.required != Some(false)
    }
}

impl fmt::Display for ParameterType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
