//! What a flow knows of a step's commit, and of where that led.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Proof;
use crate::model::is_default;
use crate::model::text::address::{Component, components, without_query};
use crate::model::text::meaning::says;
use crate::model::text::texts::texts;

/// A part of an address that says one of these is no record's name.
const SETBACKS: [&str; 10] =
    ["error", "fail", "failed", "failure", "declined", "denied", "invalid", "expired", "login", "signin"];

/// One request that makes the task's change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordedCommit")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Commit {
    /// One of the step's `writes`.
    pub request: String,
    /// It is stopped unless it has each of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub carries: Vec<Proof>,
    /// How it was answered. A success that becomes a redirect, or the other way round, is a refusal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The page sends it only at times.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// It left after the page had come to rest, so it is waited for until the step's deadline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: bool,
}

texts!(Commit { request, carries; status, optional, late });

/// The path and query of the page that a commit led to. `*` is any value, and `{n}` one with a digit in it.
pub(crate) struct Landing<'a>(pub &'a str);

impl Landing<'_> {
    pub const ANY: &'static str = "*";
    pub const NUMBER: &'static str = "{n}";

    /// Only the query parameters that both have are compared. A site may name a record after the caller's `values`.
    pub fn fits(&self, url: &str, values: &[String]) -> bool {
        let fits = |wanted: &Component, found: &Component| match wanted.value.as_str() {
            Self::ANY => !says(&found.value, &SETBACKS) || values.iter().any(|it| says(it, &SETBACKS)),
            Self::NUMBER => found.value.contains(|c: char| c.is_ascii_digit()),
            value => value == found.value,
        };
        let (wanted, found) = (components(without_query(self.0)), components(without_query(url)));
        let query = |url: &str| components(url.split('#').next().unwrap_or_default());
        let (asked, given) = (query(self.0), query(url));
        let is_kept = |wanted: &Component| {
            let mut namesakes = given.iter().filter(|it| it.key == wanted.key).peekable();
            namesakes.peek().is_none() || namesakes.any(|found| fits(wanted, found))
        };
        wanted.len() == found.len()
            && wanted.iter().zip(&found).all(|(wanted, found)| fits(wanted, found))
            && asked.iter().filter(|it| it.key.is_some()).all(is_kept)
    }
}
