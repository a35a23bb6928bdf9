//! Runs one step: its guards, the tool, its checks, and the recording of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::plan::{Bindings, Call, Filled};
use super::recorder::Performance;
use super::{Context, Performed, Workspace};
use super::{checks, fidelity};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::likeness::{Recorded, Wanted};
use crate::model::recording::Kind;
use crate::model::report::Phase;
use crate::model::step::Step;
use crate::model::template::slots;
use crate::page::Errand;

/// Without `timeoutMs`: how long a step waits for a target or a check.
const PATIENCE: Duration = Duration::from_secs(5);

impl Workspace {
    /// One call of any tool.
    pub fn call(&mut self, tool: &str, params: Value) -> Result<Value> {
        let declaration = self.catalogue.get(tool)?;
        if !params.is_object() && !params.is_null() {
            return Err(Error::bad_input("its parameters must be a JSON object").within(tool));
        }
        if Step::new(tool, Value::Null).runs_function() {
            return self.call_function(tool, &params);
        }
        if declaration.kind != Kind::Call {
            return self.step(tool, params, Deadline::after(Duration::MAX));
        }
        let result = Call::read(declaration, Step::new(tool, params).params).and_then(
            |Call { tool, tab, timeout }| {
                tool.check(self.policy())?;
                let errand = Errand::new(Deadline::after(timeout.unwrap_or(Duration::MAX)), PATIENCE);
                let mut cx = Context::new(self, tab, errand);
                cx.timeout = timeout;
                tool.run(&mut cx)
            },
        );
        result.map_err(|error| self.vault.lock().redact_error(error.within(tool)))
    }

    /// One step by itself, whose failure is an error and not a report.
    pub fn step(&mut self, tool: &str, params: Value, limit: Deadline) -> Result<Value> {
        let (step, bindings) = (Step::new(tool, params), Bindings::default());
        bindings.validate_step(&step, &[], self)?;
        self.perform(0, &step, &bindings, limit).result
    }

    /// Refuses a step that could not run by itself.
    pub fn validate(&self, step: &Step) -> Result<()> {
        Bindings::default().validate_step(step, &[], self)
    }

    pub(super) fn perform(
        &mut self,
        i: usize,
        step: &Step,
        bindings: &Bindings,
        limit: Deadline,
    ) -> Performed {
        let watchers = &self.catalogue.watchers;
        watchers.iter().for_each(|watcher| watcher.before(self, step, limit));
        let started = Instant::now();
        let mut performed = Performed::with(Ok(Value::Null));
        let result = self.attempt(i, step, bindings, limit, &mut performed);
        performed.result = result.map_err(|error| error.within(&step.tool));
        performed.redact(&self.vault.lock(), step);
        performed.took = started.elapsed();
        watchers.iter().for_each(|watcher| watcher.after(self, i, step, &performed));
        performed
    }

    fn attempt(
        &mut self,
        i: usize,
        written: &Step,
        bindings: &Bindings,
        limit: Deadline,
        performed: &mut Performed,
    ) -> Result<Value> {
        let remarks = std::mem::take(&mut self.remarks);
        let declaration = self.catalogue.get(&written.tool)?;
        performed.kind = declaration.kind;
        let Filled { step, secrets } = bindings.fill(written, self)?;
        performed.params.clone_from(&step.params);
        let Call { tool, tab, timeout } = Call::read(declaration, step.params.clone())?;
        tool.check(self.policy())?;
        if limit.is_cancelled() {
            return Err(Error::cancelled(false));
        }
        let loss = self.tabs.take_loss();
        performed.follows_loss = loss.as_ref().is_some_and(|loss| loss.code() == Code::BrowserLost);
        if let Some(loss) = loss
            .clone()
            .filter(|_| !["navigate", "login", "open_tab", "list_tabs"].contains(&declaration.name))
        {
            return Err(loss);
        }

        let patience = timeout.unwrap_or(PATIENCE);
        let mut errand = Errand::new(limit.within(timeout.unwrap_or(declaration.time)), patience);
        errand.fallbacks.clone_from(&step.fallbacks);
        errand.wanted = step.recorded.clone().map(|recorded| Arc::new(wanted(recorded, written)));
        errand.recording = self.recorder.as_ref().map(|recorder| recorder.noting());
        let gate = super::secrets::Gate::new(&self.vault, secrets, &bindings.secret_origins, self.policy());
        errand.admit = gate.admit();
        performed.url_before = self.tabs.current_url().unwrap_or_default();

        let writes = self.writes_for(&step, bindings.is_read_only)?;
        // A look leaves the last action's limit to run out.
        if writes.is_some() || matches!(declaration.kind, Kind::Act | Kind::Compute) {
            self.tabs.limit_writes(writes.clone(), errand.deadline);
        }

        let mut cx = Context::new(self, tab, errand);
        cx.gate = step.runs_function().then(|| gate.clone());
        let verdicts = &mut performed.verdicts;
        let mut result = checks::run(&step.pre, Phase::Pre, i, patience, &mut cx, verdicts).and_then(|()| {
            let value = tool.run(&mut cx)?;
            if let Some(page) = &cx.page {
                fidelity::check_writes(writes.as_ref(), &page.trace)?;
                let check_answer =
                    |it| fidelity::check_answer(it, &page.trace, &cx.changes, &performed.url_before);
                step.recorded.as_ref().map_or(Ok(()), check_answer)?;
            }
            checks::run(&step.expect, Phase::Expect, i, patience, &mut cx, verdicts).map(|()| value)
        });
        let Context { page, mut changes, link, wrote, .. } = cx;
        // Its waits were cut short, so neither its success nor its failure can be believed.
        // A function's own steps have been judged so, and its error says how far they got.
        let is_cut_short = limit.is_cancelled() && !step.runs_function();
        if is_cut_short && !result.as_ref().is_err_and(|error| error.code() == Code::BrowserLost) {
            result = Err(Error::cancelled(page.as_ref().is_some_and(|page| page.trace.inputs > 0)));
            verdicts.clear();
        }
        if let Some(page) = page {
            let late;
            (performed.trace, late) = page.finish();
            if result.is_err() && changes.lines().is_empty() {
                changes = late;
            }
        }
        self.tabs.ease_writes();
        let late = self.note_late_requests();
        performed.trace.requests.extend(late.iter().filter(|request| request.stopped).cloned());
        result = fidelity::check_writes(writes.as_ref(), &performed.trace).and(result);
        let remarks: Vec<String> = loss.iter().map(Error::to_string).chain(remarks).collect();
        performed.notice = Some(remarks.join("\n")).filter(|notice| !notice.is_empty());
        if let (Some(notice), Ok(Value::Object(value))) = (&performed.notice, &mut result) {
            let text = value.get("text").and_then(Value::as_str).unwrap_or_default();
            value.insert("text".to_owned(), format!("{notice}\n{text}").into());
        }
        performed.trace.lost_sight |=
            result.as_ref().is_err_and(|error| matches!(error.code(), Code::BrowserLost | Code::Cancelled));
        performed.effect = self.effects.judge(&step, &performed.trace, wrote);
        performed.changes = changes;

        let mut kept = bindings.with_args(written)?;
        self.vault.lock().learn_passwords(&mut kept, &step, &performed.trace.touches, &gate);
        performed.secrets = gate.used();
        if let Some(recorder) = &mut self.recorder {
            let (tab, url_after) = self.tabs.current_place().unwrap_or_default();
            let performance = Performance {
                step: kept,
                result: &result,
                performed,
                url_after,
                tab,
                link,
                secrets: performed.secrets.clone(),
            };
            recorder.add(performance);
        }
        // An earlier input's write went out during this step, and recovery must not overlook it.
        if late.iter().any(|request| request.is_write()) {
            performed.effect = Effect::Write;
        }
        result
    }
}

fn wanted(recorded: Recorded, written: &Step) -> Wanted {
    let name = written.recorded.as_ref().and_then(|recorded| recorded.element.name.as_deref());
    let name_is_data = name.is_some_and(|name| slots(name).next().is_some());
    Wanted { recorded, name_is_data, is_picked: written.is_picked() }
}
