//! What `batch`, `run_script` and `run_flow` return.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::gate::Gate;
use crate::error::Code;
use crate::model::changes::Effect;
use crate::model::script::target::Target;
use crate::model::text::json_line;
use crate::model::text::texts::texts;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Report")]
pub(crate) struct Report {
    pub run_id: String,
    pub outcome: Outcome,
    /// The form that a model reads.
    pub text: String,
    /// What the steps that produce a value returned.
    pub data: Vec<Datum>,
    /// The values that have a name.
    pub outputs: Map<String, Value>,
    pub assertions: Vec<Verdict>,
    pub steps: Vec<StepLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halted_at: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The task that it is part of has stopped for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// What went oddly and did not halt it, such as a request that was stopped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A run's report, and what its function gave.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "MacroReport")]
pub(crate) struct FunctionReport {
    #[serde(flatten)]
    pub report: Report,
    /// What the function returned. After a halt, what it last gave to `page.keep`.
    pub value: Value,
    /// The last lines that it wrote to `console`.
    pub logs: Vec<String>,
}

/// From best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Outcome")]
pub(crate) enum Outcome {
    #[default]
    Completed,
    CompletedWithWarnings,
    CompletedWithErrors,
    Halted,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Datum")]
pub(crate) struct Datum {
    pub i: usize,
    pub tool: String,
    pub result: Value,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StepLine")]
pub(crate) struct StepLine {
    pub i: usize,
    pub tool: String,
    pub ok: bool,
    /// Its `when` did not hold, or it is optional and its target was not there.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub skipped: bool,
    /// Its target missed, and it went ahead on this element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub healed: Option<String>,
    pub ms: u64,
    pub effect: Effect,
    /// What it changed, in a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl StepLine {
    pub fn unfinished(i: usize, tool: &str, effect: Effect) -> Self {
        let (ok, skipped, healed, ms, changed, error) = Default::default();
        Self { i, tool: tool.to_owned(), ok, skipped, healed, ms, effect, changed, error }
    }
}

/// How one `pre` or `expect` check came out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Verdict")]
pub(crate) struct Verdict {
    pub i: usize,
    pub phase: Phase,
    pub assert: String,
    pub expected: Value,
    pub actual: Value,
    pub pass: bool,
    pub disposition: Disposition,
}

texts!(Verdict { expected, actual; i, phase, assert, pass, disposition });

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Phase")]
pub(crate) enum Phase {
    Pre,
    Expect,
}

/// What the run did about a check.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Disposition")]
pub(crate) enum Disposition {
    Pass,
    Warn,
    Halt,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Failure")]
pub(crate) struct Failure {
    pub code: Code,
    pub error: String,
    pub failed_step: usize,
    pub steps_completed: usize,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_assertion: Option<Verdict>,
    /// The other targets that were tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locator_fallbacks: Vec<Target>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// A revision of the flow that would mend it, and waits for a person's approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repair: Option<OfferedRepair>,
    /// For a macro: the call that failed, as its code has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// For a macro: the line of its code, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub recovery: Recovery,
    pub snapshot: Snapshot,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "OfferedRepair")]
pub(crate) struct OfferedRepair {
    pub revision: u32,
    /// What the step would act on.
    pub target: Target,
    /// The command that approves it.
    pub command: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Recovery")]
pub(crate) enum Recovery {
    /// The page is still there, and the failed step wrote nothing.
    Resume,
    /// The page is gone, and nothing was written.
    Restart,
    /// Something may have been written. Look before doing it again.
    VerifyFirst,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Snapshot")]
pub(crate) struct Snapshot {
    pub url: String,
    pub title: String,
    pub tree_preview: String,
}

/// The compact form of any tool's result, which is what a model should be shown.
pub fn model_text(result: &Value) -> String {
    let Some(text) = result["text"].as_str() else {
        return json_line(result.get("value").unwrap_or(result));
    };
    match (result["cursor"].as_u64(), result["remaining"].as_u64()) {
        (Some(cursor), Some(left)) => format!("{text}\n[about {left} more tokens: pass cursor {cursor}]"),
        _ => text.to_owned(),
    }
}
