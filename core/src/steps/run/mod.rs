//! Runs steps in order, journals them, and reports on them. A halt is a report, not an error.

mod drift;
mod failure;
mod history;
mod journal;
mod open;
mod resume;
mod signing_in;
mod skipping;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use drift::Drift;
pub(crate) use history::{is_going, list_runs, run_page, show_run};
pub(crate) use open::{Halt, OpenRun, Opened};
pub(crate) use signing_in::SharedSignIn;

use super::Context;
use super::Performed;
use super::plan::Bindings;
use super::replay_checks::named;
use crate::error::{Code, Error, Result};
use crate::model::canonical;
use crate::model::changes::{Changes, Effect};
use crate::model::memory::recording::Kind;
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::Sides;
use crate::model::run::journal::{Head, JournalStep};
use crate::model::run::report::{Datum, Disposition, Outcome, Report};
use crate::model::script::step::{Args, OnError, Step};
use crate::page::{Page, StepOptions};
use signing_in::{Doorway, Way};
use summary::Summary;

const MOST_WARNINGS: usize = 20;
/// How long the end of a run waits for a save that typing has put off, and for its answer.
const TRAILING: Duration = Duration::from_secs(25);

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
    pub replay: Option<Replay>,
}

/// What a flow brings to its run, besides its steps.
#[derive(Clone)]
pub(crate) struct Replay {
    pub origin: String,
    /// None of its steps may write.
    pub is_read_only: bool,
    pub sides: Arc<Sides>,
    pub sign_in: Option<SignIn>,
}

/// A run that is under way.
#[derive(Default)]
struct Progress {
    steps: Vec<Step>,
    bindings: Bindings,
    head: Head,
    journal: Vec<JournalStep>,
    report: Report,
    summary: Summary,
    /// Of the page where it halted.
    screenshot: Option<Vec<u8>>,
    /// Its own steps that sign in were found to be needless.
    is_signed_in: bool,
    doorway: Doorway,
    drift: Drift,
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

    /// No drift is given if the report is an earlier run's.
    pub fn learn(self, cx: &mut Context) -> Result<(Report, Option<Drift>)> {
        let Self { name, mut steps, from, resume, idempotency_key, args, secret_origins, replay } = self;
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
        let bindings = Bindings { args, secret_origins, replay, ..Bindings::default() };
        let mut run = Progress { steps, bindings, head, ..Progress::default() };
        let start = match resume {
            Some(id) => run.resume(&id, from, cx)?,
            None => run.begin(from.unwrap_or(0), idempotency_key.as_deref(), cx)?,
        };
        match start {
            Start::At(from) => {
                run.go(from, cx)?;
                let drift = std::mem::take(&mut run.drift);
                let report = run.finish(cx);
                match report.failure.as_ref().is_some_and(|failure| failure.code == Code::Cancelled) {
                    true => Err(Error::cancelled_run(&report.run_id, &report.text)),
                    false => Ok((report, Some(drift))),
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
        self.bindings.run.clone_from(&self.report.run_id);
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
        let mut next = from;
        while next < self.steps.len() {
            let i = next;
            next += 1;
            let mut performed = match self.sign_in_first(i, cx).and_then(|()| self.is_skipped(i, cx)) {
                Ok(false) => self.attempt_past_obstacles(i, cx)?,
                Ok(true) => {
                    self.skip(i, cx);
                    continue;
                }
                Err(error) => self.unless_browserless(Performed::with(Err(error)), cx)?,
            };
            match self.sign_in_if_asked(i, &mut performed, cx) {
                Ok(Way::On) => {}
                Ok(Way::Again) => {
                    next = self.start_again(cx)?;
                    continue;
                }
                Err(error) => performed.result = Err(error),
            }
            self.note(i, &performed, cx);
            let Err(error) = &performed.result else { continue };
            if self.steps[i].on_error == OnError::Halt
                || matches!(error.code(), Code::BrowserLost | Code::Storage)
                || cx.deadline.passed()
            {
                self.halt(i, error, &performed, cx);
                return Ok(());
            }
            self.report.outcome = Outcome::CompletedWithErrors;
        }
        self.await_trailing_writes(cx);
        Ok(())
    }

    /// Forgets the steps so far, none of which has written, and gives the step to go on from.
    fn start_again(&mut self, cx: &mut Context) -> Result<usize> {
        cx.workspace.store()?.reopen_run(&self.report.run_id, &self.head, 0)?;
        self.report = Report { run_id: std::mem::take(&mut self.report.run_id), ..Report::default() };
        (self.journal, self.drift, self.bindings.outputs) = Default::default();
        self.summary.start_again();
        Ok(0)
    }

    /// A dialog may come later than a flow's step that dismisses it, or than the site's quirk. Then that step has
    /// another turn, as the quirk does by itself, and so has the step that it was in the way of.
    fn attempt_past_obstacles(&mut self, i: usize, cx: &mut Context) -> Result<Performed> {
        let performed = self.attempt(i, cx)?;
        let code = performed.result.as_ref().err().map(Error::code);
        let is_held_up =
            matches!(code, Some(Code::Covered | Code::NotFound)) && !performed.trace.ledger.was_sent();
        if !is_held_up || self.bindings.replay.is_none() || performed.effect != Effect::Read {
            return Ok(performed);
        }
        let only_reads =
            |step: &&Step| step.recorded.as_ref().is_some_and(|it| it.effect == Some(Effect::Read));
        let skipped = self.report.steps.iter().filter(|line| line.skipped).map(|line| &self.steps[line.i]);
        let mut is_cleared = code == Some(Code::Covered) && cx.workspace.has_quirks_here();
        for step in skipped.filter(|step| step.optional).filter(only_reads) {
            is_cleared |= cx.workspace.perform(i, step, &self.bindings, cx.deadline).trace.ledger.was_sent();
        }
        if is_cleared { self.attempt(i, cx) } else { Ok(performed) }
    }

    /// A save that typing has put off would be lost with the page, if the caller ended the session now.
    fn await_trailing_writes(&mut self, cx: &mut Context) {
        let (mut changes, tabs) = (Changes::default(), &cx.workspace.tabs);
        if tabs.has_debounce()
            && let Ok(mut page) =
                Page::open(tabs, None, StepOptions::new(cx.deadline.within(TRAILING), TRAILING))
        {
            let _ = page.await_debounce();
            changes = page.take_changes();
            page.finish();
        }
        let late = cx.workspace.take_late_requests(None);
        crate::steps::sorting::tell_late(&late, &mut changes);
        let changes = cx.workspace.vault.lock().redact_in(&changes).unwrap_or_default();
        if late.iter().any(|it| it.is_commit()) {
            self.note_trailing_write(&changes, cx);
        }
        self.summary.add_trailing(&changes);
        self.warn_of(&changes);
        if changes.requests.iter().any(|it| it.is_write() && it.failed()) {
            self.report.outcome = self.report.outcome.max(Outcome::CompletedWithWarnings);
        }
    }

    fn warn_of(&mut self, changes: &Changes) {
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

    /// Journals step `i`, and performs it.
    fn attempt(&mut self, i: usize, cx: &mut Context) -> Result<Performed> {
        let performed = match self.announce(i, &self.steps[i], cx) {
            Ok(()) => cx.workspace.perform(i, &self.steps[i], &self.bindings, cx.deadline),
            // What cannot be journalled is not sent.
            Err(error) => Performed::with(Err(error)),
        };
        self.unless_browserless(performed, cx)
    }

    fn unless_browserless(&self, performed: Performed, cx: &mut Context) -> Result<Performed> {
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

    fn halt(&mut self, i: usize, error: &Error, performed: &Performed, cx: &Context) {
        let (failure, wall);
        (failure, wall, self.screenshot) = failure::examine(cx, &self.journal, error, performed);
        self.drift.is_outdated = self.steps.get(i).is_some_and(|step| {
            drift::is_outdated(step, error, performed, wall)
                && (step.is_picked() || !drift::follows_from_args(&failure, self.bindings.args.values()))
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

    /// Adds step `i` to the journal and the report.
    fn note(&mut self, i: usize, performed: &Performed, cx: &mut Context) {
        let Performed { result, kind, changes, verdicts, refusal, effect, .. } = performed;
        self.warn_of(changes);
        if performed.trace.is_absent {
            return self.skip(i, cx);
        }
        let step = &self.steps[i].clone();
        self.summary.add(i, step, performed);
        self.drift.repairs.extend(performed.trace.repair.clone().map(|repair| (i, repair)));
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
            self.bindings.outputs.extend(step.output.clone().map(|name| (name, result.clone())));
            report.data.extend((*kind != Kind::Act).then(|| Datum {
                i,
                tool: step.tool.clone(),
                result: result.clone(),
            }));
        }
        let ends_unanswered =
            i + 1 == self.steps.len() && changes.dialogs.iter().any(|it| it.accepted.is_none());
        if ends_unanswered || verdicts.iter().any(|verdict| verdict.disposition == Disposition::Warn) {
            report.outcome = report.outcome.max(Outcome::CompletedWithWarnings);
        }
        report.assertions.extend(verdicts.iter().cloned());
        report.steps.push(line);
    }
}
