//! What every run does with a step: it journals it, performs it, and reports on it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Key;
use super::journal::next_count;
use super::report::failure;
use super::report::summary::Summary;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::{Changes, Effect, Wall};
use crate::model::requests::{Cause, Exchange};
use crate::model::run::journal::{Head, Input, JournalStep, StoredRun};
use crate::model::run::position::Position;
use crate::model::run::report::{Datum, Disposition, Outcome, Report, WouldSend};
use crate::model::script::step::Step;
use crate::model::script::traits::Kind;
use crate::page::{Page, StepOptions};
use crate::steps::bindings::Bindings;
use crate::steps::replay_checks::named;
use crate::steps::trace::Tracer;
use crate::steps::{Context, Mode, Performed};

const LEAVING: Duration = Duration::from_secs(5);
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
    /// How many of the journal's steps are from earlier tries.
    pub inherited: usize,
    pub tracer: Tracer,
    /// For a run with no browser: the page that it has come to.
    pub url: Option<String>,
    /// Of the page where it halted.
    screenshot: Option<Vec<u8>>,
}

impl Runner {
    pub fn new(name: &str, bindings: Bindings, cx: &Context) -> Self {
        let session = cx.workspace.id.clone();
        let caller = cx.prepared.map(|it| it.caller.clone()).filter(|caller| !caller.run.is_empty());
        let (name, process, is_dry) = (cx.redact(name), std::process::id(), cx.mode.is_dry);
        let head = Head { name, process, session, caller, is_dry, ..Head::default() };
        Self { bindings, head, tracer: Tracer::new(cx.workspace.policy().traces), ..Self::default() }
    }

    /// Enters the run in the store, unless an earlier one has its key: then gives that one.
    pub fn begin(&mut self, key: Option<&Key>, cx: &mut Context) -> Result<Option<StoredRun>> {
        // A dry run does none of the work that a key stands for.
        let key = key.filter(|_| !cx.mode.is_dry);
        self.report.run_id = uuid::Uuid::new_v4().simple().to_string()[..16].to_owned();
        self.bindings.run.clone_from(&self.report.run_id);
        self.head.request = key.and_then(Key::request);
        cx.workspace.store()?.begin_run(&self.report.run_id, key.map(|key| &*key.text), &self.head)
    }

    /// The journal of this try.
    pub fn own_steps(&self) -> &[JournalStep] {
        &self.journal[self.inherited..]
    }

    /// Forgets this try's steps so far, none of which has written.
    pub fn start_again(&mut self, cx: &mut Context) -> Result<()> {
        self.journal.truncate(self.inherited);
        cx.workspace.store()?.reopen_run(&self.report.run_id, &self.head, next_count(&self.journal))?;
        let run_id = std::mem::take(&mut self.report.run_id);
        self.report = Report { run_id, engine: self.report.engine, ..Report::default() };
        self.bindings.outputs.clear();
        self.summary.start_again();
        Ok(())
    }

    /// Journals the step and performs it.
    pub fn attempt(&mut self, at: &Position, step: &Step, mode: Mode, cx: &mut Context) -> Result<Performed> {
        let performed = match self.announce(at, step, cx) {
            Ok(()) => cx.workspace.perform(at, step, &self.bindings, cx.deadline, mode),
            // What cannot be journalled is not sent.
            Err(error) => Performed::with(Err(error)),
        };
        self.unless_browserless(performed, cx)
    }

    pub fn unless_browserless(&self, performed: Performed, cx: &mut Context) -> Result<Performed> {
        if let Err(error) = &performed.result
            && error.code() == Code::NoBrowser
            && self.inherited == 0
            && self
                .journal
                .iter()
                .all(|step| step.input == Input::NotSent && step.line.ok && step.line.ms == 0)
        {
            // With no browser there was no run to report on.
            cx.workspace.store()?.remove_run(&self.report.run_id)?;
            return Err(error.clone());
        }
        Ok(performed)
    }

    /// Adds the step to the journal and the report. No step follows one that `is_last`, as far as is known.
    pub fn note(
        &mut self,
        at: &Position,
        step: &Step,
        performed: &Performed,
        is_last: bool,
        cx: &mut Context,
    ) {
        let Performed { result, traits, changes, verdicts, refusal, effect, .. } = performed;
        self.warn_of(changes);
        if performed.trace.is_absent {
            return self.skip(at, step, cx);
        }
        self.summary.add(at, step, performed);
        self.tracer.add(at, step, performed, &self.bindings, cx);
        let line = self.record(at, step, performed, cx);
        // A check on the network says which answers the caller expects, and a recording says so too.
        let is_expected =
            step.recorded.is_some() || step.expect.iter().any(|it| it.check.layer() == "network");
        if let Some(refusal) =
            refusal.as_ref().filter(|_| result.is_ok() && *effect == Effect::Write && !is_expected)
        {
            let warning = format!("{} was answered with {refusal}", step.place(at));
            self.warn_of(&Changes { warnings: vec![warning], ..Changes::default() });
        }
        let report = &mut self.report;
        if let Ok(result) = result {
            if let Some((name, raw)) = step.output.as_ref().zip(performed.raw.clone()) {
                report.outputs.extend(step.names().map(|name| (name.to_owned(), result.clone())));
                self.bindings.outputs.insert(name.clone(), Arc::new((raw, performed.redactions.clone())));
            }
            report.data.extend((traits.kind != Kind::Act).then(|| Datum {
                i: at.i,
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

    /// Ends a dry run at the step whose commit it has stopped.
    pub fn stop_dry(&mut self, at: &Position, step: &Step, mut performed: Performed, cx: &mut Context) {
        self.report.would_send = Some(std::mem::take(&mut performed.would_send));
        // What the page made of a request that never left is no news.
        (performed.result, performed.raw, performed.effect) = (Ok(Value::Null), None, Effect::Read);
        (performed.changes, performed.verdicts, performed.refusal, performed.message) = Default::default();
        performed.traits.kind = Kind::Act;
        self.note(at, step, &performed, true, cx);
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
        let mut late = cx.workspace.take_late_requests(None, cx.mode);
        if cx.mode.is_dry {
            let is_commit = |it: &mut Exchange| it.line.stopped && it.cause >= Cause::Earlier;
            let mut commits = Vec::from_iter(late.extract_if(.., is_commit).map(|it| WouldSend::of(&it)));
            cx.workspace.vault.lock().redact_in(&mut commits);
            self.report.would_send.get_or_insert_default().extend(commits);
        }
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
    pub fn halt(&mut self, i: usize, error: &Error, performed: &Performed, cx: &mut Context) -> Option<Wall> {
        let (failure, wall);
        let is_private = cx.workspace.shows_secret();
        (failure, wall, self.screenshot) = failure::examine(cx, &self.journal, error, performed, is_private);
        (self.report.outcome, self.report.halted_at, self.report.failure) =
            (Outcome::Halted, Some(i), Some(failure));
        wall
    }

    /// `place` says how errors name the step at a position.
    pub fn finish(self, place: impl Fn(&Position) -> String, cx: &mut Context) -> Report {
        let Self { mut head, mut report, summary, screenshot, tracer, url: own_url, .. } = self;
        let trace = tracer.finish(&report, cx);
        if cx.mode.is_dry {
            report.would_send.get_or_insert_default();
        }
        let has_tab = own_url.is_none();
        let (tab, url) = cx.workspace.tabs.current_place().filter(|_| has_tab).unzip();
        let url = url.or(own_url.filter(|url| !url.is_empty()));
        report.text = summary.text(&report, place, url.map(|url| cx.redact(&url)).as_deref());
        head.tab = tab;
        if cx.mode.is_dry && !cx.is_step() && has_tab {
            leave_pages(cx);
        }
        // The work is done whatever becomes of the store, and the caller must hear so.
        if let Err(error) =
            cx.workspace.store().and_then(|store| store.end_run(&head, &report, screenshot.as_deref()))
        {
            report.outcome = report.outcome.max(Outcome::CompletedWithWarnings);
            report.text += &format!("\nwarning: the run's end was not stored: {error}");
        }
        if let Some(trace) = trace {
            let saved = cx.workspace.store().and_then(|store| store.save_trace(&report.run_id, &trace));
            saved.err().inspect(|error| tracing::warn!(%error, "the run's trace was not stored"));
        }
        report
    }
}

/// A page may try again to send what a dry run has stopped, or send its draft later, once the barrier is down.
fn leave_pages(cx: &mut Context) {
    if cx.workspace.tabs.current_url().is_some() {
        let limit = Deadline::after(LEAVING).despite_cancel();
        if cx.workspace.step("navigate", json!({"url": "about:blank"}), limit, Mode::ASIDE).is_err() {
            let _ = cx.workspace.tabs.close(None, Deadline::after(LEAVING).despite_cancel());
        }
    }
}
