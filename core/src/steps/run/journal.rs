//! Writes each step down before it is sent, and again when it has ended.

use serde_json::Value;

use super::runner::Runner;
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::changes::{Changes, Effect};
use crate::model::run::journal::{Input, JournalStep};
use crate::model::run::position::Position;
use crate::model::run::report::StepLine;
use crate::model::script::step::Step;
use crate::model::script::traits::Kind;
use crate::model::text::template::{SlotKind, sole_slot};
use crate::model::text::{clip, plural};
use crate::steps::Performed;
use crate::steps::bindings::List;
use crate::steps::{Catalogue, Context};

/// The count of the step that follows these.
pub(super) fn next_count(journal: &[JournalStep]) -> usize {
    journal.last().map_or(0, |step| step.n + 1)
}

impl Runner {
    /// What the step does, apart from how long it may take and how it is checked. Stored runs hold this hash.
    pub(super) fn action(&self, step: &Step, without_text: bool, catalogue: &Catalogue) -> Option<String> {
        if let Some(list) = &step.for_each {
            let given = sole_slot(list).filter(|slot| slot.kind == SlotKind::Arg);
            let given = given.and_then(|slot| self.bindings.args.get(slot.name));
            return Some(canonical::hash((&self.report.run_id, list, given)));
        }
        let (mut params, traits) =
            (self.bindings.with_args(step, catalogue).ok()?.params, catalogue.traits(step));
        params.shift_remove("timeoutMs");
        if without_text {
            let typed = traits.entered_mut(&mut params, 0).filter(|_| traits.action.types());
            typed.into_iter().for_each(|text| *text = "".into());
            params.iter_mut().for_each(|(name, value)| blank_texts(name, value));
        }
        Some(canonical::hash((&self.report.run_id, &step.tool, params)))
    }

    /// If the host dies from here on, the journal says that the step may have been sent.
    pub(super) fn announce(&self, at: &Position, step: &Step, cx: &mut Context) -> Result<()> {
        let traits = cx.workspace.catalogue.get(&step.tool)?.traits;
        if !matches!(traits.kind, Kind::Act | Kind::Compute) {
            return Ok(());
        }
        // In a long job, a kill should leave in doubt only a step that the barrier would have let write.
        let is_barred = (!at.within.is_empty() || self.head.caller.is_some())
            && step.recorded.as_ref().is_some_and(|it| it.effect == Some(Effect::Read))
            && !cx.workspace.tabs.barrier.has_spare_permits();
        let effect = if traits.could_write(step) && !is_barred { Effect::Write } else { Effect::Read };
        self.announce_as(at, step, effect, cx)
    }

    pub(super) fn announce_as(
        &self,
        at: &Position,
        step: &Step,
        effect: Effect,
        cx: &mut Context,
    ) -> Result<()> {
        let entry = JournalStep::of(
            next_count(&self.journal),
            StepLine::unfinished(at, &step.tool, effect),
            Input::Unknown,
        );
        cx.workspace.store()?.journal(&self.report.run_id, &entry)
    }

    pub(super) fn record(
        &mut self,
        at: &Position,
        step: &Step,
        performed: &Performed,
        cx: &mut Context,
    ) -> StepLine {
        let Performed { result, changes, effect, verdicts, trace, took, .. } = performed;
        let line = StepLine {
            ok: result.is_ok(),
            healed: performed.healed(),
            ms: took.as_millis() as u64,
            changed: Some(changes.lines().join("; ")).filter(|text| !text.is_empty()),
            error: result.as_ref().err().map(Error::to_string),
            message: performed.message.as_deref().map(|message| clip(message, 500)),
            turned_down: performed.is_turned_down,
            run_id: performed.run.clone(),
            ..StepLine::unfinished(at, step.title(), *effect)
        };
        let was_sent = trace.ledger.was_sent() || (performed.run.is_some() && *effect == Effect::Write);
        // Text that reached no field may have been meant for a password.
        let typed_password = trace.touches.iter().any(|touch| touch.facts.password)
            || (result.is_err() && !trace.ledger.was_sent());
        let late = performed.late.iter().filter(|it| it.is_commit()).map(|it| it.line.clone());
        let mut requests: Vec<_> = late.chain(trace.ledger.lines()).collect();
        cx.workspace.vault.lock().redact_in(&mut requests);
        let entry = JournalStep {
            n: next_count(&self.journal),
            refused: trace.ledger.commits().any(|commit| commit.refusal().is_some()),
            line: line.clone(),
            input: if was_sent { Input::Sent } else { Input::NotSent },
            action: self.action(step, typed_password, cx.workspace.catalogue),
            typed_password,
            requests,
            verdicts: verdicts.clone(),
            value: result.as_ref().ok().filter(|_| step.output.is_some() && !at.within.is_empty()).cloned(),
            ends_pass: false,
        };
        // If this is lost, the announcement stands, which errs on the safe side. The next one halts the run.
        let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, &entry));
        self.journal.push(entry);
        line
    }

    pub(super) fn skip(&mut self, at: &Position, step: &Step, cx: &mut Context) {
        self.tracer.skip(at, step);
        let line =
            StepLine { ok: true, skipped: true, ..StepLine::unfinished(at, step.title(), Effect::Read) };
        // Its text reached no field, and may have been meant for a password.
        let (action, typed_password) = (self.action(step, true, cx.workspace.catalogue), true);
        let entry = JournalStep {
            action,
            typed_password,
            ..JournalStep::of(next_count(&self.journal), line.clone(), Input::NotSent)
        };
        // Nothing was sent, so nothing is at risk if this is lost.
        let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, &entry));
        self.journal.push(entry);
        self.report.steps.push(line);
    }

    /// Writes down that a loop begins. A list that the page gave is kept, since the page may not give the same again.
    pub(super) fn open_loop(
        &mut self,
        at: &Position,
        step: &Step,
        list: &List,
        cx: &mut Context,
    ) -> Result<()> {
        let changed = Some(plural(list.items.len(), "item"));
        let line = StepLine { ok: true, changed, ..StepLine::unfinished(at, step.title(), Effect::Read) };
        let is_read =
            step.for_each.as_deref().and_then(sole_slot).is_some_and(|slot| slot.kind == SlotKind::Out);
        let entry = JournalStep {
            action: self.action(step, false, cx.workspace.catalogue),
            value: is_read.then(|| cx.workspace.vault.lock().redact_json(list.items.clone().into())),
            ..JournalStep::of(next_count(&self.journal), line.clone(), Input::NotSent)
        };
        cx.workspace.store()?.journal(&self.report.run_id, &entry)?;
        self.journal.push(entry);
        self.report.steps.push(line);
        Ok(())
    }

    /// If this is lost, a later try takes the pass for one that was cut off, and does not repeat it.
    pub(super) fn close_pass(&mut self, cx: &mut Context) {
        if let Some(entry) = self.journal.last_mut() {
            entry.ends_pass = true;
            let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, entry));
        }
    }

    /// A commit left after the last step had ended, and goes on that step's account.
    pub(super) fn note_trailing_write(&mut self, changes: &Changes, cx: &mut Context) {
        let (Some(entry), Some(line)) = (self.journal.last_mut(), self.report.steps.last_mut()) else {
            return;
        };
        (entry.line.effect, line.effect) = (Effect::Write, Effect::Write);
        (entry.line.turned_down, line.turned_down) = (false, false);
        entry.requests.extend_from_slice(&changes.requests);
        let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, entry));
    }
}

/// It goes by names, and so blanks a target's `text` too, because the hashes of stored runs were made that way.
fn blank_texts(name: &str, value: &mut Value) {
    match value {
        Value::String(text) if matches!(name, "text" | "value") => text.clear(),
        Value::Array(items) => items.iter_mut().for_each(|item| blank_texts(name, item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| blank_texts(name, field)),
        _ => {}
    }
}
