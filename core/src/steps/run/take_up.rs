//! A key's second call takes up a loop that its first left unfinished, and repeats no pass that may have written.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::history::is_going;
use super::script::ScriptRun;
use crate::error::Result;
use crate::model::canonical;
use crate::model::changes::{Changes, Effect};
use crate::model::run::journal::{Input, JournalStep, StoredRun};
use crate::model::run::report::Outcome;
use crate::model::script::step::{Step, walk};
use crate::model::script::traits::Action;
use crate::model::text::plural;
use crate::steps::Context;

/// What has to be the same for a position to mean the same step. Steps with no loop have none, and are never taken up.
pub(super) fn outline(steps: &[Step]) -> Option<String> {
    fn of(steps: &[Step]) -> Value {
        steps.iter().map(|step| json!([step.tool, step.for_each, of(&step.steps)])).collect()
    }
    steps.iter().any(Step::is_loop).then(|| canonical::hash(of(steps)))
}

impl StoredRun {
    /// Whether it has a loop, and has stopped short of its end.
    pub fn may_be_taken_up(&self) -> bool {
        let has_ended = self.report.as_ref().is_some_and(|report| report.outcome != Outcome::Halted);
        self.head.outline.is_some() && !has_ended && !is_going(self)
    }
}

impl ScriptRun {
    /// Makes this run another try of `first`, if that is safe, and says whether it has.
    ///
    /// A new try has a new page, and perhaps a new browser. So all that was written must be in one loop, and nothing
    /// after the loop may write: a cart that is filled pass by pass may be empty by now, and must not be ordered.
    pub(super) fn take_up(&mut self, first: StoredRun, cx: &mut Context) -> Result<bool> {
        if !first.may_be_taken_up() || first.head.outline != self.runner.head.outline {
            return Ok(false);
        }
        let mut written = Vec::new();
        for step in first.steps.iter().filter(|step| step.may_have_written()) {
            written.extend(has_written(&first.id, step, cx)?.then(|| step.line.position().outer_pass()));
        }
        let Some(spent) = written.into_iter().collect::<Option<BTreeSet<_>>>() else { return Ok(false) };
        let the_loop = spent.first().map(|(i, _)| *i);
        let may_write = |step: &Step| match step.recorded.as_ref().and_then(|it| it.effect) {
            Some(effect) => effect == Effect::Write,
            None => !step.is_loop() && cx.workspace.catalogue.traits(step).could_write(step),
        };
        let is_apart = the_loop.is_none_or(|i| {
            spent.iter().all(|pass| pass.0 == i) && !walk(&self.steps[i + 1..]).any(may_write)
        });
        // A pass that halted after it wrote is for someone to look at, before the rest go the same way.
        let halted_in = first.report.as_ref().and(first.stopped_at().outer_pass());
        if !is_apart || halted_in.is_some_and(|pass| spent.contains(&pass)) {
            return Ok(false);
        }
        let is_kept = |step: &&JournalStep| match step.line.position().outer_pass() {
            Some(pass) => spent.contains(&pass),
            None => Some(step.line.i) == the_loop,
        };
        let kept =
            first.steps.iter().filter(is_kept).enumerate().map(|(n, step)| JournalStep { n, ..step.clone() });
        let kept: Vec<JournalStep> = kept.collect();
        self.runner.head.request.clone_from(&first.head.request);
        if !cx.workspace.store()?.take_up_run(&first, &self.runner.head, &kept)? {
            return Ok(false);
        }
        (self.runner.bindings.run, self.runner.report.run_id) = (first.id.clone(), first.id);
        (self.runner.inherited, self.runner.journal, self.spent) = (kept.len(), kept, spent);
        Ok(true)
    }

    /// Starts the report with the passes that are not run again.
    pub(super) fn tell_of_earlier_tries(&mut self) {
        let runner = &mut self.runner;
        let inherited = &runner.journal[..runner.inherited];
        if inherited.is_empty() {
            return;
        }
        let ended = BTreeSet::from_iter(
            inherited.iter().filter(|it| it.ends_pass).map(|it| it.line.position().outer_pass()),
        );
        let cut_off = self.spent.iter().filter(|pass| !ended.contains(&Some(**pass)));
        let warnings = Vec::from_iter(cut_off.map(|(i, pass)| {
            format!("pass {pass} of step {i} was cut off after it may have written, and is not repeated. Check the site")
        }));
        runner.report.steps = inherited.iter().map(|step| step.line.clone()).collect();
        if !warnings.is_empty() || inherited.iter().any(|step| !step.line.ok) {
            runner.report.outcome = Outcome::CompletedWithErrors;
        }
        let (done, told) = (plural(self.spent.len() - warnings.len(), "item"), &mut runner.summary);
        told.remark(format!("went on from an earlier call with this key, which had done {done}"));
        warnings.iter().for_each(|warning| told.remark(format!("warning: {warning}")));
        runner.warn_of(&Changes { warnings, ..Changes::default() });
    }
}

/// A flow that was cut off as a step has a journal of its own, which knows better.
fn has_written(run: &str, step: &JournalStep, cx: &mut Context) -> Result<bool> {
    if step.input != Input::Unknown
        || cx.workspace.catalogue.traits_of(&step.line.tool).action != Action::Flow
    {
        return Ok(true);
    }
    let called = cx.workspace.store()?.runs_called_by(run)?;
    let own =
        called.iter().filter(|it| it.head.caller.as_ref().is_some_and(|it| it.at == step.line.position()));
    Ok(own.flat_map(|run| &run.steps).any(JournalStep::may_have_written))
}
