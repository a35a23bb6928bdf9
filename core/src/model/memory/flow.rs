//! A flow: a script that was learnt from a task, with the arguments that it takes.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sign_in::SignIn;
use crate::model::canonical;
use crate::model::changes::Effect;
use crate::model::script::arguments::{ArgType, Arguments, declarations};
use crate::model::script::step::{FORMAT, NEWEST_FORMAT, Step, walk};
use crate::model::script::target::Target;
use crate::model::text::template::{Slot, SlotKind, slots, strings};
use crate::model::to_json;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Flow")]
pub(crate) struct Flow {
    /// The version of this format.
    pub version: u32,
    pub name: String,
    #[serde(default)]
    pub revision: u32,
    pub intent: String,
    pub origin: String,
    pub side_effects: SideEffects,
    #[serde(default, deserialize_with = "declarations")]
    pub args: Arguments,
    /// Each secret that it needs, and the origins where the recording used it.
    #[serde(default)]
    pub secrets: BTreeMap<String, Vec<String>>,
    /// How many calls the task took when it was recorded.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub calls: u32,
    pub steps: Vec<Step>,
    /// The side requests that it lets through, in any step and any number of times.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub side: Vec<String>,
    /// Whom it runs as, and how it signs in if the site's record has no later way for that account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<SignIn>,
    /// Buttons of banners that come at times. They are clicked, with writes blocked, when a step is held up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dismiss: Vec<Target>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "SideEffects")]
pub(crate) enum SideEffects {
    ReadOnly,
    Mutating,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Status")]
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
#[schemars(rename = "Cause")]
pub(crate) enum Cause {
    Recorded,
    /// Another recording of the task filled other fields.
    Merged,
    /// A replay found its elements again, and passed its checks.
    Healed,
    /// A replay halted at an element that a person may accept in place of the recorded one.
    Repair,
    Imported,
    /// An agent changed it with `revise_flow`.
    Revised,
}

impl Flow {
    /// Whether a call that suits one does the same with the other.
    pub fn has_same_args(&self, other: &Self) -> bool {
        (self.arg_rules(), self.followers()) == (other.arg_rules(), other.followers())
    }

    fn arg_rules(&self) -> Vec<(&String, bool, &Option<String>)> {
        self.args.iter().map(|(name, arg)| (name, arg.required, &arg.default)).collect()
    }

    fn followers(&self) -> Vec<(&String, &String)> {
        self.args.iter().filter_map(|(name, arg)| Some((name, arg.same_as.as_ref()?))).collect()
    }

    fn arg_types(&self) -> Vec<(&String, ArgType)> {
        self.args.iter().filter_map(|(name, arg)| Some((name, arg.kind?))).collect()
    }

    fn has_types_or_banners(&self) -> bool {
        !self.arg_types().is_empty() || !self.dismiss.is_empty()
    }

    fn has_later_parts(&self) -> bool {
        !self.side.is_empty() || self.sign_in.is_some() || !self.followers().is_empty()
    }

    /// Covers all that decides what a replay does, so an approval cannot outlive a change to it.
    pub fn fingerprint(&self) -> String {
        let first = (&self.origin, self.side_effects, self.arg_rules(), &self.secrets, &self.steps);
        let second = (first.clone(), &self.side, &self.sign_in, self.followers());
        // Stored approvals hold the shorter hashes.
        match (self.has_types_or_banners(), self.has_later_parts()) {
            (true, _) => canonical::hash((second, self.arg_types(), &self.dismiss)),
            (false, true) => canonical::hash(second),
            (false, false) => canonical::hash(first),
        }
    }

    /// The flow, with the earliest `version` that has all that it uses.
    pub fn versioned(self) -> Self {
        let own = if self.has_later_parts() || self.has_types_or_banners() { NEWEST_FORMAT } else { FORMAT };
        Self { version: self.steps.iter().map(Step::format).fold(own, u32::max), ..self }
    }

    /// The patterns of the requests that make its change.
    pub fn commits(&self) -> impl Iterator<Item = &String> {
        let recorded = walk(&self.steps).filter_map(|step| step.recorded.as_ref());
        recorded.filter(|it| it.effect == Some(Effect::Write)).flat_map(|it| &it.writes)
    }

    /// The fields that its steps take from each item of a list argument. There are none if items are used whole.
    pub fn fields_of(&self, argument: &str) -> BTreeSet<String> {
        let list = Slot { kind: SlotKind::Arg, name: argument }.to_string();
        let mut fields = BTreeSet::new();
        for each in walk(&self.steps).filter(|step| step.for_each.as_ref() == Some(&list)) {
            for text in strings(&to_json(&each.steps)) {
                let own =
                    slots(&text).filter(|it| it.kind == SlotKind::Item && it.root() == each.item_name());
                fields.extend(own.filter_map(|slot| Some(slot.name.split_once('.')?.1.to_owned())));
            }
        }
        fields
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
