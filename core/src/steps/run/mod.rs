//! Runs steps in order, journals them, and reports on them. A halt is a report, not an error.

mod failure;
mod history;
mod journal;
mod lessons;
mod open;
mod resume;
mod skipping;
mod summary;

use std::collections::BTreeMap;

pub(crate) use history::{is_going, list_runs, run_page, show_run};
pub(crate) use lessons::Lessons;
pub(crate) use open::{Halt, OpenRun, Opened};

use super::Context;
use super::Performed;
use super::plan::Bindings;
use crate::error::{Code, Error, Result};
use crate::model::canonical;
use crate::model::journal::{Head, JournalStep};
use crate::model::recording::Kind;
use crate::model::report::{Datum, Disposition, Outcome, Report};
use crate::model::step::{Args, OnError, Step};
use summary::Summary;

#[derive(Default)]
pub(crate) struct Run {
    /// What the list of runs calls it.
    pub name: String,
    pub steps: Vec<Step>,
    /// The step to start at. Default: the first, or where the resumed run halted.
    pub from: Option<usize>,
    /// The id of a halted run to continue.
    pub resume: Option<String>,
    pub idempotency_key: Option<String>,
    pub args: Args,
    /// For a flow: where its recording used each secret.
    pub secret_origins: BTreeMap<String, Vec<String>>,
    /// For a flow: none of its steps may write.
    pub is_read_only: bool,
}

/// A run that is under way.
struct Progress {
    steps: Vec<Step>,
    bindings: Bindings,
    head: Head,
    journal: Vec<JournalStep>,
    report: Report,
    summary: Summary,
    /// Of the page where it halted.
    screenshot: Option<Vec<u8>>,
    /// The steps that sign in were found to be needless.
    is_signed_in: bool,
    lessons: Lessons,
}

/// Where to go on from, or the answer if nothing is to be run.
enum Start {
    At(usize),
    Answered(Box<Report>),
}

impl Run {
    pub fn execute(self, cx: &mut Context) -> Result<Report> {
        self.learn(cx).map(|(report, _)| report)
    }

    /// There are no lessons if the report is an earlier run's.
    pub fn learn(self, cx: &mut Context) -> Result<(Report, Option<Lessons>)> {
        let Self { name, mut steps, from, resume, idempotency_key, args, secret_origins, is_read_only } =
            self;
        // A resumed run may go on from its end, having had its last step verified.
        if steps.is_empty() || from.is_some_and(|from| from >= steps.len() + usize::from(resume.is_some())) {
            return Err(Error::bad_input(match steps.len() {
                0 => "there are no steps. Give at least one.".to_owned(),
                count => format!(
                    "there is no step {}. The steps count from 0 to {}.",
                    from.unwrap_or(0),
                    count - 1
                ),
            }));
        }
        if let Some((first, tab)) = steps.get_mut(from.unwrap_or(0)).zip(cx.tab.as_deref()) {
            first.params.entry("tab").or_insert(tab.into());
        }
        let name = cx.redact(&name);
        let head = Head {
            name,
            step_count: steps.len(),
            process: std::process::id(),
            session: cx.workspace.id.clone(),
            ..Head::default()
        };
        let bindings = Bindings { args, secret_origins, is_read_only, ..Bindings::default() };
        let mut run = Progress {
            steps,
            bindings,
            head,
            journal: Vec::new(),
            report: Report::default(),
            summary: Summary::default(),
            screenshot: None,
            is_signed_in: false,
            lessons: Lessons::default(),
        };
        let start = match resume {
            Some(id) => run.resume(&id, from, cx)?,
            None => run.begin(from.unwrap_or(0), idempotency_key.as_deref(), cx)?,
        };
        match start {
            Start::At(from) => {
                run.go(from, cx)?;
                let lessons = std::mem::take(&mut run.lessons);
                let report = run.finish(cx);
                match report.failure.as_ref().is_some_and(|failure| failure.code == Code::Cancelled) {
                    true => Err(Error::cancelled_run(&report.run_id, &report.text)),
                    false => Ok((report, Some(lessons))),
                }
            }
            Start::Answered(report) => Ok((*report, None)),
        }
    }
}

impl Progress {
    fn begin(&mut self, from: usize, key: Option<&str>, cx: &mut Context) -> Result<Start> {
        if key.is_some_and(|key| key.trim().is_empty()) {
            return Err(Error::bad_input(
                "the idempotency key is empty. Give one that names this piece of work, or none.",
            ));
        }
        self.bindings.validate(&self.steps, from, cx.workspace)?;
        self.report.run_id = uuid::Uuid::new_v4().simple().to_string()[..16].to_owned();
        self.head.request = key.map(|key| canonical::hash((key, from, &self.steps, &self.bindings.args)));
        let Some(first) = cx.workspace.store()?.begin_run(&self.report.run_id, key, &self.head)? else {
            return Ok(Start::At(from));
        };
        if first.head.request != self.head.request {
            let message = format!(
                "this idempotency key was used by run {}, with other arguments. Use a new key for new work.",
                first.id
            );
            return Err(Error::bad_input(message));
        }
        let mut report = first.report.clone().unwrap_or_else(|| history::unfinished(&first, true));
        report.text = format!(
            "not run again: this is the report of run {}, which had this key\n{}",
            first.id, report.text
        );
        Ok(Start::Answered(Box::new(report)))
    }

    fn go(&mut self, from: usize, cx: &mut Context) -> Result<()> {
        for i in from..self.steps.len() {
            let performed = match self.is_skipped(i, cx) {
                Ok(false) => self.advance(i, cx)?,
                Ok(true) => {
                    self.skip(i, cx);
                    continue;
                }
                Err(error) => {
                    let (step, performed) = (self.steps[i].clone(), Performed::with(Err(error)));
                    self.note(i, &step, &performed, cx);
                    performed
                }
            };
            let Err(error) = &performed.result else { continue };
            if self.steps[i].on_error == OnError::Halt
                || matches!(error.code(), Code::BrowserLost | Code::Storage)
                || cx.deadline.passed()
            {
                self.halt(i, error, &performed, cx);
                break;
            }
            self.report.outcome = Outcome::CompletedWithErrors;
        }
        Ok(())
    }

    /// Journals step `i`, performs it, and adds it to the report.
    fn advance(&mut self, i: usize, cx: &mut Context) -> Result<Performed> {
        let step = self.steps[i].clone();
        let performed = match self.announce(i, &step, cx) {
            Ok(()) => cx.workspace.perform(i, &step, &self.bindings, cx.deadline),
            // What cannot be journalled is not sent.
            Err(error) => Performed::with(Err(error)),
        };
        if let Err(error) = &performed.result
            && error.code() == Code::NoBrowser
            && self.journal.is_empty()
        {
            // With no browser there was no run to report on.
            cx.workspace.store()?.remove_run(&self.report.run_id)?;
            return Err(error.clone());
        }
        self.note(i, &step, &performed, cx);
        Ok(performed)
    }

    fn halt(&mut self, i: usize, error: &Error, performed: &Performed, cx: &Context) {
        let (failure, wall);
        (failure, wall, self.screenshot) = failure::examine(cx, &self.journal, error, performed);
        self.lessons.is_outdated = self.steps.get(i).is_some_and(|step| {
            lessons::is_outdated(step, error, performed, wall)
                && (step.is_picked() || !lessons::follows_from_args(&failure, self.bindings.args.values()))
        });
        (self.report.outcome, self.report.halted_at, self.report.failure) =
            (Outcome::Halted, Some(i), Some(failure));
    }

    fn finish(self, cx: &mut Context) -> Report {
        let Self { steps, bindings, mut head, mut report, summary, screenshot, .. } = self;
        let (tab, url) = cx.workspace.tabs.current_place().unzip();
        report.outputs = bindings.outputs;
        report.text = summary.text(&report, &steps, url.map(|url| cx.redact(&url)).as_deref());
        head.tab = tab;
        // The work is done whatever becomes of the store, and the caller must hear so.
        if let Err(error) =
            cx.workspace.store().and_then(|store| store.end_run(&head, &report, screenshot.as_deref()))
        {
            report.outcome = report.outcome.max(Outcome::CompletedWithWarnings);
            report.text += &format!("\nwarning: the run's end was not stored: {error}");
        }
        report
    }

    fn note(&mut self, i: usize, step: &Step, performed: &Performed, cx: &mut Context) {
        let Performed { result, kind, changes, verdicts, .. } = performed;
        self.summary.add(i, step, performed);
        self.lessons.repairs.extend(performed.trace.repair.clone().map(|repair| (i, repair)));
        let line = self.record(i, step, performed, cx);
        let report = &mut self.report;
        if let Ok(result) = result {
            self.bindings.outputs.extend(step.output.clone().map(|name| (name, result.clone())));
            report.data.extend((*kind != Kind::Act).then(|| Datum {
                i,
                tool: step.tool.clone(),
                result: result.clone(),
            }));
        }
        let ends_unanswered =
            i + 1 == self.steps.len() && changes.dialogs.iter().any(|it| it.accepted.is_none());
        if ends_unanswered
            || verdicts.iter().any(|verdict| verdict.disposition == Disposition::Warn)
            || !changes.warnings.is_empty()
        {
            report.outcome = report.outcome.max(Outcome::CompletedWithWarnings);
        }
        report.assertions.extend(verdicts.iter().cloned());
        report.steps.push(line);
    }
}
