//! What `batch`, `run_script` and `run_flow` return.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::gate::Gate;
use super::position::{InLoop, Position};
use crate::error::Code;
use crate::model::changes::Effect;
use crate::model::requests::{Exchange, by_name};
use crate::model::script::target::Target;
use crate::model::text::texts::texts;
use crate::model::text::{clip, json_line, short_url};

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
    /// For a dry run: the commit that was stopped. It is empty if the run came to none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would_send: Option<Vec<WouldSend>>,
    /// For a flow: what ran it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    /// With `finish`: the flow that was saved, as `finish_task` gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<Value>,
}

/// What runs a flow.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Engine")]
#[non_exhaustive]
pub enum Engine {
    /// Its steps are taken in a browser.
    Browser,
    /// Its request plan is sent with no browser.
    Http,
}

/// A request that a dry run stopped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WouldSend")]
pub(crate) struct WouldSend {
    pub method: String,
    pub url: String,
    /// What its body has, by name. A name that it has more than once has a list.
    pub fields: Map<String, Value>,
}

texts!(WouldSend { url, fields; method });

impl WouldSend {
    pub fn of(Exchange { line, fields, .. }: &Exchange) -> Self {
        Self { method: line.method.clone(), url: line.url.clone(), fields: by_name(fields) }
    }
}

impl fmt::Display for WouldSend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = clip(&json_line(&self.fields.clone().into()), 2000);
        write!(f, "would send {} {} {fields}", self.method, short_url(&self.url))
    }
}

impl Report {
    /// Whether it did all that it was to.
    pub fn is_done(&self) -> bool {
        self.outcome <= Outcome::CompletedWithWarnings
    }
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
    /// For a step inside the loop at `i`: its place there, and in each loop within that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<InLoop>,
    /// What the site said to it, in its own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The site plainly turned down all that it sent, so its write changed nothing.
    #[serde(default, skip_serializing_if = "crate::model::is_default", rename = "turnedDown")]
    pub turned_down: bool,
    /// For a flow or a macro: the id of its own run.
    #[serde(skip_serializing_if = "Option::is_none", rename = "runId")]
    pub run_id: Option<String>,
}

impl StepLine {
    pub fn unfinished(at: &Position, tool: &str, effect: Effect) -> Self {
        let (ok, skipped, healed, ms, changed, error, message, turned_down, run_id) = Default::default();
        let (i, within, tool) = (at.i, at.within.clone(), tool.to_owned());
        Self {
            i,
            tool,
            ok,
            skipped,
            healed,
            ms,
            effect,
            changed,
            error,
            within,
            message,
            turned_down,
            run_id,
        }
    }

    pub fn position(&self) -> Position {
        Position { i: self.i, within: self.within.clone() }
    }

    /// Whether the site may be different for it.
    pub fn may_have_changed(&self) -> bool {
        self.effect == Effect::Write && !self.turned_down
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
