//! What is kept of a run's steps beyond its journal, for a person who looks for the cause of a failure.

use serde::{Deserialize, Serialize};

use super::position::Position;
use crate::model::requests::RequestLine;
use crate::model::text::texts::texts;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunTrace {
    /// The latest ones.
    pub steps: Vec<TracedStep>,
}

texts!(RunTrace { steps });

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct TracedStep {
    pub at: Position,
    /// In milliseconds since 1970.
    pub ended: f64,
    /// Its target and its values, in words.
    pub action: String,
    /// What its target found.
    pub element: Option<String>,
    pub url: String,
    /// What it read, or why it was skipped.
    pub result: Option<String>,
    pub picture: Option<Still>,
    pub requests: Vec<TracedRequest>,
    pub console: Vec<Logged>,
}

texts!(TracedStep { action, element, url, result, requests, console; at, ended, picture });

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Still {
    /// In base64.
    pub jpeg: String,
    /// The element's left, top, width and height, as parts of the picture's sides.
    pub mark: Option<[f64; 4]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TracedRequest {
    pub line: RequestLine,
    /// What a commit, or a request that failed or was stopped, had in its body.
    pub sent: Option<String>,
    /// The body of the answer to one that failed.
    pub answer: Option<String>,
}

texts!(TracedRequest { line, sent, answer });

/// A line of the page's console.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Logged {
    pub level: String,
    pub text: String,
}

texts!(Logged { text; level });
