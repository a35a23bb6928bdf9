//! Past runs, from their journals: as reports, as a list, and as a page for a person.

use std::time::{SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::failure::{from_journal, recovery};
use super::report::summary::advice;
use crate::error::{Code, Error, Result};
use crate::model::run::journal::{JournalStep, StoredRun};
use crate::model::run::report::{Outcome, Recovery, Report};
use crate::model::text::{plain, plural, quote};
use crate::model::to_json;
use crate::model::values::is_date;
use crate::steps::trace::page::page;
use crate::store::{Store, is_alive};

const LISTED: u32 = 100;

/// Whether the run has no end and its process is alive.
pub(crate) fn is_going(run: &StoredRun) -> bool {
    run.report.is_none() && is_alive(run.head.process)
}

/// The report of a run that goes no further than step `at`.
pub(super) fn halted(run: &StoredRun, at: usize, error: &Error, recovery: Recovery) -> Report {
    let failure = from_journal(&run.steps, at, error, recovery);
    Report {
        run_id: run.id.clone(),
        outcome: Outcome::Halted,
        text: format!(
            "halted after {}\n{}\n{}",
            plural(failure.steps_completed, "step"),
            failure.error,
            advice(&run.id, &failure, false)
        ),
        steps: run.steps.iter().map(|step| step.line.clone()).collect(),
        assertions: run.steps.iter().flat_map(|step| step.verdicts.clone()).collect(),
        halted_at: Some(at),
        failure: Some(failure),
        ..run.report.clone().unwrap_or_default()
    }
}

/// The report of a run whose end was never written. With `in_doubt`, even a clean journal is not trusted.
pub(super) fn unfinished(run: &StoredRun, in_doubt: bool) -> Report {
    let at = run.stopped_at().i;
    let (cause, recovery) = match is_going(run) {
        true => ("it may still be going, in another call or process", Recovery::VerifyFirst),
        false => {
            ("its process died", if in_doubt { Recovery::VerifyFirst } else { recovery(&run.steps, false) })
        }
    };
    halted(
        run,
        at,
        &Error::new(Code::Interrupted, format!("run {} has no recorded end: {cause}.", run.id)),
        recovery,
    )
}

fn report_of(run: &StoredRun) -> Report {
    run.report.clone().unwrap_or_else(|| unfinished(run, false))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RunState")]
pub(crate) enum RunState {
    Running,
    Completed,
    CompletedWithWarnings,
    CompletedWithErrors,
    Halted,
}

fn outcome_of(run: &StoredRun) -> RunState {
    match report_of(run).outcome {
        _ if is_going(run) => RunState::Running,
        Outcome::Completed => RunState::Completed,
        Outcome::CompletedWithWarnings => RunState::CompletedWithWarnings,
        Outcome::CompletedWithErrors => RunState::CompletedWithErrors,
        Outcome::Halted => RunState::Halted,
    }
}

fn headline(run: &StoredRun) -> String {
    let done = run.steps.iter().filter(|step| step.line.ok).count();
    let (outcome, name) = (outcome_of(run), quote(&run.head.name, 60));
    // A loop's steps are taken many times.
    let steps = match run.head.outline {
        Some(_) => plural(done, "step"),
        None => format!("{done} of {}", plural(run.head.step_count, "step")),
    };
    let kind = if run.head.is_dry { "dry run " } else { "" };
    format!("{} {} {name} {kind}{}, {steps}", run.id, run.started_at, plain(&to_json(outcome)))
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RunList {
    text: String,
    runs: Vec<RunLine>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RunLine")]
struct RunLine {
    run_id: String,
    outcome: RunState,
    name: String,
    started_at: String,
    steps_completed: usize,
    step_count: usize,
    /// For one that halted: the way on.
    #[serde(skip_serializing_if = "Option::is_none")]
    recovery: Option<Recovery>,
}

#[derive(Default)]
pub(crate) struct RunFilter {
    pub name: Option<String>,
    pub outcome: Option<RunState>,
    /// A date, a time, or how long ago.
    pub since: Option<String>,
    pub limit: Option<u32>,
}

/// As the store writes times.
fn start_of(since: &str) -> Result<String> {
    let ago = humantime::parse_duration(since).ok().and_then(|ago| SystemTime::now().checked_sub(ago));
    let time = humantime::parse_rfc3339_weak(&if is_date(since) {
        format!("{since}T00:00:00Z")
    } else {
        since.to_owned()
    });
    let time =
        time.ok().or(ago).map(|time| humantime::format_rfc3339_seconds(time.max(UNIX_EPOCH)).to_string());
    time.ok_or_else(|| {
        Error::bad_input(format!(
            "since must be such as 2026-01-31, 2026-01-31T09:00:00Z or 2h, and not {}.",
            quote(since, 40)
        ))
    })
}

pub(crate) fn list_runs(
    store: &Store,
    RunFilter { name, outcome, since, limit }: RunFilter,
) -> Result<RunList> {
    let (since, word) = (since.as_deref().map(start_of).transpose()?, outcome.map(|it| plain(&to_json(it))));
    let is_wanted = |run: &StoredRun| outcome.is_none_or(|outcome| outcome_of(run) == outcome);
    let runs =
        store.runs(name.as_deref(), since.as_deref(), word.as_deref(), is_wanted, limit.unwrap_or(LISTED))?;
    let describe = |run: &StoredRun| RunLine {
        run_id: run.id.clone(),
        outcome: outcome_of(run),
        name: run.head.name.clone(),
        started_at: run.started_at.clone(),
        steps_completed: run.steps.iter().filter(|step| step.line.ok).count(),
        step_count: run.head.step_count,
        recovery: report_of(run).failure.map(|failure| failure.recovery),
    };
    let text = if runs.is_empty() {
        "no runs".to_owned()
    } else {
        runs.iter().map(headline).collect::<Vec<_>>().join("\n")
    };
    Ok(RunList { text, runs: runs.iter().map(describe).collect() })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ShownRun {
    name: String,
    started_at: String,
    outcome: RunState,
    #[serde(flatten, serialize_with = "without_outcome")]
    #[schemars(with = "Report")]
    report: Report,
}

fn without_outcome<S: serde::Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    let mut json = to_json(report);
    json.as_object_mut().map(|fields| fields.shift_remove("outcome"));
    json.serialize(serializer)
}

/// The run's report, with each step's line in its text.
pub(crate) fn show_run(store: &Store, id: &str) -> Result<ShownRun> {
    let run = store.run(id)?;
    let mut report = report_of(&run);
    let line = |step: &JournalStep| {
        format!(
            "{:>3}  {} {} ({} ms)\n",
            step.line.position().to_string(),
            step.line.tool,
            step.state(),
            step.line.ms
        )
    };
    report.text =
        format!("{}\n{}{}", headline(&run), run.steps.iter().map(line).collect::<String>(), report.text);
    Ok(ShownRun { report, outcome: outcome_of(&run), name: run.head.name, started_at: run.started_at })
}

/// One HTML page that needs nothing else.
pub(crate) fn run_page(store: &Store, id: &str) -> Result<String> {
    let run = store.run(id)?;
    page(store, &run, &headline(&run), &report_of(&run))
}
