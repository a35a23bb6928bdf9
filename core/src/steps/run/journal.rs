//! Writes each step down before it is sent, and again when it has ended.

use super::Progress;
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::changes::{Changes, Effect};
use crate::model::run::journal::{Input, JournalStep};
use crate::model::run::report::StepLine;
use crate::model::script::step::Step;
use crate::model::script::traits::Kind;
use crate::model::text::template::map_strings;
use crate::steps::Context;
use crate::steps::Performed;
use crate::steps::roles::gesture::could_write;

impl Progress {
    /// What the step does, apart from how long it may take and how it is checked.
    pub(super) fn action(&self, step: &Step, without_text: bool) -> Option<String> {
        let mut params = self.bindings.with_args(step).ok()?.params;
        params.shift_remove("timeoutMs");
        let is_text = |key: &str| without_text && matches!(key, "text" | "value");
        let params = map_strings(
            &params.into(),
            |key, text, _| if is_text(key) { String::new() } else { text.to_owned() },
        );
        Some(canonical::hash((&self.report.run_id, &step.tool, params)))
    }

    /// If the host dies from here on, the journal says that the step may have been sent.
    pub(super) fn announce(&self, i: usize, step: &Step, cx: &mut Context) -> Result<()> {
        if !matches!(cx.workspace.catalogue.get(&step.tool)?.kind, Kind::Act | Kind::Compute) {
            return Ok(());
        }
        let effect = if could_write(step) { Effect::Write } else { Effect::Read };
        let entry = JournalStep::of(StepLine::unfinished(i, &step.tool, effect), Input::Unknown);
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
        let requests: Vec<_> = late.chain(trace.ledger.lines()).collect();
        let entry = JournalStep {
            refused: trace.ledger.commits().any(|commit| commit.refusal().is_some()),
            line: line.clone(),
            input: if trace.ledger.was_sent() { Input::Sent } else { Input::NotSent },
            action: self.action(step, typed_password),
            typed_password,
            requests: cx.workspace.vault.lock().redact_in(&requests).unwrap_or_default(),
            verdicts: verdicts.clone(),
        };
        // If this is lost, the announcement stands, which errs on the safe side. The next one halts the run.
        let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, &entry));
        self.journal.push(entry);
        line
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
