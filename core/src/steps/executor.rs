//! Runs one step: its guards, the tool, its checks, and the recording of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::bindings::{Bindings, Call};
use super::prepared::{Launch, PATIENCE, Prepared};
use super::recorder::Performance;
use super::replay_checks::{self, Replayed};
use super::{Mode, Output, checks};
use crate::model::text::template::escape;
use crate::model::text::texts::Texts;

use super::{Context, Performed, Workspace};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::memory::recording::Facts;
use crate::model::requests::{Cause, Exchange, Stop, Transport};
use crate::model::run::position::Position;
use crate::model::run::report::{Phase, WouldSend};
use crate::model::script::step::Step;
use crate::page::{StepOptions, Tolerance};

/// What running a step gave, besides what it left in its [`Performed`].
struct Ran {
    result: Result<Value>,
    /// The tool may have changed something in a way that its requests do not show.
    wrote: bool,
    link: Option<Facts>,
}

impl Workspace {
    /// One call of any tool.
    pub fn call(&mut self, tool: &str, params: Value, mode: Mode) -> Result<Output> {
        let declaration = self.catalogue.get(tool)?;
        if !params.is_object() && !params.is_null() {
            return Err(Error::bad_input("its parameters must be a JSON object").within(tool));
        }
        let unlimited = Deadline::after(Duration::MAX);
        if declaration.traits.action.runs_function() {
            // In a direct call of a function, nothing is a placeholder.
            let Performed { result, halted, .. } =
                self.perform_alone(tool, params.map_texts(|text, _| escape(text)), unlimited, mode)?;
            return halted.map_or_else(|| result.map(Output::of), |report| Ok(Output::of(report)));
        }
        if !declaration.traits.stands_alone() {
            return self.step(tool, params, unlimited, mode).map(Output::of);
        }
        let Step { params, output, .. } = Step::new(tool, params);
        let result = Call::read(declaration, params).and_then(|Call { tool, tab, timeout }| {
            if output.is_some() {
                return Err(Error::bad_input(
                    "\"as\" names the result of a step, and this call is none. Drop it.",
                ));
            }
            tool.check(self.policy())?;
            self.in_context(mode, tab, timeout, |cx| tool.run(cx))
        });
        result.map_err(|error| self.vault.lock().redact_error(error.within(tool)))
    }

    /// For work that runs steps, and is none itself.
    pub fn in_context<T>(
        &mut self,
        mode: Mode,
        tab: Option<String>,
        timeout: Option<Duration>,
        work: impl FnOnce(&mut Context) -> T,
    ) -> T {
        let options = StepOptions::new(Deadline::after(timeout.unwrap_or(Duration::MAX)), PATIENCE);
        let mut cx = Context::new(self, mode, tab, options);
        cx.timeout = timeout;
        work(&mut cx)
    }

    /// One step by itself, whose failure is an error and not a report.
    pub fn step(&mut self, tool: &str, params: Value, limit: Deadline, mode: Mode) -> Result<Value> {
        self.perform_alone(tool, params, limit, mode)?.result
    }

    fn perform_alone(&mut self, tool: &str, params: Value, limit: Deadline, mode: Mode) -> Result<Performed> {
        let (step, bindings) =
            (Step::new(tool, params), Bindings { outputs: self.named.clone(), ..Bindings::default() });
        bindings.validate_step(&step, self)?;
        let mut performed = self.perform(&Position::default(), &step, &bindings, limit, mode);
        if let Some((name, raw)) = step.output.zip(performed.raw.take()) {
            self.named.insert(name, Arc::new((raw, performed.redactions.clone())));
        }
        Ok(performed)
    }

    /// Refuses a step that could not run by itself.
    pub fn validate(&mut self, step: &Step) -> Result<()> {
        Bindings::default().validate_step(step, self)
    }

    pub(super) fn perform(
        &mut self,
        at: &Position,
        step: &Step,
        bindings: &Bindings,
        limit: Deadline,
        mode: Mode,
    ) -> Performed {
        let watchers = &self.catalogue.watchers;
        let notices = watchers.iter().flat_map(|watcher| watcher.before(self, step, limit, mode)).collect();
        let started = Instant::now();
        let mut performed = Performed { mode, notices, ..Performed::with(Ok(Value::Null)) };
        let result = self.attempt(at, step, bindings, limit, &mut performed);
        performed.raw = result.as_ref().ok().filter(|_| step.output.is_some()).cloned();
        performed.result = result.map_err(|error| error.within(&step.tool));
        performed.redact(&self.vault.lock());
        performed.took = started.elapsed();
        watchers.iter().for_each(|watcher| watcher.after(self, at.i, step, &performed));
        performed
    }

    fn attempt(
        &mut self,
        at: &Position,
        written: &Step,
        bindings: &Bindings,
        limit: Deadline,
        performed: &mut Performed,
    ) -> Result<Value> {
        let (prepared, launch) = self.prepare(at, written, bindings, limit, performed)?;
        let ran = self.run(at.i, &prepared, launch, limit, performed);
        let ran = self.judge(&prepared, ran, performed);
        self.record(written, bindings, &prepared, &ran, performed)?;
        // An earlier input's commit went out during this step, and recovery must not overlook it.
        if performed.late.iter().any(Exchange::is_commit) {
            performed.effect = Effect::Write;
        }
        ran.result.or_else(|error| if performed.trace.is_absent { Ok(Value::Null) } else { Err(error) })
    }

    /// Runs the tool between its checks.
    fn run(
        &mut self,
        i: usize,
        prepared: &Prepared,
        launch: Launch,
        limit: Deadline,
        performed: &mut Performed,
    ) -> Ran {
        let (Prepared { step, traits, patience, guard, .. }, Launch { tool, tab, options, redactions }) =
            (prepared, launch);
        let mut cx = Context::new(self, performed.mode, tab, options);
        cx.redactor.note(&redactions);
        (cx.prepared, cx.guard) = (Some(prepared), traits.action.runs_function().then(|| guard.clone()));
        let verdicts = &mut performed.verdicts;
        let mut result = checks::run(&step.pre, Phase::Pre, i, *patience, &mut cx, verdicts).and_then(|()| {
            let value = tool.run(&mut cx)?.into_json();
            cx.hold_to_recording(prepared)?;
            checks::run(&step.expect, Phase::Expect, i, *patience, &mut cx, verdicts).map(|()| value)
        });
        // Its waits were cut short, so neither its success nor its failure can be believed.
        // A function's own steps have been judged so, and its error says how far they got.
        let is_cut_short = limit.is_cancelled() && !traits.action.runs_steps();
        if is_cut_short && !result.as_ref().is_err_and(|error| error.code() == Code::BrowserLost) {
            result = Err(Error::cancelled(cx.page.as_ref().is_some_and(|page| page.trace.ledger.was_sent())));
            verdicts.clear();
        }
        let (wrote, link) = (cx.wrote, cx.link.take());
        performed.mode.is_unrecorded |= cx.has_recorded_others;
        cx.finish(result.is_err(), performed);
        self.tabs.ease_writes(result.is_err());
        Ran { result, wrote, link }
    }

    /// Decides what the step did to the site, and what the site said to that.
    fn judge(
        &mut self,
        prepared: &Prepared,
        Ran { mut result, wrote, link }: Ran,
        performed: &mut Performed,
    ) -> Ran {
        let Performed { trace, changes, late, .. } = performed;
        if let Some(limit) = &prepared.limit {
            let earlier = replay_checks::check_stops(limit, late, performed.had_committed);
            result =
                earlier.and(replay_checks::check_stops(limit, trace.ledger.exchanges(), false)).and(result);
        }
        if let Ok(Value::Object(value)) = &mut result
            && !performed.notices.is_empty()
        {
            let text = value.get("text").and_then(Value::as_str).unwrap_or_default();
            value.insert("text".to_owned(), format!("{}\n{text}", performed.notices.join("\n")).into());
        }
        if result.as_ref().is_err_and(|error| matches!(error.code(), Code::BrowserLost | Code::Cancelled)) {
            trace.ledger.lose_sight();
        }
        let ledger = &trace.ledger;
        if prepared.traits.could_write(&prepared.step) && !prepared.traits.action.runs_steps() {
            let explain = |error: Error| match error.code() {
                Code::BrowserLost => error.leading_to(Code::BrowserLost, ledger.account_of_commits()),
                _ => error,
            };
            result = result.map_err(explain);
        }
        performed.effect = match ledger.effect() {
            _ if wrote => Effect::Write,
            Effect::Read if ledger.is_in_doubt() && prepared.traits.could_write(&prepared.step) => {
                Effect::Write
            }
            seen => seen,
        };
        let values = [self.roles.values(), prepared.args.clone()].concat();
        let errors = prepared.step.recorded.as_ref().map(|recorded| &recorded.errors[..]);
        performed.refusal = ledger.refusal(changes, &Tolerance { values: &values, errors });
        if performed.mode.is_dry {
            let is_unrecorded = prepared
                .step
                .recorded
                .as_ref()
                .is_none_or(|it| it.writes.is_empty() && it.effect != Some(Effect::Read));
            let is_commit = |it: &&Exchange| match it.stop {
                Some(Stop::Unknown) => {
                    is_unrecorded && it.cause >= Cause::Unclear && it.transport != Transport::Beacon
                }
                _ => it.stop == Some(Stop::DryRun),
            };
            performed
                .would_send
                .extend(late.iter().chain(ledger.exchanges()).filter(is_commit).map(WouldSend::of));
        }
        if performed.run.is_none() {
            performed.is_turned_down =
                !wrote && !late.iter().any(Exchange::is_commit) && ledger.is_turned_down(changes);
            performed.message =
                ledger.message(changes).filter(|_| performed.effect == Effect::Write || result.is_err());
        }
        if performed.is_refused_sign_in() {
            self.roles.credentials.note_account(&prepared.url_before, None);
        }
        Ran { result, wrote, link }
    }

    fn record(
        &mut self,
        written: &Step,
        bindings: &Bindings,
        prepared: &Prepared,
        ran: &Ran,
        performed: &mut Performed,
    ) -> Result<()> {
        let mut step = bindings.as_recorded(written, self.catalogue)?;
        self.vault.lock().learn_passwords(
            &mut step,
            &prepared.traits,
            &prepared.step,
            &performed.trace.touches,
            &prepared.guard,
        );
        performed.secrets = prepared.guard.used();
        self.note_shown_secrets(performed);
        for unused in prepared.codes.iter().filter(|code| !performed.secrets.contains_key(&code.secret)) {
            // If this is lost, the next step waits for a new code.
            let _ = self.store().and_then(|store| store.release_code(&unused.secret, unused.expiry));
        }
        let gesture =
            Some(self.roles.gesture()).filter(|_| performed.trace.ledger.was_sent()).unwrap_or_default();
        let (tabs, catalogue) = (self.tabs.clone(), self.catalogue);
        if let Some(recorder) = self.recorder_in(performed.mode) {
            let (tab, url_after) = tabs.current_place().unwrap_or_default();
            let (result, link) = (&ran.result, ran.link.clone());
            recorder.add(Performance { step, result, performed, gesture, url_after, tab, link }, catalogue);
        }
        Ok(())
    }
}

impl Context<'_> {
    /// In a replay, fails a step that did not do as it did when it was recorded.
    fn hold_to_recording(&mut self, Prepared { step, limit, args, .. }: &Prepared) -> Result<()> {
        self.sort_requests();
        let Some(page) = self
            .page
            .as_mut()
            .filter(|page| !page.trace.ledger.exchanges().is_empty() || page.trace.ledger.was_sent())
        else {
            return Ok(());
        };
        limit
            .iter()
            .try_for_each(|limit| replay_checks::check_stops(limit, page.trace.ledger.exchanges(), false))?;
        let Some(recorded) = &step.recorded else { return Ok(()) };
        let replayed = Replayed {
            recorded,
            permits: limit.as_ref().map_or(&[], |limit| &limit.permits),
            unmet: page.unmet_commits(),
            ledger: &page.trace.ledger,
            changes: &self.changes,
            values: &[self.workspace.roles.values(), args.clone()].concat(),
            url: &page.url(),
        };
        let may_yet_come = replayed.unmet.iter().any(|it| it.is_required()) && page.is_busy();
        let checked = replayed.check();
        if may_yet_come {
            page.trace.ledger.lose_sight();
        }
        checked.map(|warnings| self.changes.warnings.extend(warnings))
    }
}
