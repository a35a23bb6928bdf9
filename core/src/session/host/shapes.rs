//! The shapes of the host's results that have no type of their own. `tests/suite/host.rs` holds each against
//! a real result.

#![expect(dead_code, reason = "only their schemas are used")]

use schemars::JsonSchema;
use serde::Serialize;

use crate::flows::Offer;
use crate::model::run::report::{Recovery, Report};

#[derive(JsonSchema)]
pub(super) struct FlowList {
    text: String,
    flows: Vec<Offer>,
    /// The names of those that were rejected.
    rejected: Vec<String>,
}

#[derive(JsonSchema)]
pub(super) struct Imported {
    text: String,
    flow: Offer,
}

#[derive(JsonSchema)]
pub(super) struct Installed {
    text: String,
    version: String,
    path: String,
    /// False if it was there already.
    downloaded: bool,
}

#[derive(JsonSchema)]
pub(super) struct RunList {
    text: String,
    runs: Vec<RunLine>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
#[schemars(rename = "RunLine")]
struct RunLine {
    run_id: String,
    outcome: RunState,
    name: String,
    started_at: String,
    steps_completed: usize,
    step_count: usize,
    /// For one that halted: the way on.
    #[schemars(skip_serializing_if = "Option::is_none")]
    recovery: Option<Recovery>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "snake_case")]
#[schemars(rename = "RunState")]
enum RunState {
    Running,
    Completed,
    CompletedWithWarnings,
    CompletedWithErrors,
    Halted,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub(super) struct ShownRun {
    name: String,
    started_at: String,
    outcome: RunState,
    #[schemars(flatten)]
    report: Report,
}

/// A `wait_for_human` step that is on.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Waiting")]
pub(super) struct Waiting {
    /// What the person should do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(JsonSchema)]
pub(super) struct Diagnosis {
    ok: bool,
    text: String,
    checks: Vec<Finding>,
}

#[derive(JsonSchema)]
#[schemars(rename = "Finding")]
struct Finding {
    name: String,
    ok: bool,
    detail: String,
}

#[derive(JsonSchema)]
pub(super) struct SiteList {
    text: String,
    sites: Vec<SiteLine>,
}

#[derive(JsonSchema)]
#[schemars(rename = "SiteLine")]
struct SiteLine {
    origin: String,
    /// How many kinds of page are known.
    pages: usize,
}
