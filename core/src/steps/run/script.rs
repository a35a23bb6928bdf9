//! A run whose steps are a list: a batch, a script or a flow.

use super::runner::Runner;
use super::signing_in::{SignInState, Way};
use super::{Drift, Key, drift};
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::run::report::{Outcome, Report};
use crate::model::script::step::{Args, OnError, Step};
use crate::steps::bindings::Bindings;
use crate::steps::{Context, Performed, Replay};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Run {
    /// What the list of runs calls it.
    pub name: String,
    pub steps: Vec<Step>,
    /// The step to start at. Default: the first, or where the resumed run halted.
    pub from: Option<usize>,
    /// The id of a halted run to continue.
    pub resume: Option<String>,
    /// It is bound to the steps, unless it has been bound to something else.
    pub key: Option<Key>,
    pub args: Args,
    /// For a flow: where its recording used each secret.
    pub secret_origins: BTreeMap<String, Vec<String>>,
    pub replay: Option<Replay>,
}

/// Decides which of its steps the runner takes next.
pub(super) struct ScriptRun {
    pub runner: Runner,
    pub steps: Vec<Step>,
    /// Its own steps that sign in were found to be needless.
    pub is_signed_in: bool,
    pub sign_in_state: SignInState,
    drift: Drift,
}

/// Where to go on from, or the answer if nothing is to be run.
pub(super) enum Start {
    At(usize),
    Answered(Box<Report>),
}

impl Run {
    pub fn execute(self, cx: &mut Context) -> Result<Report> {
        self.learn(cx).map(|(report, _)| report)
    }

    /// No drift is given if the report is an earlier run's.
    pub fn learn(self, cx: &mut Context) -> Result<(Report, Option<Drift>)> {
        let Self { name, mut steps, from, resume, key, args, secret_origins, replay } = self;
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
        let key = key.map(|key| key.or_to_steps(from.unwrap_or(0), &steps, &args));
        let mut runner =
            Runner::new(&name, Bindings { args, secret_origins, replay, ..Bindings::default() }, cx);
        runner.head.step_count = steps.len();
        let (is_signed_in, sign_in_state, drift) = Default::default();
        let mut run = ScriptRun { runner, steps, is_signed_in, sign_in_state, drift };
        let start = match resume {
            Some(id) => run.resume(&id, from, cx)?,
            None => run.begin(from.unwrap_or(0), key.as_ref(), cx)?,
        };
        match start {
            Start::At(from) => run.go(from, cx)?,
            Start::Answered(report) => return Ok((*report, None)),
        }
        let report = run.runner.finish(|i| run.steps[i].place(i), cx);
        match report.failure.as_ref().is_some_and(|failure| failure.code == Code::Cancelled) {
            true => Err(Error::cancelled_run(&report.run_id, &report.text)),
            false => Ok((report, Some(run.drift))),
        }
    }
}

impl ScriptRun {
    fn begin(&mut self, from: usize, key: Option<&Key>, cx: &mut Context) -> Result<Start> {
        self.runner.bindings.validate(&self.steps, from, cx.workspace)?;
        Ok(self.runner.begin(key, cx)?.map_or(Start::At(from), |report| Start::Answered(Box::new(report))))
    }

    fn go(&mut self, from: usize, cx: &mut Context) -> Result<()> {
        let mut next = from;
        while next < self.steps.len() {
            let i = next;
            next += 1;
            let mut performed = match self.sign_in_first(i, cx).and_then(|()| self.is_skipped(i, cx)) {
                Ok(false) => self.attempt_past_obstacles(i, cx)?,
                Ok(true) => {
                    self.runner.skip(i, &self.steps[i], cx);
                    continue;
                }
                Err(error) => self.runner.unless_browserless(Performed::with(Err(error)), cx)?,
            };
            match self.sign_in_if_asked(i, &mut performed, cx) {
                Ok(Way::On) => {}
                Ok(Way::Again) => {
                    self.runner.start_again(cx)?;
                    (next, self.drift) = Default::default();
                    continue;
                }
                Err(error) => performed.result = Err(error),
            }
            self.runner.note(i, &self.steps[i], &performed, next == self.steps.len(), cx);
            self.drift.repairs.extend(performed.trace.repair.clone().map(|repair| (i, repair)));
            let Err(error) = &performed.result else { continue };
            if self.steps[i].on_error == OnError::Halt
                || matches!(error.code(), Code::BrowserLost | Code::Storage)
                || cx.deadline.passed()
            {
                self.halt(i, error, &performed, cx);
                return Ok(());
            }
            self.runner.report.outcome = Outcome::CompletedWithErrors;
        }
        self.runner.await_trailing_writes(cx);
        Ok(())
    }

    /// A dialog may come later than a flow's step that dismisses it, or than the site's quirk. Then that step has
    /// another turn, as the quirk does by itself, and so has the step that it was in the way of.
    fn attempt_past_obstacles(&mut self, i: usize, cx: &mut Context) -> Result<Performed> {
        let performed = self.runner.attempt(i, &self.steps[i], cx.mode, cx)?;
        let code = performed.result.as_ref().err().map(Error::code);
        let is_held_up =
            matches!(code, Some(Code::Covered | Code::NotFound)) && !performed.trace.ledger.was_sent();
        if !is_held_up || self.runner.bindings.replay.is_none() || performed.effect != Effect::Read {
            return Ok(performed);
        }
        let only_reads =
            |step: &&Step| step.recorded.as_ref().is_some_and(|it| it.effect == Some(Effect::Read));
        let skipped =
            self.runner.report.steps.iter().filter(|line| line.skipped).map(|line| &self.steps[line.i]);
        let mut is_cleared = code == Some(Code::Covered) && cx.workspace.has_quirks_here();
        for step in skipped.filter(|step| step.optional).filter(only_reads) {
            is_cleared |= cx
                .workspace
                .perform(i, step, &self.runner.bindings, cx.deadline, cx.mode)
                .trace
                .ledger
                .was_sent();
        }
        if is_cleared { self.runner.attempt(i, &self.steps[i], cx.mode, cx) } else { Ok(performed) }
    }

    fn halt(&mut self, i: usize, error: &Error, performed: &Performed, cx: &Context) {
        let (step, wall) = (&self.steps[i], self.runner.halt(i, error, performed, cx));
        let Runner { report, bindings, .. } = &self.runner;
        let is_the_callers =
            |failure| !step.is_picked() && drift::follows_from_args(failure, bindings.args.values());
        self.drift.is_outdated =
            drift::is_outdated(step, error, performed, wall) && !report.failure.iter().any(is_the_callers);
    }
}
