//! What `browse` returns.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::flows::Offer;
use crate::model::changes::Effect;
use crate::model::run::gate::Gate;
use crate::model::script::step::Params;
use crate::model::text::{json_line, plural};

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Browsed {
    /// The form that a model reads.
    pub text: String,
    /// The model says that the goal was met, and nothing forced it to stop.
    pub ok: bool,
    /// Text. With a schema: data that validates against it, or null if `ok` is false and there is none.
    pub answer: Value,
    pub goal: String,
    /// The model's latest.
    pub plan: Vec<String>,
    pub observations: Vec<Observation>,
    pub final_url: String,
    /// Each step that was tried, by the model or by a flow.
    pub steps: Vec<GoalStep>,
    pub stop_reason: StopReason,
    /// To the chat model and the decision model together. A request that was retried counts once.
    pub model_calls: u32,
    pub tokens: TokensUsed,
    /// The flow that did the goal, or that was saved from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<Offer>,
    /// Where the task stopped for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A page that the model was shown.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Observation")]
pub(super) struct Observation {
    pub url: String,
    pub title: String,
    /// What the model wrote down about it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "GoalStep")]
pub(super) struct GoalStep {
    pub tool: String,
    /// As the model gave them. A flow's steps have none here.
    #[serde(skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    pub ok: bool,
    pub effect: Effect,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The run that it was part of.
    #[serde(rename = "runId")]
    pub run_id: String,
}

/// As the models report them, or else as estimated.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
#[schemars(rename = "TokensUsed")]
pub(super) struct TokensUsed {
    pub input: u64,
    pub output: u64,
    pub total: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "StopReason")]
pub(super) enum StopReason {
    /// The model answered that the goal was met.
    Done,
    /// The model answered that it was not.
    #[default]
    GaveUp,
    /// The host's cap on steps.
    MaxSteps,
    /// The host's cap on tokens.
    MaxTokens,
    /// Four turns in a row showed nothing new.
    Stalled,
    /// Four turns in a row failed.
    Failures,
    /// The task needs a person.
    Gate,
    /// A flow failed after it may have written.
    FlowHalted,
    /// The chat model could not be reached, or refused the request.
    ModelError,
    /// `timeoutMs` ran out.
    Timeout,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Done => "the goal was met",
            Self::GaveUp => "the model gave up",
            Self::MaxSteps => "the cap on steps was reached",
            Self::MaxTokens => "the cap on tokens was reached",
            Self::Stalled => "the page stalled",
            Self::Failures => "four turns in a row failed",
            Self::Gate => "the task needs a person",
            Self::FlowHalted => "a flow failed after it may have written",
            Self::ModelError => "the model gave no reply",
            Self::Timeout => "the time ran out",
        })
    }
}

impl Browsed {
    pub fn has_written(&self) -> bool {
        self.steps.iter().any(|step| step.effect == Effect::Write)
    }

    /// The answer is quoted, since a model wrote it from what pages said.
    pub fn summary(&self) -> String {
        let (steps, calls) =
            (plural(self.steps.len(), "step"), plural(self.model_calls as usize, "model call"));
        let verdict = if self.ok { "done".to_owned() } else { format!("not done: {}", self.stop_reason) };
        let mut lines = vec![
            format!("answer: {}", json_line(&self.answer)),
            format!("{verdict} ({steps}, {calls}, {} tokens)", self.tokens.total),
        ];
        if !self.ok && self.has_written() {
            lines.push("something may have been written: check before trying again".to_owned());
        }
        lines.extend(self.gate.iter().flat_map(|gate| gate.evidence.clone()));
        lines.extend(self.flow.iter().map(|flow| format!("flow {flow}")));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.join("\n")
    }
}
