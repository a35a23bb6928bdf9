//! What the store knows of a run. It holds no step's parameters: a typed text may turn out to be a password.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::position::Position;
use super::report::{Report, StepLine, Verdict};
use crate::model::changes::Effect;
use crate::model::requests::RequestLine;

/// Who is running what.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Head {
    /// The script's or the flow's name, or `batch`.
    pub name: String,
    pub step_count: usize,
    /// For a call with an idempotency key: a hash of what was asked for.
    pub request: Option<String>,
    /// It wrote nothing, and the host has let another run take its key.
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub frees_key: bool,
    pub process: u32,
    pub session: String,
    /// The tab that was current when it ended.
    pub tab: Option<String>,
    /// For a run with a loop: a hash of its tools and lists, by which a later try knows that positions still agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<String>,
    /// The step that this run is, in another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<Caller>,
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub is_dry: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Caller {
    pub run: String,
    pub at: Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input {
    NotSent,
    Sent,
    /// The step began, and its end was never written.
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct JournalStep {
    /// Counts the run's steps as they are taken. The `i` of its line is the step's place in its script.
    #[serde(skip)]
    pub n: usize,
    #[serde(flatten)]
    pub line: StepLine,
    pub input: Input,
    /// A hash of the tool and its parameters, by which a resumed script shows that the step is unchanged.
    pub action: Option<String>,
    /// The hash leaves out the typed text.
    pub typed_password: bool,
    pub requests: Vec<RequestLine>,
    pub verdicts: Vec<Verdict>,
    /// The site turned its commit down, whatever the page now says.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub refused: bool,
    /// For a loop over what the page showed: that list. For a named step inside a loop: its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// It was the last step of a pass of the outermost loop.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub ends_pass: bool,
}

impl JournalStep {
    /// A step of which no more is known.
    pub fn of(n: usize, line: StepLine, input: Input) -> Self {
        let (action, typed_password, requests, verdicts, refused, value, ends_pass) = Default::default();
        Self { n, line, input, action, typed_password, requests, verdicts, refused, value, ends_pass }
    }

    pub fn state(&self) -> &'static str {
        match (self.line.ok, self.input) {
            _ if self.line.skipped => "skipped",
            (true, _) => "done",
            (false, Input::NotSent) => "failed, not sent",
            (false, Input::Sent) => "failed after it was sent",
            (false, Input::Unknown) => "may have been sent",
        }
    }

    pub fn may_have_written(&self) -> bool {
        self.line.effect == Effect::Write
    }
}

#[derive(Debug, Clone)]
pub(crate) struct StoredRun {
    pub id: String,
    pub started_at: String,
    pub head: Head,
    pub steps: Vec<JournalStep>,
    /// Absent while it is going, and if its host died.
    pub report: Option<Report>,
}

impl StoredRun {
    /// The step that failed or was under way last, or else the one after the last that was done.
    pub fn stopped_at(&self) -> Position {
        match self.steps.last().map(|step| &step.line) {
            Some(line) if line.ok => line.position().next(),
            line => line.map(StepLine::position).unwrap_or_default(),
        }
    }
}
