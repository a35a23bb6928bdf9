//! A flow: a script that was learnt from a task, with the arguments that it takes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::canonical;
use super::step::Step;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Flow {
    /// The version of this format.
    pub version: u32,
    pub name: String,
    #[serde(default)]
    pub revision: u32,
    pub intent: String,
    pub origin: String,
    pub side_effects: SideEffects,
    #[serde(default)]
    pub args: BTreeMap<String, Argument>,
    /// Each secret that it needs, and the origins where the recording used it.
    #[serde(default)]
    pub secrets: BTreeMap<String, Vec<String>>,
    /// How many calls the task took when it was recorded.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub calls: u32,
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
    #[serde(default)]
    pub example: String,
    /// What an optional argument is when it is not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Ready,
    /// It writes or came from elsewhere, and no person has approved it.
    Pending,
    /// It has failed too often through its own fault.
    Quarantined,
    Rejected,
}

/// How a revision came about.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    Recorded,
    /// Another recording of the task filled other fields.
    Merged,
    /// A replay found its elements again, and passed its checks.
    Healed,
    /// A replay halted at an element that a person may accept in place of the recorded one.
    Repair,
    Imported,
}

impl Flow {
    /// Whether a call that suits one does the same with the other.
    pub fn has_same_args(&self, other: &Self) -> bool {
        self.arg_rules() == other.arg_rules()
    }

    fn arg_rules(&self) -> Vec<(&String, bool, &Option<String>)> {
        self.args.iter().map(|(name, arg)| (name, arg.required, &arg.default)).collect()
    }

    /// Covers all that decides what a replay does, so an approval cannot outlive a change to it.
    pub fn fingerprint(&self) -> String {
        canonical::hash((&self.origin, self.side_effects, self.arg_rules(), &self.secrets, &self.steps))
    }
}

impl std::fmt::Display for SideEffects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
