//! The one error type. Callers match on its [`Code`]; its message is for a model or a person.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error is Wellworn's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Codes are stable, and new ones may be added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
#[schemars(rename = "Code")]
pub enum Code {
    /// The call itself is wrong. For a misspelt name, the message gives the nearest valid one.
    BadInput,
    /// Nothing visible matches the target, or there is no such flow, run or option.
    NotFound,
    /// Several elements match the target equally well.
    Ambiguous,
    /// Another element lies over the target, or takes the focus away from it.
    Covered,
    /// The target is disabled or read-only.
    Disabled,
    /// The field did not keep the value.
    ValueRejected,
    /// A `pre` or `expect` check did not hold.
    AssertionFailed,
    /// The call reached its deadline.
    Timeout,
    /// The host cancelled the call. The message says whether its input had been sent.
    Cancelled,
    /// The host's policy forbids it, or it needs a person's approval.
    NotAllowed,
    /// A step that may only read tried to write, or a replayed step tried a write that was not recorded.
    WriteBlocked,
    /// The task has reached a gate: it goes no further until the host or a person answers.
    Gate,
    /// The session has no such tab.
    NoTab,
    /// A `confirm` or `prompt` is open, and the `dialog` tool must answer it first.
    DialogOpen,
    /// A page or a request could not be loaded.
    NavigationFailed,
    /// The caller's JavaScript threw an exception.
    ScriptError,
    /// `login` sent its form once, and the signed-in page did not follow.
    LoginFailed,
    /// The step to resume at was already sent, and no check shows that it worked.
    AlreadySent,
    /// The run has no recorded end: it is still going, or its process died.
    Interrupted,
    /// The browser, its connection or the tab's renderer is gone. Navigating starts a new one.
    BrowserLost,
    /// No browser could be found, started or reached.
    NoBrowser,
    /// `browse` has no model to ask.
    NoModel,
    /// The store, or another local file, could not be read or written.
    Storage,
    /// The browser refused a command or gave an answer that makes no sense.
    Protocol,
    /// A fault in Wellworn itself.
    Internal,
    /// The page, or what the site sent, is over one of the stated limits.
    TooLarge,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A failed call: a stable code, and a message that gives the cause and the next move.
#[derive(Debug, Clone, thiserror::Error, Serialize, JsonSchema)]
#[schemars(rename = "CallError")]
#[error("{message}")]
pub struct Error {
    code: Code,
    #[serde(rename = "error")]
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<String>,
    #[serde(rename = "runId", skip_serializing_if = "Option::is_none")]
    run_id: Option<Box<str>>,
    #[serde(skip)]
    stale: bool,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), candidates: Vec::new(), run_id: None, stale: false }
    }

    pub(crate) fn cancelled(was_sent: bool) -> Self {
        let message = match was_sent {
            true => "cancelled after its input was sent. Check the page before doing it again.",
            false => "cancelled. Nothing was sent.",
        };
        Self::new(Code::Cancelled, message)
    }

    /// `report` is the text of the run's report, which says how far it got.
    pub(crate) fn cancelled_run(id: &str, report: &str) -> Self {
        Self::new(Code::Cancelled, report).of_run(id)
    }

    pub(crate) fn of_run(mut self, id: &str) -> Self {
        self.run_id = Some(id.into());
        self
    }

    /// The document was replaced under a call. Whatever has sent no input may try again.
    pub(crate) fn stale() -> Self {
        Self {
            stale: true,
            ..Self::new(Code::Timeout, "the page kept being replaced. Try again once it has loaded.")
        }
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.stale
    }

    pub(crate) fn bad_input(message: impl Into<String>) -> Self {
        Self::new(Code::BadInput, message)
    }

    pub(crate) fn not_allowed(message: impl Into<String>) -> Self {
        Self::new(Code::NotAllowed, message)
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.code
    }

    /// Elements that the caller may have meant, each a digest line that starts with a ref.
    pub fn candidates(&self) -> &[String] {
        &self.candidates
    }

    /// For a run that was cancelled: its id, by which it can be shown or resumed.
    pub fn run_id(&self) -> Option<&str> {
        self.run_id.as_deref()
    }

    /// Lists `candidates` after the message, under `heading`.
    pub(crate) fn offering(mut self, heading: &str, candidates: Vec<String>) -> Self {
        if !candidates.is_empty() {
            self.message = format!("{}\n{heading}: {}.", self.message, candidates.join(", "));
            self.candidates = candidates;
        }
        self
    }

    /// Says where it happened: a tool, a step or a file.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// The same failure, of which `code` and `line` are now the main thing to know.
    pub(crate) fn leading_to(self, code: Code, line: impl fmt::Display) -> Self {
        Self { code, message: format!("{}\n{line}", self.message), ..self }
    }

    pub(crate) fn map_text(mut self, change: impl Fn(&str) -> String) -> Self {
        self.message = change(&self.message);
        self.candidates = self.candidates.iter().map(|line| change(line)).collect();
        self
    }
}
