//! A run whose steps are a list: a batch, a script or a flow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;

use super::runner::Runner;
use super::signing_in::SignInState;
use super::skipping::{look, shows};
use super::take_up::outline;
use super::{Drift, Key, Shortcut, drift};
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::config::Traces;
use crate::model::run::journal::JournalStep;
use crate::model::run::position::Position;
use crate::model::run::report::{Engine, Outcome, Report};
use crate::model::script::arguments::Args;
use crate::model::script::step::{OnError, Step, step_at};
use crate::steps::bindings::Bindings;
use crate::steps::{Context, Mode, Performed, Replay};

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
    /// Nobody may be watching it, so its trace has a picture of each step.
    pub is_unattended: bool,
}

/// Decides which of its steps the runner takes next.
#[derive(Default)]
pub(super) struct ScriptRun {
    pub runner: Runner,
    pub steps: Arc<[Step]>,
    /// Its own steps that sign in were found to be needless.
    pub is_signed_in: bool,
    pub sign_in_state: SignInState,
    /// No step before this is taken.
    pub from: Position,
    /// Nor is any in these passes of outermost loops, which have written in an earlier try.
    pub spent: BTreeSet<(usize, usize)>,
    /// What the journal had when this try began.
    pub earlier: BTreeMap<Position, JournalStep>,
    /// How many passes its loops have, of those that have begun.
    pub passes: usize,
    /// It has taken a step since it began, or began again.
    pub has_begun: bool,
    /// The loops that it is in that go on to their next pass when a step fails.
    pub forgiving_loops: usize,
    drift: Drift,
}

/// A step where a run has come to it.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The list that it is in.
    pub steps: &'a [Step],
    pub at: &'a Position,
}

impl<'a> Cursor<'a> {
    pub fn step(&self) -> &'a Step {
        &self.steps[self.at.index()]
    }

    /// It, and those after it in its list.
    pub fn rest(&self) -> &'a [Step] {
        &self.steps[self.at.index()..]
    }
}

/// How a run goes on after a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    On,
    /// From its first step, now that it is signed in.
    Again,
    /// With the next pass of a loop that forgives a failure.
    NextPass,
    Stop,
}

/// Where to go on from, or the answer if nothing is to be run.
pub(super) enum Start {
    At(Position),
    Answered(Box<Report>),
}

impl Run {
    pub fn execute(self, cx: &mut Context) -> Result<Report> {
        self.learn(None, cx).map(|(report, _)| report)
    }

    /// No drift is given if the report is an earlier run's.
    pub fn learn(self, shortcut: Option<&dyn Shortcut>, cx: &mut Context) -> Result<(Report, Option<Drift>)> {
        let Self { name, mut steps, from, resume, key, args, secret_origins, replay, is_unattended } = self;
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
            match first.is_loop() {
                true => cx.workspace.tabs.switch_to(tab)?,
                false => _ = first.params.entry("tab").or_insert(tab.into()),
            }
        }
        let key = key.map(|key| key.or_to_steps(from.unwrap_or(0), &steps, &args));
        let traces = cx.workspace.policy().traces;
        let is_filmed = traces == Traces::Always || (is_unattended && traces == Traces::OnFailure);
        let outputs = if replay.is_none() { cx.workspace.named.clone() } else { BTreeMap::new() };
        let bindings = Bindings { args, outputs, secret_origins, replay, is_filmed, ..Bindings::default() };
        let mut runner = Runner::new(&name, bindings, cx);
        runner.report.engine = runner.bindings.replay.is_some().then_some(Engine::Browser);
        (runner.head.step_count, runner.head.outline) = (steps.len(), outline(&steps));
        let mut run = ScriptRun { runner, steps: steps.into(), ..ScriptRun::default() };
        let start = match resume {
            Some(id) => run.resume(&id, from, cx)?,
            None => run.begin(from.unwrap_or(0), key.as_ref(), cx)?,
        };
        match (start, shortcut) {
            (Start::At(_), Some(shortcut)) => run.take_shortcut(shortcut, cx)?,
            (Start::At(from), None) => run.go(from, cx)?,
            (Start::Answered(report), _) => return Ok((*report, None)),
        }
        let place = |at: &Position| step_at(&run.steps, &at.path()).unwrap_or(&Step::default()).place(at);
        let report = run.runner.finish(place, cx);
        match report.failure.as_ref().is_some_and(|failure| failure.code == Code::Cancelled) {
            true => Err(Error::cancelled_run(&report.run_id, &report.text)),
            false => Ok((report, Some(run.drift))),
        }
    }
}

impl ScriptRun {
    fn begin(&mut self, from: usize, key: Option<&Key>, cx: &mut Context) -> Result<Start> {
        self.runner.bindings.validate(&self.steps, from, cx.workspace)?;
        let Some((first, key)) = self.runner.begin(key, cx)?.zip(key) else {
            return Ok(Start::At(Position::at(from)));
        };
        let answer = key.answer(&first)?;
        Ok(if self.take_up(first, cx)? {
            Start::At(Position::at(from))
        } else {
            Start::Answered(Box::new(answer))
        })
    }

    pub fn go(&mut self, from: Position, cx: &mut Context) -> Result<()> {
        self.from = from;
        self.earlier = self.runner.journal.iter().map(|step| (step.line.position(), step.clone())).collect();
        let steps = self.steps.clone();
        loop {
            self.tell_of_earlier_tries();
            match self.run_steps(&steps, Position::default(), cx)? {
                Way::Again => self.runner.start_again(cx)?,
                Way::Stop => return Ok(()),
                Way::On | Way::NextPass => break,
            }
            (self.drift, self.passes, self.has_begun) = Default::default();
        }
        self.runner.await_trailing_writes(cx);
        Ok(())
    }

    /// Runs one list of steps, whose first is `at`.
    pub fn run_steps(&mut self, steps: &[Step], mut at: Position, cx: &mut Context) -> Result<Way> {
        while at.index() < steps.len() {
            let cursor = Cursor { steps, at: &at };
            match if cursor.step().is_loop() {
                self.run_loop(cursor, cx)?
            } else {
                self.run_step(cursor, cx)?
            } {
                Way::On => at = at.next(),
                way => return Ok(way),
            }
        }
        Ok(Way::On)
    }

    /// Whether an earlier try has been here, or the caller has said to start later.
    pub fn is_behind(&self, at: &Position) -> bool {
        *at < self.from || at.outer_pass().is_some_and(|pass| self.spent.contains(&pass))
    }

    fn run_step(&mut self, cursor: Cursor, cx: &mut Context) -> Result<Way> {
        let (at, step) = (cursor.at, cursor.step());
        if self.is_behind(at) {
            self.restore_output(at, step);
            return Ok(Way::On);
        }
        let is_first = !std::mem::replace(&mut self.has_begun, true) && at.path().iter().all(|i| *i == 0);
        let mut performed = match self.sign_in_first(is_first, cx).and_then(|()| self.is_skipped(cursor, cx))
        {
            Ok(false) => self.attempt_past_obstacles(cursor, cx)?,
            Ok(true) => {
                self.runner.skip(at, step, cx);
                return Ok(Way::On);
            }
            Err(error) => self.runner.unless_browserless(Performed::with(Err(error)), cx)?,
        };
        if !performed.would_send.is_empty() {
            self.runner.stop_dry(at, step, performed, cx);
            return Ok(Way::Stop);
        }
        match self.sign_in_if_asked(cursor, is_first, &mut performed, cx) {
            Ok(Way::On) => {}
            Ok(way) => return Ok(way),
            Err(error) => performed.result = Err(error),
        }
        Ok(self.conclude(cursor, &performed, cx))
    }

    /// Reports on a step that has been tried, and says how the run goes on from it.
    pub fn conclude(&mut self, cursor: Cursor, performed: &Performed, cx: &mut Context) -> Way {
        let (at, step) = (cursor.at, cursor.step());
        self.runner.note(at, step, performed, at.within.is_empty() && cursor.rest().len() == 1, cx);
        self.drift.note(at, step, performed, &self.runner.bindings);
        let Err(error) = &performed.result else { return Way::On };
        let is_fatal = matches!(error.code(), Code::BrowserLost | Code::Storage) || cx.deadline.passed();
        // Another pass would try the same credentials, or do no more than fail in the same way.
        let is_forgiven = self.forgiving_loops > 0 && error.code() != Code::LoginFailed;
        if is_fatal || (step.on_error == OnError::Halt && !is_forgiven) {
            self.halt(cursor, error, performed, cx);
            return Way::Stop;
        }
        self.runner.report.outcome = Outcome::CompletedWithErrors;
        if step.on_error == OnError::Halt { Way::NextPass } else { Way::On }
    }

    /// A dialog may come later than a flow's step that dismisses it, or than the site's quirk. Then that step has
    /// another turn, as the quirk does by itself, and so has the step that it was in the way of.
    fn attempt_past_obstacles(&mut self, cursor: Cursor, cx: &mut Context) -> Result<Performed> {
        let (at, step) = (cursor.at, cursor.step());
        if step.target_key().is_some() && !step.optional {
            self.dismiss_banners(cursor, cx);
        }
        let action_of = |step: &Step| cx.workspace.catalogue.traits(step).action;
        // What is optional is looked for only for a moment, and a place in a list counts what has come so far.
        let is_action = |next: &Step| {
            let is_named = next.target().is_some_and(|target| !target.is_positional());
            action_of(next).uses_controls() && is_named && !next.optional && next.when.is_none()
        };
        let leads_to_action = !action_of(step).runs_steps() && cursor.rest().get(1).is_some_and(is_action);
        let performed = self.runner.attempt(at, step, Mode { leads_to_action, ..cx.mode }, cx)?;
        let code = performed.result.as_ref().err().map(Error::code);
        let is_held_up =
            matches!(code, Some(Code::Covered | Code::NotFound)) && !performed.trace.ledger.was_sent();
        if !is_held_up
            || self.runner.bindings.replay.is_none()
            || performed.effect != Effect::Read
            || performed.run.is_some()
        {
            return Ok(performed);
        }
        let only_reads =
            |step: &&Step| step.recorded.as_ref().is_some_and(|it| it.effect == Some(Effect::Read));
        // In a loop, what was dismissed once may have come back.
        let met = self.runner.report.steps.iter().filter(|line| line.skipped || !at.within.is_empty());
        let met = BTreeSet::from_iter(met.map(|line| line.position().path()));
        let met = met.iter().filter_map(|path| step_at(&self.steps, path));
        let mut is_cleared = code == Some(Code::Covered) && cx.workspace.has_quirks_here();
        for step in
            met.filter(|step| step.optional && (at.within.is_empty() || !step.is_picked())).filter(only_reads)
        {
            is_cleared |= cx
                .workspace
                .perform(at, step, &self.runner.bindings, cx.deadline, cx.mode)
                .trace
                .ledger
                .was_sent();
        }
        is_cleared |= self.dismiss_banners(cursor, cx);
        if is_cleared { self.runner.attempt(at, step, cx.mode, cx) } else { Ok(performed) }
    }

    /// Clicks each of the flow's `dismiss` that is on show, and says whether there was one.
    fn dismiss_banners(&mut self, cursor: Cursor, cx: &mut Context) -> bool {
        let banners = self.runner.bindings.replay.iter().flat_map(|replay| &replay.dismiss);
        let (tab, mut has_dismissed) = (cursor.step().text_param("tab"), false);
        for button in banners.filter(|_| tab.is_none()) {
            if look(None, cx, |page| shows(page, button)).unwrap_or(false) {
                let click = Step::new("click", json!({"target": button}));
                has_dismissed |= cx
                    .workspace
                    .perform(cursor.at, &click, &self.runner.bindings, cx.deadline, Mode::ASIDE)
                    .result
                    .is_ok();
            }
        }
        has_dismissed
    }

    fn halt(&mut self, cursor: Cursor, error: &Error, performed: &Performed, cx: &mut Context) {
        let (at, step) = (cursor.at, cursor.step());
        // `haltedAt` names only the loop.
        let told = if at.within.is_empty() { error.clone() } else { error.clone().within(step.place(at)) };
        let wall = self.runner.halt(at.i, &told, performed, cx);
        let Runner { report, bindings, .. } = &self.runner;
        let is_the_callers =
            |failure| !step.is_picked() && drift::follows_from_args(failure, bindings.values().iter());
        // A flow that it calls counts its own failures, and one that has passed for other items is not at fault.
        let is_own = performed.run.is_none() && at.within.iter().all(|it| it.pass == 1);
        self.drift.is_outdated = is_own
            && drift::is_outdated(step, error, performed, wall)
            && !report.failure.iter().any(is_the_callers);
    }
}
