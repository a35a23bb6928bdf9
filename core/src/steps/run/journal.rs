//! Writes each step down before it is sent, and again when it has ended.

use serde_json::Value;

use super::runner::Runner;
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::changes::{Changes, Effect};
use crate::model::run::journal::{Input, JournalStep};
use crate::model::run::report::StepLine;
use crate::model::script::step::Step;
use crate::model::script::traits::Kind;

use crate::steps::Performed;
use crate::steps::{Catalogue, Context};

/// The count of the step that follows these.
pub(super) fn next_count(journal: &[JournalStep]) -> usize {
    journal.last().map_or(0, |step| step.n + 1)
}

impl Runner {
    /// What the step does, apart from how long it may take and how it is checked. Stored runs hold this hash.
    pub(super) fn action(&self, step: &Step, without_text: bool, catalogue: &Catalogue) -> Option<String> {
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
    pub(super) fn announce(&self, i: usize, step: &Step, cx: &mut Context) -> Result<()> {
        let traits = cx.workspace.catalogue.get(&step.tool)?.traits;
        if !matches!(traits.kind, Kind::Act | Kind::Compute) {
            return Ok(());
        }
        let effect = if traits.could_write(step) { Effect::Write } else { Effect::Read };
        let entry = JournalStep::of(
            next_count(&self.journal),
            StepLine::unfinished(i, &step.tool, effect),
            Input::Unknown,
        );
        cx.workspace.store()?.journal(&self.report.run_id, &entry)
    }

    pub(super) fn record(
        &mut self,
        i: usize,
        step: &Step,
        performed: &Performed,
        cx: &mut Context,
    ) -> StepLine {
        let Performed { result, changes, effect, verdicts, trace, took, .. } = performed;
        let line = StepLine {
            i,
            tool: step.tool.clone(),
            ok: result.is_ok(),
            skipped: false,
            healed: performed.healed(),
            ms: took.as_millis() as u64,
            effect: *effect,
            changed: Some(changes.lines().join("; ")).filter(|text| !text.is_empty()),
            error: result.as_ref().err().map(Error::to_string),
        };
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
            input: if trace.ledger.was_sent() { Input::Sent } else { Input::NotSent },
            action: self.action(step, typed_password, cx.workspace.catalogue),
            typed_password,
            requests,
            verdicts: verdicts.clone(),
        };
        // If this is lost, the announcement stands, which errs on the safe side. The next one halts the run.
        let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, &entry));
        self.journal.push(entry);
        line
    }

    pub(super) fn skip(&mut self, i: usize, step: &Step, cx: &mut Context) {
        let line = StepLine { ok: true, skipped: true, ..StepLine::unfinished(i, &step.tool, Effect::Read) };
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

    /// A commit left after the last step had ended, and goes on that step's account.
    pub(super) fn note_trailing_write(&mut self, changes: &Changes, cx: &mut Context) {
        let (Some(entry), Some(line)) = (self.journal.last_mut(), self.report.steps.last_mut()) else {
            return;
        };
        (entry.line.effect, line.effect) = (Effect::Write, Effect::Write);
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
