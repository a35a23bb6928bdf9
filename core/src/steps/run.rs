//! Runs steps in order and reports on them. A halt is a report, not an error.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Context;
use super::executor::Performed;
use super::plan::Bindings;
use super::summary::Summary;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::recording::Kind;
use crate::model::report::{Datum, Disposition, Failure, Outcome, Recovery, Report, Snapshot, StepLine};
use crate::model::step::{Args, OnError, Step};
use crate::page::{Errand, Page};

/// The size of the look at the page that comes with a failure, and the time allowed for it.
const PREVIEW_TOKENS: usize = 300;
const PREVIEW_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Run {
    pub steps: Vec<Step>,
    /// The step to start at.
    pub from: usize,
    pub args: Args,
    /// For a flow: where its recording used each secret.
    pub secret_origins: BTreeMap<String, Vec<String>>,
}

impl Run {
    pub fn execute(self, cx: &mut Context) -> Result<Report> {
        let Self { mut steps, from, args, secret_origins } = self;
        let Some(first) = steps.get_mut(from) else {
            return Err(Error::bad_input(match steps.len() {
                0 => "there are no steps. Give at least one.".to_owned(),
                count => format!("there is no step {from}. The steps count from 0 to {}.", count - 1),
            }));
        };
        if let Some(tab) = &cx.tab {
            first.params.entry("tab").or_insert(tab.as_str().into());
        }
        let mut bindings = Bindings { args, secret_origins, ..Bindings::default() };
        bindings.validate(&steps, from, cx.workspace)?;

        let mut report = Report {
            run_id: uuid::Uuid::new_v4().simple().to_string()[..16].to_owned(),
            ..Report::default()
        };
        let mut summary = Summary::default();
        for (i, step) in steps.iter().enumerate().skip(from) {
            let performed = cx.workspace.perform(i, step, &bindings, cx.deadline);
            match &performed.result {
                // With no browser there was no run to report on.
                Err(error) if error.code() == Code::NoBrowser && i == from => return Err(error.clone()),
                Ok(value) => bindings.outputs.extend(step.output.clone().map(|name| (name, value.clone()))),
                Err(_) => {}
            }
            summary.add(i, step, &performed);
            note(&mut report, i, step, &performed);
            let goes_on = |error: &Error| {
                step.on_error == OnError::Continue
                    && error.code() != Code::BrowserLost
                    && !cx.deadline.passed()
            };
            match &performed.result {
                Err(error) if goes_on(error) => report.outcome = Outcome::CompletedWithErrors,
                Err(error) => {
                    report.failure = Some(failure(cx, &report, i, error, &performed));
                    (report.outcome, report.halted_at) = (Outcome::Halted, Some(i));
                    break;
                }
                Ok(_) => {}
            }
        }
        report.outputs = bindings.outputs;
        let url = cx.workspace.tabs.current_url().map(|url| cx.workspace.vault.lock().redact(&url));
        report.text = summary.text(&report, &steps, url.as_deref());
        Ok(report)
    }
}

fn note(report: &mut Report, i: usize, step: &Step, performed: &Performed) {
    let Performed { result, kind, changes, effect, verdicts, took, .. } = performed;
    let tool = step.tool.clone();
    if let (Ok(result), false) = (result, *kind == Kind::Act) {
        report.data.push(Datum { i, tool: tool.clone(), result: result.clone() });
    }
    if verdicts.iter().any(|verdict| verdict.disposition == Disposition::Warn) || !changes.warnings.is_empty()
    {
        report.outcome = report.outcome.max(Outcome::CompletedWithWarnings);
    }
    report.assertions.extend(verdicts.iter().cloned());
    report.steps.push(StepLine {
        i,
        tool,
        ok: result.is_ok(),
        ms: took.as_millis() as u64,
        effect: *effect,
        changed: Some(changes.lines().join("; ")).filter(|text| !text.is_empty()),
        error: result.as_ref().err().map(Error::to_string),
    });
}

fn failure(cx: &Context, report: &Report, i: usize, error: &Error, performed: &Performed) -> Failure {
    let tabs = &cx.workspace.tabs;
    let url = tabs.current_url().filter(|_| error.code() != Code::BrowserLost);
    let look = || {
        let mut page = Page::open(tabs, None, Errand::new(Deadline::after(PREVIEW_TIME), PREVIEW_TIME))?;
        let digest = page.scout(PREVIEW_TOKENS);
        page.finish();
        digest
    };
    let digest = url.as_ref().and_then(|_| look().ok()).unwrap_or_default();
    let has_written = report.steps.iter().any(|step| step.effect == Effect::Write);
    let recovery = match url {
        _ if performed.effect == Effect::Write => Recovery::VerifyFirst,
        Some(_) => Recovery::Resume,
        None if has_written => Recovery::VerifyFirst,
        None => Recovery::Restart,
    };
    let vault = cx.workspace.vault.lock();
    let url = vault.redact(&url.unwrap_or_default());
    Failure {
        code: error.code(),
        error: error.to_string(),
        failed_step: i,
        steps_completed: report.steps.iter().filter(|step| step.ok).count(),
        url: url.clone(),
        failed_assertion: performed
            .verdicts
            .iter()
            .find(|verdict| verdict.disposition == Disposition::Halt)
            .cloned(),
        locator_fallbacks: performed.trace.fallbacks_tried.clone(),
        candidates: error.candidates().to_vec(),
        recovery,
        snapshot: Snapshot {
            url,
            title: vault.redact(&digest.title),
            tree_preview: vault.redact(&digest.text),
        },
    }
}
