//! What every run does with a step: it journals it, performs it, and reports on it.

use super::summary::Summary;
use super::{Key, failure};
use crate::error::{Code, Error, Result};
use crate::model::changes::{Changes, Effect, Wall};
use crate::model::run::journal::{Head, JournalStep};
use crate::model::run::report::{Datum, Disposition, Outcome, Report};
use crate::model::script::step::Step;
use crate::model::script::traits::Kind;
use crate::page::{Page, StepOptions};
use crate::steps::bindings::Bindings;
use crate::steps::replay_checks::named;
use crate::steps::{Context, Mode, Performed};
use std::time::Duration;

const MOST_WARNINGS: usize = 20;
/// How long the end of a run waits for a save that typing has put off, and for its answer.
const TRAILING: Duration = Duration::from_secs(25);

/// A run that is under way.
#[derive(Default)]
pub(super) struct Runner {
    pub bindings: Bindings,
    pub head: Head,
    pub journal: Vec<JournalStep>,
    /// It holds no secret, and neither does the summary. The bindings may.
    pub report: Report,
    pub summary: Summary,
    /// Of the page where it halted.
    screenshot: Option<Vec<u8>>,
}

impl Runner {
    pub fn new(name: &str, bindings: Bindings, cx: &Context) -> Self {
        let session = cx.workspace.id.clone();
        let head = Head { name: cx.redact(name), process: std::process::id(), session, ..Head::default() };
        Self { bindings, head, ..Self::default() }
    }

    /// Enters the run in the store. If an earlier one has its key, gives that one's report, and nothing is to be run.
    pub fn begin(&mut self, key: Option<&Key>, cx: &mut Context) -> Result<Option<Report>> {
        self.report.run_id = uuid::Uuid::new_v4().simple().to_string()[..16].to_owned();
        self.bindings.run.clone_from(&self.report.run_id);
        self.head.request = key.and_then(Key::request);
        let first =
            cx.workspace.store()?.begin_run(&self.report.run_id, key.map(|key| &*key.text), &self.head)?;
        key.zip(first).map(|(key, first)| key.answer(&first)).transpose()
    }

    /// Forgets the steps so far, none of which has written.
    pub fn start_again(&mut self, cx: &mut Context) -> Result<()> {
        cx.workspace.store()?.reopen_run(&self.report.run_id, &self.head, 0)?;
        self.report = Report { run_id: std::mem::take(&mut self.report.run_id), ..Report::default() };
        (self.journal, self.bindings.outputs) = Default::default();
        self.summary.start_again();
        Ok(())
    }

    /// Journals the step, whose place in its script is `i`, and performs it.
    pub fn attempt(&mut self, i: usize, step: &Step, mode: Mode, cx: &mut Context) -> Result<Performed> {
        let performed = match self.announce(i, step, cx) {
            Ok(()) => cx.workspace.perform(i, step, &self.bindings, cx.deadline, mode),
            // What cannot be journalled is not sent.
            Err(error) => Performed::with(Err(error)),
        };
        self.unless_browserless(performed, cx)
    }

    pub fn unless_browserless(&self, performed: Performed, cx: &mut Context) -> Result<Performed> {
        if let Err(error) = &performed.result
            && error.code() == Code::NoBrowser
            && self.journal.is_empty()
        {
            // With no browser there was no run to report on.
            cx.workspace.store()?.remove_run(&self.report.run_id)?;
            return Err(error.clone());
        }
        Ok(performed)
    }

    /// Adds the step to the journal and the report. No step follows one that `is_last`, as far as is known.
    pub fn note(&mut self, i: usize, step: &Step, performed: &Performed, is_last: bool, cx: &mut Context) {
        let Performed { result, traits, changes, verdicts, refusal, effect, .. } = performed;
        self.warn_of(changes);
        if performed.trace.is_absent {
            return self.skip(i, step, cx);
        }
        self.summary.add(i, step, performed);
        let line = self.record(i, step, performed, cx);
        // A check on the network says which answers the caller expects, and a recording says so too.
        let is_expected =
            step.recorded.is_some() || step.expect.iter().any(|it| it.check.layer() == "network");
        if let Some(refusal) =
            refusal.as_ref().filter(|_| result.is_ok() && *effect == Effect::Write && !is_expected)
        {
            let warning = format!("{} was answered with {refusal}", step.place(i));
            self.warn_of(&Changes { warnings: vec![warning], ..Changes::default() });
        }
        let report = &mut self.report;
        if let Ok(result) = result {
            if let Some((name, raw)) = step.output.as_ref().zip(performed.raw.clone()) {
                report.outputs.insert(name.clone(), result.clone());
                self.bindings.outputs.insert(name.clone(), (raw, performed.redactions.clone()));
            }
            report.data.extend((traits.kind != Kind::Act).then(|| Datum {
                i,
                tool: step.tool.clone(),
                result: result.clone(),
            }));
        }
        let ends_unanswered = is_last && changes.dialogs.iter().any(|it| it.accepted.is_none());
        if ends_unanswered || verdicts.iter().any(|verdict| verdict.disposition == Disposition::Warn) {
            report.outcome = report.outcome.max(Outcome::CompletedWithWarnings);
        }
        report.assertions.extend(verdicts.iter().cloned());
        report.steps.push(line);
    }

    /// A save that typing has put off would be lost with the page, if the caller ended the session now.
    pub fn await_trailing_writes(&mut self, cx: &mut Context) {
        let (mut changes, tabs) = (Changes::default(), &cx.workspace.tabs);
        if tabs.has_debounce()
            && let Ok(mut page) =
                Page::open(tabs, None, StepOptions::new(cx.deadline.within(TRAILING), TRAILING))
        {
            let _ = page.await_debounce();
            changes = page.take_changes();
            page.finish();
        }
        let late = cx.workspace.take_late_requests(None, cx.mode);
        crate::steps::sorting::tell_late(&late, &mut changes);
        cx.workspace.vault.lock().redact_in(&mut changes);
        if late.iter().any(|it| it.is_commit()) {
            self.note_trailing_write(&changes, cx);
        }
        self.summary.add_trailing(&changes);
        self.warn_of(&changes);
        if changes.requests.iter().any(|it| it.is_write() && it.failed()) {
            self.report.outcome = self.report.outcome.max(Outcome::CompletedWithWarnings);
        }
    }

    pub fn warn_of(&mut self, changes: &Changes) {
        let stopped =
            changes.requests.iter().filter(|it| it.stopped).map(|it| format!("stopped {}", named(it)));
        for warning in changes.warnings.iter().cloned().chain(stopped) {
            let is_new =
                !self.report.warnings.contains(&warning) && self.report.warnings.len() < MOST_WARNINGS;
            self.report.warnings.extend(is_new.then_some(warning));
        }
        if !changes.warnings.is_empty() {
            self.report.outcome = self.report.outcome.max(Outcome::CompletedWithWarnings);
        }
    }

    /// Gives the wall that the page shows, if it shows one.
    pub fn halt(&mut self, i: usize, error: &Error, performed: &Performed, cx: &Context) -> Option<Wall> {
        let (failure, wall);
        (failure, wall, self.screenshot) = failure::examine(cx, &self.journal, error, performed);
        (self.report.outcome, self.report.halted_at, self.report.failure) =
            (Outcome::Halted, Some(i), Some(failure));
        wall
    }

    /// `place` says how errors name the step at an index.
    pub fn finish(self, place: impl Fn(usize) -> String, cx: &mut Context) -> Report {
        let Self { mut head, mut report, summary, screenshot, .. } = self;
        let (tab, url) = cx.workspace.tabs.current_place().unzip();
        report.text = summary.text(&report, place, url.map(|url| cx.redact(&url)).as_deref());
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
}
