//! Where a task stops until the host or a person says how it goes on.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How many gates of one task can be answered.
pub(crate) const MOST_ROUNDS: u32 = 2;

/// A task has stopped for a person. Unless it is answered, the answer is `hand_back`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Gate")]
pub(crate) struct Gate {
    pub reason: GateReason,
    /// What was tried, and what came of it.
    pub evidence: Vec<String>,
    pub url: String,
    /// From 1.
    pub round: u32,
    /// After the last round, only `hand_back`.
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "GateReason")]
pub(crate) enum GateReason {
    FlowFailed,
    MacroFailed,
    SameCallFailed,
    CallsFailed,
    BatchesFailed,
    LoginScreens,
    BrowserLost,
    LoginFailed,
    FailedAfterWrite,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Choice")]
pub(crate) enum Choice {
    Take,
    Iterate,
    Hold,
    HandBack,
}

/// What the host or a person says to a task that has stopped at a gate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "choice", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[schemars(rename = "GateAnswer")]
pub enum GateAnswer {
    /// Make this one move now. The task then goes on, with its budgets as they are.
    Take {
        /// Any tool.
        tool: String,
        /// The tool's parameters.
        #[serde(default)]
        params: Value,
    },
    /// The cause is fixed: the task may try again, with fresh budgets.
    Iterate,
    /// The task may go on looking, with every write stopped.
    Hold,
    /// The task reports and stops.
    HandBack,
}

impl Gate {
    pub fn new(reason: GateReason, evidence: Vec<String>, url: String, round: u32) -> Self {
        let all = [Choice::Take, Choice::Iterate, Choice::Hold, Choice::HandBack];
        let choices =
            all.into_iter().filter(|choice| round <= MOST_ROUNDS || *choice == Choice::HandBack).collect();
        Self { reason, evidence, url, round, choices }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            GateReason::FlowFailed => "this flow has already failed with these arguments",
            GateReason::MacroFailed => "this macro has had its tries",
            GateReason::SameCallFailed => "this very call has already failed twice",
            GateReason::CallsFailed => "too many calls have failed",
            GateReason::BatchesFailed => "too many batches have failed",
            GateReason::LoginScreens => "the site keeps asking for a sign-in",
            GateReason::BrowserLost => "the browser was lost again",
            GateReason::LoginFailed => "the sign-in was refused, and another try could lock the account",
            GateReason::FailedAfterWrite => "it failed after something may have been written",
        };
        write!(f, "gate: {reason}. ")?;
        if self.round <= MOST_ROUNDS {
            f.write_str(
                "A person may answer take, iterate, hold or hand back. Unless one does, hand back: ",
            )?;
        } else {
            f.write_str("No rounds are left, so hand back: ")?;
        }
        f.write_str("look if you must, then call finish_task and report what happened.")
    }
}
