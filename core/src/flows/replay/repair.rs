//! Writes what a replay found out about a changed page into the flow's steps.

use std::collections::HashSet;

use crate::flows::compile::lift::Lifts;
use crate::flows::compile::{choose_fallbacks, slot_names};
use crate::model::memory::flow::Flow;
use crate::model::memory::recording::Facts;
use crate::model::run::report::Report;
use crate::model::script::likeness::Likeness;
use crate::model::script::step::{Step, step_at};
use crate::model::script::target::Target;
use crate::model::text::template::escape;
use crate::model::text::texts::Texts;
use crate::model::to_json;
use crate::steps::{Drift, Mend};

/// A step as it should now be.
pub(super) struct Mended {
    /// The indices that lead to it.
    pub path: Vec<usize>,
    pub step: Step,
    /// The run went ahead on its new element. Otherwise it halted there, and only a person can say.
    pub is_used: bool,
}

/// The repairs of a run that passed its checks, or of one that halted at an element which a person may accept.
pub(super) fn mends(flow: &Flow, drift: &Drift, report: &Report) -> Vec<Mended> {
    let halted_at =
        report.steps.last().filter(|_| report.failure.is_some()).map(|line| line.position().path());
    let mend = |Mend { path, repair, values }: &Mend| {
        let step = repaired(step_at(&flow.steps, path)?, &repair.facts, values)?;
        Some(Mended { path: path.clone(), step, is_used: repair.is_used })
    };
    let is_told = |it: &Mended| it.is_used || Some(&it.path) == halted_at.as_ref();
    let mends: Vec<Mended> = drift.repairs.iter().filter_map(mend).filter(is_told).collect();
    let is_proven = report.is_done() && report.assertions.iter().all(|it| it.pass);
    if is_proven || mends.iter().any(|it| !it.is_used) { mends } else { Vec::new() }
}

/// The step, aimed at the element of `facts`. There is none unless some target finds that element for the
/// same reason as the old one did: not by its place, and by the same arguments and the same row.
fn repaired(step: &Step, facts: &Facts, values: &[(String, String)]) -> Option<Step> {
    let (old, key) = (step.target()?, step.target_key()?);
    let facts = facts.clone().map_texts(|text, _| escape(text));
    let (needed, mut lifts) = (slot_names(&old), Lifts::default());
    let in_name = to_json(step.recorded.as_ref().map(|it| (&it.element.name, &it.element.row))).to_string();
    for (slot, value) in values.iter().filter(|(slot, _)| needed.contains(slot) || in_name.contains(slot)) {
        lifts.add(value, slot, HashSet::new());
    }
    let words = |target: &Target| target.row_key()?.query()?.words().map(str::to_owned);
    let mut targets: Vec<Target> =
        facts.targets.iter().map(|target| lifts.apply_to_target(target, false)).collect();
    targets.retain(|it| {
        !it.is_positional() && slot_names(it) == needed && (words(&old).is_none() || words(it) == words(&old))
    });
    let first = targets.first()?.clone();

    let mut step = step.clone();
    let recorded = step.recorded.get_or_insert_default();
    let is_named = recorded.element.name.is_some();
    let found = lifts.apply_to_likeness(&facts.likeness, first.is_in_row());
    // It was found in the recorded row, which stays what identifies it.
    let Likeness { row, column, .. } = recorded.element.clone();
    recorded.element = Likeness { name: found.name.clone().filter(|_| is_named), row, column, ..found };
    step.fallbacks = choose_fallbacks(&first, targets);
    step.params[key] = to_json(first);
    Some(step)
}
