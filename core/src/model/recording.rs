//! What happened during a task. Text that came from a page is stored as a template, with secrets as slots.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::changes::{Alert, Effect, RequestLine};
use super::likeness::Likeness;
use super::site::Setting;
use super::step::{Identity, Step};
use super::target::Target;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Recording {
    /// The version of this format.
    pub version: u32,
    pub intent: String,
    pub entries: Vec<Entry>,
    /// How many calls the task took.
    #[serde(default)]
    pub calls: u32,
    /// No task was started, so nobody has said what it was for or that it worked.
    #[serde(default)]
    pub unprompted: bool,
}

/// What a tool is for, which decides what a report and a flow keep of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Does something, and reports what changed.
    #[default]
    Act,
    /// Does something, and returns a value.
    Compute,
    /// Returns data from the page, which may be the task's answer.
    Read,
    /// Shows the page to the caller, in lines that page text cannot forge.
    Look,
    /// Runs steps or manages a task, and cannot be a step itself.
    Call,
}

/// One step, or one field of a form.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Entry {
    pub step: Step,
    pub kind: Kind,
    pub ok: bool,
    pub effect: Effect,
    pub url_before: String,
    pub url_after: String,
    /// The tab that was current afterwards.
    pub tab: String,
    /// One for each target that the step named.
    pub elements: Vec<Facts>,
    /// For `navigate`: a link on the page before that led to the same address.
    pub link: Option<Facts>,
    pub requests: Vec<RequestLine>,
    /// Its last requests started after it had ended.
    pub ended_early: bool,
    pub alerts: Vec<Remark>,
    /// What the last `confirm` or `prompt` during it asked.
    pub question: Option<String>,
    /// How many rows it extracted.
    pub rows: Option<u64>,
    /// The start of the text that it read.
    pub text: Option<String>,
    /// The origins where it used each secret.
    pub secrets: BTreeMap<String, Vec<String>>,
}

/// A message that the page showed after a step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub text: String,
    pub error: bool,
}

impl From<&Alert> for Remark {
    fn from(alert: &Alert) -> Self {
        Self { text: alert.text.clone(), error: alert.error }
    }
}

/// What is known of an element that a step used.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Facts {
    pub identity: Identity,
    /// Empty unless recording.
    pub likeness: Likeness,
    /// The name of the text field, if it is one.
    pub label: Option<String>,
    pub password: bool,
    /// The form sets a password, rather than checking one.
    pub new_password: bool,
    /// The caller's target matched its whole name.
    pub exact: bool,
    /// So did its `within` and `has`.
    pub narrowed_exactly: bool,
    /// What a text field or a native list showed before the step.
    pub held: Option<String>,
    /// Whether a checkbox was ticked before the step.
    pub checked: Option<bool>,
    /// Its row's texts and data, or its options' values: what an address may call its record or its choice.
    pub keys: Vec<String>,
    /// Durable targets, best first. Empty unless recording.
    pub targets: Vec<Target>,
    pub href: Option<String>,
    /// The page's own controls that bore the text before it was typed here: a menu, not a search result.
    pub standing: Vec<Standing>,
    #[serde(skip_serializing)]
    pub setting: Setting,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub name: String,
    pub href: Option<String>,
}

impl Entry {
    /// Whether the site or the page turned down what the step submitted.
    pub fn was_refused(&self) -> bool {
        self.alerts.iter().any(|alert| alert.error)
            || self.requests.iter().any(|it| it.is_write() && it.status >= Some(400))
    }
}
