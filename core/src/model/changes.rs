//! What a step did to the page, and how that reads in a few tokens.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::requests::{RequestLine, Role};
use super::text::{plural, quote, short_url};
use crate::model::text::texts::texts;

/// What a step did to the site. In doubt, it is a write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Effect")]
pub(crate) enum Effect {
    #[default]
    Read,
    SignIn,
    Write,
}

/// An alert, a status line or a validation message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Alert")]
pub(crate) struct Alert {
    /// For reading it again with `get_text`.
    #[serde(rename = "ref")]
    pub handle: String,
    pub text: String,
    /// Whether the page presents it as a fault.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub error: bool,
    /// The page said the same before the step.
    #[serde(skip)]
    pub is_old: bool,
}

texts!(Alert { text; handle, error, is_old });

impl fmt::Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.handle, if self.error { "error" } else { "alert" }, quote(&self.text, 200))
    }
}

/// An `alert`, `confirm`, `prompt` or `beforeunload`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Dialog")]
pub(crate) struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    /// Absent while it waits for the `dialog` tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
}

texts!(Dialog { message; kind, accepted });

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.accepted {
            Some(true) => "accepted",
            Some(false) => "dismissed",
            None => "is open: answer it with dialog{accept}",
        };
        write!(f, "{} {} {state}", self.kind, quote(&self.message, 200))
    }
}

/// A page that needs a person, or credentials, before the task can go on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Wall")]
pub(crate) enum Wall {
    Login,
    Sso,
    OneTimeCode,
    Captcha,
    Unauthorized,
    Forbidden,
}

impl fmt::Display for Wall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Login => "wall: login form",
            Self::Sso => "wall: single sign-on; ask a person",
            Self::OneTimeCode => "wall: one-time code; ask a person",
            Self::Captcha => "wall: CAPTCHA; ask a person",
            Self::Unauthorized => "wall: 401, not signed in; ask a person",
            Self::Forbidden => "wall: 403, forbidden; ask a person",
        })
    }
}

/// What changed. Whatever did not is left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Changes {
    /// The new URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The element that was used, if its name was not exactly the one asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// What the field holds, if the page reformatted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// What the page put on the session's clipboard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copied: Option<String>,
    /// The requests that may have changed something, or failed. Commits come first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<RequestLine>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alerts: Vec<Alert>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    /// A modal that the page opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modal: Option<String>,
    /// A popup, which is now the current tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened_tab: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_tab: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall: Option<Wall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

texts!(Changes { url, matched, value, copied, requests, alerts, dialogs, modal, warnings; opened_tab, closed_tab, wall });

impl Changes {
    pub fn lines(&self) -> Vec<String> {
        const MOST: usize = 6;
        fn some<T: ToString>(items: &[T], noun: &str) -> Vec<String> {
            let more = (items.len() > MOST).then(|| format!("and {} more {noun}", items.len() - MOST));
            items.iter().take(MOST).map(T::to_string).chain(more).collect()
        }
        let mut lines = Vec::new();
        lines.extend(self.matched.iter().map(|element| format!("matched {element}")));
        lines.extend(self.value.iter().map(|value| format!("now holds {}", quote(value, 120))));
        lines.extend(self.copied.iter().map(|text| format!("copied {}", quote(text, 200))));
        let (sides, others): (Vec<_>, Vec<_>) =
            self.requests.iter().partition(|request| request.role == Some(Role::Side) && !request.failed());
        lines.extend(some(&others, "requests"));
        lines.extend((!sides.is_empty()).then(|| plural(sides.len(), "side request")));
        lines.extend(self.closed_tab.iter().map(|tab| format!("tab {tab} closed")));
        lines.extend(self.opened_tab.iter().map(|tab| format!("opened tab {tab}")));
        lines.extend(self.url.iter().map(|url| format!("at {}", short_url(url))));
        lines.extend(self.modal.iter().map(|modal| format!("opened {modal}")));
        lines.extend(some(&self.alerts, "alerts"));
        lines.extend(some(&self.dialogs, "dialogs"));
        lines.extend(self.wall.iter().map(Wall::to_string));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines
    }
}
