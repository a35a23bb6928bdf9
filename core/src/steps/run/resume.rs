//! Continues a halted run, without sending again what it has sent.

use std::sync::Arc;

use serde_json::json;

use super::history::{halted, is_going, unfinished};
use super::journal::next_count;
use super::report::failure;
use super::script::{ScriptRun, Start};
use crate::error::{Code, Error, Result};
use crate::model::run::journal::{Input, JournalStep, StoredRun};
use crate::model::run::position::Position;
use crate::model::run::report::{Disposition, Outcome, Recovery, Report, Verdict};
use crate::model::script::assertion::{Assertion, Check, OnFail};
use crate::model::script::step::{Step, step_at};
use crate::steps::bindings::{Bindings, Pass, stored_output};
use crate::steps::{Catalogue, Context, checks};

impl ScriptRun {
    pub(super) fn resume(&mut self, id: &str, from: Option<usize>, cx: &mut Context) -> Result<Start> {
        let stored = cx.workspace.store()?.run(id)?;
        // The host's leave is for one try.
        let redo = cx.workspace.redo.take_if(|allowed| allowed == id).is_some();
        let answer = |report| Ok(Start::Answered(Box::new(report)));
        let earlier = match &stored.report {
            Some(report) => report.clone(),
            None if redo && !is_going(&stored) => unfinished(&stored, false),
            None => return answer(unfinished(&stored, false)),
        };
        let boundary = earlier.halted_at.ok_or_else(|| {
            Error::bad_input(format!("run {id} did not halt, so there is nothing to resume."))
        })?;
        // Inside a loop, it goes on from the very step and pass.
        let stop = Some(stored.stopped_at()).filter(|at| at.i == boundary).unwrap_or(Position::at(boundary));
        let mut from = from.filter(|from| *from != boundary).map_or(stop.clone(), Position::at);
        (self.runner.report.run_id, self.runner.bindings.run) = (stored.id.clone(), stored.id.clone());
        self.runner.head.request.clone_from(&stored.head.request);

        let outputs =
            earlier.outputs.iter().map(|(name, value)| (name.clone(), stored_output(value.clone())));
        self.runner.bindings.outputs.extend(outputs);
        if !redo {
            self.refuse_patches(&stored, &from, &stop, cx.workspace.catalogue)?;
        }
        self.runner.bindings.validate(&self.steps, from.i, cx.workspace)?;

        let is_there = |tab: &String| cx.workspace.tabs.list().iter().any(|open| open.id == *tab);
        let tab =
            stored.head.tab.clone().filter(|tab| stored.head.session == cx.workspace.id && is_there(tab));
        if tab.is_none() && !redo {
            // A blank page would pass any check that something is absent.
            let error =
                Error::new(Code::NoTab, "the run's tab is gone, so it cannot go on from where it was.");
            return answer(halted(&stored, boundary, &error, failure::recovery(&stored.steps, false)));
        }
        tab.map(|tab| cx.workspace.tabs.switch_to(&tab)).transpose()?;

        let mut journal = stored.steps.clone();
        let mut verdicts = Vec::new();
        if let Some(sent) = journal
            .last_mut()
            .filter(|step| !redo && from == stop && self.was_sent(step, cx.workspace.catalogue))
        {
            match self.verify(sent, &stored.steps, cx) {
                Ok(passed) => verdicts = passed,
                Err(error) => return answer(halted(&stored, boundary, &error, Recovery::VerifyFirst)),
            }
            (sent.line.ok, sent.line.error, sent.verdicts) = (true, None, verdicts.clone());
            cx.workspace.store()?.journal(id, sent)?;
            self.runner
                .summary
                .remark(format!("step {stop} had been sent, so it was checked and not sent again"));
            from = from.next();
        }
        // A step that the caller skips stays in the journal, as something that may have happened.
        journal.retain(|step| step.line.position() < from);
        cx.workspace.store()?.reopen_run(id, &self.runner.head, next_count(&journal))?;
        self.carry_over(earlier, journal, &stop.min(from.clone()));
        self.runner.report.assertions.extend(verdicts);
        Ok(Start::At(from))
    }

    fn is_unchanged(&self, done: &JournalStep, catalogue: &Catalogue) -> bool {
        step_at(&self.steps, &done.line.position().path())
            .is_some_and(|step| self.runner.action(step, done.typed_password, catalogue) == done.action)
    }

    /// Whether running the script's step now would repeat this one. One that wrote nothing may be replaced.
    fn was_sent(&self, step: &JournalStep, catalogue: &Catalogue) -> bool {
        step.input != Input::NotSent && (step.may_have_written() || self.is_unchanged(step, catalogue))
    }

    fn refuse_patches(
        &self,
        stored: &StoredRun,
        from: &Position,
        boundary: &Position,
        catalogue: &Catalogue,
    ) -> Result<()> {
        let is_fixed = |step: &&JournalStep| {
            let at = step.line.position();
            // In a loop, the step that is being corrected has been taken in each earlier pass.
            let is_past_form = at < *boundary && at.path() == boundary.path();
            !is_past_form && (at < *boundary || (step.input != Input::NotSent && step.may_have_written()))
        };
        let problem =
            match stored.steps.iter().filter(is_fixed).find(|step| !self.is_unchanged(step, catalogue)) {
                Some(step) => {
                    format!("step {} was already sent, and this script changes it", step.line.position())
                }
                None if from < boundary => format!("step {from} is already done"),
                None => return Ok(()),
            };
        Err(Error::bad_input(format!(
            "{problem}. Patch only the checks of step {boundary}, or what has not been sent."
        )))
    }

    /// Judges a step that was sent by its checks alone.
    fn verify(&self, sent: &JournalStep, journal: &[JournalStep], cx: &mut Context) -> Result<Vec<Verdict>> {
        let i = sent.line.position();
        let (step, bindings) = self.as_it_stood(&i, journal)?;
        let already = |why: &str| {
            Error::new(Code::AlreadySent, format!("step {i} was sent and is not sent again, and {why}"))
        };
        let is_binding = |assertion: &&Assertion| assertion.on_fail != OnFail::Warn;
        // A page can say "Success" over a refusal, so what the server answered cannot be overruled by it.
        if sent.refused && step.recorded.as_ref().is_some_and(|it| !it.commits.is_empty()) {
            return Err(already("the site refused its commit."));
        }
        for assertion in bindings.fill(step, cx.workspace)?.step.expect.iter().filter(is_binding) {
            if let Check::Network(check) = &assertion.check
                && checks::contradicts(check, &sent.requests, &sent.verdicts)?
            {
                return Err(already("its server's answer did not fit its network check."));
            }
        }
        let expect: Vec<Assertion> =
            step.expect.iter().filter(|it| it.check.layer() != "network").cloned().collect();
        if !expect.iter().any(|assertion| is_binding(&assertion)) {
            return Err(already(
                "it has no check on the page. Look, then add one or resume from the next step.",
            ));
        }
        let look =
            Step { expect, ..Step::new("get_url", json!({"timeoutMs": step.params.get("timeoutMs")})) };
        let performed = cx.workspace.perform(&i, &look, &bindings, cx.deadline, cx.mode.unrecorded());
        match performed.verdicts.iter().find(|verdict| verdict.disposition == Disposition::Halt) {
            Some(failed) => Err(already(&format!("its check still fails: {}.", checks::describe(failed)))),
            None => performed.result.map(|_| performed.verdicts),
        }
    }

    /// The step at a position, and what its placeholders stood for in that pass.
    fn as_it_stood(&self, at: &Position, journal: &[JournalStep]) -> Result<(&Step, Bindings)> {
        let (mut bindings, mut place) = (self.runner.bindings.clone(), Position::at(at.i));
        let lost = || Error::bad_input(format!("the script no longer has step {at}."));
        for inner in &at.within {
            let each = step_at(&self.steps, &place.path()).ok_or_else(lost)?;
            let begun = journal.iter().find(|it| it.line.position() == place);
            let list = Arc::new(bindings.list_again(each, begun)?);
            let n = inner.pass.checked_sub(1).filter(|n| *n < list.items.len()).ok_or_else(lost)?;
            bindings.passes.push(Pass { name: each.item_name().to_owned(), list, n });
            place = place.in_pass(inner.pass);
            for earlier in each.steps.iter().take(inner.i) {
                let kept =
                    journal.iter().find(|it| it.line.position() == place).and_then(|it| it.value.clone());
                bindings.outputs.extend(earlier.output.clone().zip(kept.map(stored_output)));
                place = place.next();
            }
        }
        Ok((step_at(&self.steps, &at.path()).ok_or_else(lost)?, bindings))
    }

    /// Starts the report with what the run had done before `until`.
    fn carry_over(&mut self, earlier: Report, journal: Vec<JournalStep>, until: &Position) {
        // What a loop had gathered is of steps that passed, whatever their pass.
        let is_past = |i: usize| i < until.i || (i == until.i && !until.within.is_empty());
        let report = &mut self.runner.report;
        report.steps = journal.iter().map(|step| step.line.clone()).collect();
        report.outputs = earlier.outputs;
        report.data = earlier.data.into_iter().filter(|datum| is_past(datum.i)).collect();
        let done = journal.iter().filter(|step| step.line.position() < *until);
        report.assertions = done.flat_map(|step| step.verdicts.clone()).collect();
        if report.steps.iter().any(|step| !step.ok && step.position() < *until) {
            report.outcome = Outcome::CompletedWithErrors;
        } else if report.steps.iter().any(|step| !step.ok)
            || report.assertions.iter().any(|verdict| !verdict.pass)
        {
            report.outcome = Outcome::CompletedWithWarnings;
        }
        self.runner.journal = journal;
    }
}
