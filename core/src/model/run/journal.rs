//! What the store knows of a run. It holds no step's parameters: a typed text may turn out to be a password.

use serde::{Deserialize, Serialize};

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
}

impl JournalStep {
    /// A step of which no more is known.
    pub fn of(n: usize, line: StepLine, input: Input) -> Self {
        let (action, typed_password, requests, verdicts, refused) = Default::default();
        Self { n, line, input, action, typed_password, requests, verdicts, refused }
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
