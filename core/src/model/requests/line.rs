//! A request as a report names it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::exchange::{FRAME, Role};
use crate::model::text::short_url;
use crate::model::text::texts::texts;

/// One request, or one hop of a redirect.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RequestLine")]
pub(crate) struct RequestLine {
    pub method: String,
    pub url: String,
    /// Absent if no answer came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// What a write asked the server to do, if it named that apart from its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// It changes nothing, whatever its method: a GraphQL query, or one that the host lists.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub reads: bool,
    /// It would have written, and never left the browser.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    pub stopped: bool,
    /// Absent for one that only reads, and for one that was stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

texts!(RequestLine { url, operation; method, status, reads, stopped, role });

impl RequestLine {
    /// Whether it left the browser as a commit or a sign-in. Without a role, its method decides.
    pub fn is_write(&self) -> bool {
        !self.stopped && self.role.map_or(!is_safe_method(&self.method) && !self.reads, |it| it != Role::Side)
    }

    /// Whether it got an error, or no answer where there is one to get.
    pub fn failed(&self) -> bool {
        self.status.map_or(self.method != FRAME, |status| status >= 400)
    }
}

pub(crate) fn is_safe_method(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS")
}

impl fmt::Display for RequestLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = url::Url::parse(&self.url).map_or_else(|_| self.url.clone(), |url| url.path().to_owned());
        let unanswered = match self.stopped {
            true => "stopped",
            false if self.method == FRAME => "sent",
            false => "unanswered",
        };
        let status = self.status.map_or(unanswered.to_owned(), |status| status.to_string());
        write!(f, "{} {} {status}", self.method, short_url(&path))
    }
}
