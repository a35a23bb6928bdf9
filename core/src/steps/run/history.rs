//! Past runs, from their journals: as reports, as a list, and as a page for a person.

use std::fmt::Write;

use base64::Engine;
use schemars::JsonSchema;
use serde::Serialize;

use super::failure::{from_journal, recovery};
use super::summary::advice;
use crate::error::{Code, Error, Result};
use crate::model::run::journal::{Input, JournalStep, StoredRun};
use crate::model::run::report::{Outcome, Recovery, Report};
use crate::model::text::{plain, plural, quote};
use crate::model::to_json;
use crate::store::Store;

const LISTED: u32 = 100;

/// Whether the run has no end and its process is alive. Where that cannot be told, it may be.
pub(crate) fn is_going(run: &StoredRun) -> bool {
    #[cfg(unix)]
    let is_alive = i32::try_from(run.head.process)
        .ok()
        .and_then(rustix::process::Pid::from_raw)
        .is_some_and(|process| rustix::process::test_kill_process(process) != Err(rustix::io::Errno::SRCH));
    #[cfg(not(unix))]
    let is_alive = true;
    run.report.is_none() && is_alive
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
    let at = run.steps.last().map_or(0, |step| step.line.i + usize::from(step.line.ok));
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

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RunState")]
enum RunState {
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
    format!(
        "{} {} {name} {}, {done} of {}",
        run.id,
        run.started_at,
        plain(&to_json(outcome)),
        plural(run.head.step_count, "step")
    )
}

fn state_of(step: &JournalStep) -> &'static str {
    match (step.line.ok, step.input) {
        (true, _) => "done",
        (false, Input::NotSent) => "failed, not sent",
        (false, Input::Sent) => "failed after it was sent",
        (false, Input::Unknown) => "may have been sent",
    }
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

pub(crate) fn list_runs(store: &Store) -> Result<RunList> {
    let runs = store.runs(LISTED)?;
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
        format!("{:>3}  {} {} ({} ms)\n", step.line.i, step.line.tool, state_of(step), step.line.ms)
    };
    report.text =
        format!("{}\n{}{}", headline(&run), run.steps.iter().map(line).collect::<String>(), report.text);
    Ok(ShownRun { report, outcome: outcome_of(&run), name: run.head.name, started_at: run.started_at })
}

/// One HTML page that needs nothing else.
pub(crate) fn run_page(store: &Store, id: &str) -> Result<String> {
    let run = store.run(id)?;
    let mut page =
        format!("{}<title>{1}</title><h1>{1}</h1>", include_str!("page.html"), escape(&headline(&run)));
    page += "<table><tr><th>Step<th>Tool<th>State<th>Effect<th>ms<th>What changed<th>Checks";
    for step in &run.steps {
        let JournalStep { line, verdicts, .. } = step;
        let verdict = |verdict: &crate::model::run::report::Verdict| match verdict.pass {
            true => format!("✓ {} {}", verdict.assert, verdict.expected),
            false => format!("✗ {}", crate::steps::checks::describe(verdict)),
        };
        let said: Vec<&str> = line.changed.iter().chain(&line.error).map(String::as_str).collect();
        let effect = to_json(line.effect).as_str().unwrap_or_default().to_owned();
        let checks = verdicts.iter().map(verdict).collect::<Vec<_>>().join("\n");
        page += if line.ok { "<tr>" } else { "<tr class=failed>" };
        for cell in [
            line.i.to_string(),
            line.tool.clone(),
            state_of(step).to_owned(),
            effect,
            line.ms.to_string(),
            said.join("\n"),
            checks,
        ] {
            let _ = write!(page, "<td>{}", escape(&cell));
        }
    }
    let _ = write!(page, "</table><h2>Report</h2><pre>{}</pre>", escape(&report_of(&run).text));
    if let Some(jpeg) = store.screenshot(id)? {
        let data = base64::prelude::BASE64_STANDARD.encode(jpeg);
        let _ = write!(
            page,
            "<h2>The page at the failure</h2><img alt=\"The page at the failure\" src=\"data:image/jpeg;base64,{data}\">"
        );
    }
    Ok(page)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
