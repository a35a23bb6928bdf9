//! Says what a flow cannot promise, so that nothing is dropped in silence.

use crate::model::memory::flow::{Flow, SideEffects};
use crate::model::memory::recording::{Entry, Recording};
use crate::model::script::step::{Step, walk};
use crate::model::script::traits::Kind;
use crate::model::text::template::{Slot, SlotKind, strings};
use crate::model::to_json;
use crate::steps::Catalogue;

pub(super) fn of_recording(recording: &Recording, entries: &[Entry]) -> Vec<String> {
    let last = recording.entries.iter().rfind(|entry| entry.kind != Kind::Look).filter(|entry| !entry.ok);
    let halted = last.map(|it| {
        format!("the task's last step, {}, failed, so the flow may stop short of the task", it.step.tool)
    });
    let refused = entries.iter().filter(|it| it.commits().any(|commit| commit.refusal().is_some()));
    let refused = refused
        .filter_map(|it| it.refusal.as_ref())
        .map(|it| format!("a commit was answered with {it}, so a replay accepts any answer to it"));
    halted.into_iter().chain(refused).collect()
}

/// `named` is the arguments that the caller asked for.
pub(super) fn of_arguments<'a>(
    flow: &'a Flow,
    named: impl Iterator<Item = &'a String>,
    catalogue: &Catalogue,
) -> Vec<String> {
    let has = |value: serde_json::Value, name: &str| {
        strings(&value).iter().any(|text| text.contains(&Slot { kind: SlotKind::Arg, name }.to_string()))
    };
    let acts = |name: &str| {
        has(to_json(&flow.sign_in), name)
            || walk(&flow.steps).any(|it| has(to_json((&it.params, &it.for_each)), name))
    };
    let idle = named.filter(|name| !acts(name)).map(|name| match flow.args.contains_key(name) {
        true => format!("the argument {name} is only checked, and reaches no action"),
        false => format!("the value of {name} reaches no action, so it is not an argument"),
    });
    let entered = |step: &Step| to_json(catalogue.traits(step).entered(&step.params));
    let is_proved = |name: &str| {
        walk(&flow.steps).any(|it| {
            has(to_json(it.recorded.as_ref().map(|it| &it.commits)), name) || has(to_json(it.target()), name)
        })
    };
    let unproved = flow
        .args
        .keys()
        .filter(|name| walk(&flow.steps).any(|it| has(entered(it), name)) && !is_proved(name));
    let unproved: Vec<&str> =
        unproved.filter(|_| flow.side_effects == SideEffects::Mutating).map(String::as_str).collect();
    let unproved = (!unproved.is_empty()).then(|| {
        format!("no commit showed {}, so a replay cannot check that it is sent", unproved.join(", "))
    });
    idle.chain(unproved).collect()
}
