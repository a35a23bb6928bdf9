//! Lets another engine do a flow's work, under the same journal, key, secrets and report as the browser.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::report::failure::{from_journal, recovery};
use super::script::ScriptRun;
use super::signing_in::{check_account, check_untried, note_refusal};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::changes::{Alert, Changes, Effect};
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::Exchange;
use crate::model::run::position::Position;
use crate::model::run::report::{Engine, Failure, Outcome, Report, Verdict, WouldSend};
use crate::model::script::step::Step;
use crate::model::text::template::escape;
use crate::model::text::texts::Texts;
use crate::page::{Ledger, Trace};
use crate::steps::recorder::Performance;
use crate::steps::{Context, Performed, Workspace};
use crate::tab::Settings;

/// A way to take a flow's steps with no browser.
pub(crate) trait Shortcut {
    /// Gives a reason if the browser has to do the work after all. No commit may have left by then.
    fn take(&self, run: &mut Direct) -> Result<Option<String>>;

    /// Called before the browser takes over.
    fn give_way(&self, cx: &mut Context) -> Result<()>;
}

/// A run that a [`Shortcut`] has in hand.
pub(crate) struct Direct<'r, 'c> {
    run: &'r mut ScriptRun,
    cx: &'r mut Context<'c>,
}

/// What came of one of its steps.
#[derive(Default)]
pub(crate) struct Done {
    pub result: Value,
    pub error: Option<Error>,
    pub exchanges: Vec<Exchange>,
    /// The commit that a dry run has come to.
    pub would_send: Vec<Exchange>,
    pub verdicts: Vec<Verdict>,
    /// What the site said to it.
    pub message: Option<String>,
    /// The page that it left the run on.
    pub url: String,
    pub took: Duration,
}

impl Done {
    pub fn failed(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

impl ScriptRun {
    /// Runs the steps from the first, by the shortcut or else in the browser.
    pub(super) fn take_shortcut(&mut self, shortcut: &dyn Shortcut, cx: &mut Context) -> Result<()> {
        (self.runner.report.engine, self.runner.url) = (Some(Engine::Http), Some(String::new()));
        let Some(why) = shortcut.take(&mut Direct { run: self, cx })? else { return Ok(()) };
        (self.runner.report.engine, self.runner.url) = (Some(Engine::Browser), None);
        self.runner.start_again(cx)?;
        let why = cx.redact(&why);
        self.runner.summary.remark(format!("the browser took over from the plan: {why}"));
        // If that fails, so will the first step, which then says why.
        let _ = shortcut.give_way(cx);
        self.go(Position::default(), cx)
            .map_err(|error| error.map_text(|text| format!("{text} Its plan could not be used: {why}.")))
    }
}

impl Direct<'_, '_> {
    pub fn workspace(&mut self) -> &mut Workspace {
        self.cx.workspace
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.cx.workspace.tabs.settings.clone()
    }

    pub fn deadline(&self) -> Deadline {
        self.cx.deadline
    }

    pub fn is_dry(&self) -> bool {
        self.cx.mode.is_dry
    }

    pub fn fill(&self, template: &str) -> Result<String> {
        self.run.runner.bindings.fill_text(template)
    }

    pub fn reveal(&mut self, secret: &str) -> Result<String> {
        self.cx.workspace.vault.lock().reveal(secret)
    }

    /// Refuses a secret that may not go to this origin. `recorded` has where the recording used each.
    pub fn admit(
        &mut self,
        secret: &str,
        origin: &str,
        recorded: &BTreeMap<String, Vec<String>>,
    ) -> Result<()> {
        let (recorded, may_bind) = (recorded.get(secret), self.cx.workspace.policy().unbound_secrets);
        self.cx
            .workspace
            .vault
            .lock()
            .send_to(secret, Some(origin), recorded.map_or(&[], Vec::as_slice), may_bind)
            .map(drop)
    }

    fn origin(&self) -> String {
        self.run.runner.bindings.replay.as_ref().map(|replay| replay.origin.clone()).unwrap_or_default()
    }

    /// Whether to sign in before the first request. `has_state` says that the session has cookies or a token there.
    pub fn must_sign_in(&mut self, sign_in: &SignIn, has_state: bool) -> Result<bool> {
        let (origin, workspace) = (self.origin(), &self.cx.workspace);
        // A site that never asks gives visitors cookies too, unless they may be a person's.
        let may_be_visitor = sign_in.first && !workspace.tabs.keeps_cookies();
        if !has_state || (may_be_visitor && workspace.roles.credentials.account_on(&origin).is_none()) {
            return Ok(true);
        }
        if !sign_in.account.is_empty() {
            check_account(&origin, &sign_in.account, true, self.cx)?;
        }
        Ok(false)
    }

    pub fn check_untried(&self, sign_in: &SignIn) -> Result<()> {
        check_untried(&self.origin(), sign_in, self.cx)
    }

    pub fn refuse_sign_in(&mut self, sign_in: &SignIn, cause: &str) -> Error {
        note_refusal(&self.origin(), sign_in, cause, self.cx)
    }

    pub fn note_sign_in(&mut self, sign_in: &SignIn) -> Result<()> {
        self.run.note_account(sign_in, self.cx);
        check_account(&self.origin(), &sign_in.account, false, self.cx)
    }

    /// Forgets the steps so far, none of which has written.
    pub fn start_again(&mut self) -> Result<()> {
        self.run.runner.start_again(self.cx)
    }

    pub fn warn(&mut self, warning: String) {
        let changes = Changes { warnings: vec![self.cx.redact(&warning)], ..Changes::default() };
        self.run.runner.summary.add_trailing(&changes);
        self.run.runner.warn_of(&changes);
    }

    pub fn skip(&mut self, i: usize) {
        self.run.runner.skip(&Position::at(i), &self.run.steps[i], self.cx);
    }

    /// Journals that the step's commit is about to leave. If this fails, it must not.
    pub fn announce(&mut self, i: usize) -> Result<()> {
        self.run.runner.announce_as(&Position::at(i), &self.run.steps[i], Effect::Write, self.cx)
    }

    /// Journals the step and reports on it, and says whether the run goes on.
    pub fn conclude(&mut self, i: usize, done: Done) -> bool {
        let (at, step, runner, cx) =
            (Position::at(i), &self.run.steps[i], &mut self.run.runner, &mut *self.cx);
        let (url, is_dry) = (done.url.clone(), !done.would_send.is_empty());
        let url_before = runner.url.replace(url.clone()).unwrap_or_default();
        let params = runner.bindings.with_args(step, cx.workspace.catalogue).unwrap_or_default().params;
        let mut performed =
            Performed { url_before, params, mode: cx.mode, ..performed(step, done, cx.workspace) };
        performed.redact(&cx.workspace.vault.lock());
        if is_dry {
            runner.stop_dry(&at, step, performed, cx);
            return false;
        }
        runner.note(&at, step, &performed, false, cx);
        let Err(error) = &performed.result else { return true };
        let mut failure = from_journal(&runner.journal, i, error, recovery(&runner.journal, false));
        failure.failed_assertion =
            performed.verdicts.iter().find(|verdict| verdict.halt().is_some()).cloned();
        (failure.url, failure.snapshot.url) = (cx.redact(&url), cx.redact(&url));
        let report = &mut runner.report;
        (report.outcome, report.halted_at, report.failure) = (Outcome::Halted, Some(i), Some(failure));
        false
    }
}

fn performed(step: &Step, done: Done, workspace: &Workspace) -> Performed {
    let Done { result, error, exchanges, would_send, verdicts, message, took, .. } = done;
    let ledger = if exchanges.is_empty() { Ledger::default() } else { Ledger::of_input(exchanges) };
    let refusal = ledger.commits().find_map(Exchange::refusal);
    let requests = ledger.commits().map(|commit| commit.line.clone()).collect();
    let shown = message.iter().map(|text| Alert {
        handle: String::new(),
        text: text.clone(),
        error: true,
        is_old: false,
    });
    let shown = Changes { alerts: shown.filter(|_| error.is_some()).collect(), ..Changes::default() };
    Performed {
        raw: Some(result.clone()).filter(|_| step.output.is_some()),
        traits: workspace.catalogue.traits(step),
        changes: Changes { requests, ..Changes::default() },
        effect: ledger.effect(),
        is_turned_down: ledger.is_turned_down(&shown),
        refusal,
        would_send: would_send.iter().map(WouldSend::of).collect(),
        verdicts,
        message,
        took,
        trace: Trace::of(ledger),
        ..Performed::with(error.map_or(Ok(result), |error| Err(error.within(&step.tool))))
    }
}

impl Context<'_> {
    /// A flow that has run with no browser has taken no steps, so tasks and recordings are told of its call instead.
    pub fn note_direct_run(&mut self, call: Step, report: &Report) {
        let result = report
            .failure
            .as_ref()
            .map_or(Ok(Value::Null), |Failure { code, error, .. }| Err(Error::new(*code, error)));
        let effect = report.steps.iter().map(|step| step.effect).max().unwrap_or_default();
        let (catalogue, mode) = (self.workspace.catalogue, self.mode);
        let performed = Performed {
            effect,
            mode,
            traits: catalogue.traits(&call),
            params: call.params.clone(),
            ..Performed::with(result)
        };
        catalogue.watchers.iter().for_each(|watcher| watcher.after(self.workspace, 0, &call, &performed));
        if let Some(recorder) = self.workspace.recorder_in(mode).filter(|_| !mode.is_dry) {
            let params = Value::Object(call.params).map_texts(|text, _| escape(text));
            let (step, (url_after, tab, link, gesture)) = (Step::new(&call.tool, params), Default::default());
            let (result, performed) = (&performed.result, &performed);
            recorder.add(Performance { step, result, performed, url_after, tab, link, gesture }, catalogue);
        }
    }
}
