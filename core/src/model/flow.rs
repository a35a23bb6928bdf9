//! A flow: a script that was learnt from a task, with the arguments that it takes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::step::Step;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Flow {
    /// The version of this format.
    pub version: u32,
    pub name: String,
    pub revision: u32,
    pub intent: String,
    pub origin: String,
    pub side_effects: SideEffects,
    pub args: BTreeMap<String, Argument>,
    /// Each secret that it needs, and the origins where the recording used it.
    #[serde(default)]
    pub secrets: BTreeMap<String, Vec<String>>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SideEffects {
    ReadOnly,
    Mutating,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Argument {
    pub required: bool,
    pub example: String,
    /// What an optional argument is when it is not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

impl Flow {
    /// Covers all that decides what a replay does, so an approval cannot outlive a change to it.
    pub fn fingerprint(&self) -> String {
        let args: Vec<_> = self.args.iter().map(|(name, arg)| (name, arg.required, &arg.default)).collect();
        let content = super::to_json((&self.origin, self.side_effects, args, &self.secrets, &self.steps));
        format!("{:x}", Sha256::digest(content.to_string()))
    }
}

impl std::fmt::Display for SideEffects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
