//! `revise_flow`: small corrections to a flow, as a revision.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keep::revise;
use crate::error::{Error, Result};
use crate::flows::Offer;
use crate::model::changes::Effect;
use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::parse::unknown;
use crate::model::requests::{Commit, RequestPattern};
use crate::model::script::arguments::{ArgType, refuse_unknown};
use crate::model::script::step::{Step, When, walk, walk_mut};
use crate::model::script::traits::{Action, Awaited, Kind};
use crate::model::text::naming::is_argument_name;
use crate::model::text::quote;
use crate::model::text::template::{Slot, SlotKind, replace_slots, slots, strings};
use crate::model::to_json;
use crate::steps::{Catalogue, Context, Tool};

/// Correct a flow without doing its task again. Steps and checks count from 0, as they are before this call.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ReviseFlow {
    name: String,
    /// By its present name: an argument's new name.
    #[serde(default)]
    rename_args: BTreeMap<String, String>,
    #[serde(default)]
    drop_steps: Vec<usize>,
    #[serde(default)]
    drop_checks: Vec<CheckPlace>,
    /// These are skipped when their target is not there.
    #[serde(default)]
    optional_steps: Vec<usize>,
    /// Proposes another role for a request.
    #[serde(default)]
    roles: Vec<ProposedRole>,
    /// By its present name: an argument's type and what it is for.
    #[serde(default)]
    describe_args: BTreeMap<String, ArgumentNote>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ArgumentNote")]
struct ArgumentNote {
    #[serde(rename = "type")]
    kind: Option<ArgType>,
    description: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "CheckPlace")]
struct CheckPlace {
    step: usize,
    /// Among the step's `pre` checks and then its `expect` checks. Default: all of them.
    check: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ProposedRole")]
struct ProposedRole {
    /// A method and a path, such as `POST /api/search`.
    request: String,
    role: OpenRole,
    /// For a commit: the step that sends it.
    step: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "OpenRole")]
enum OpenRole {
    Commit,
    Side,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Revised {
    text: String,
    flow: Offer,
}

impl Tool for ReviseFlow {
    const NAME: &str = "revise_flow";
    const KIND: Kind = Kind::Call;
    type Output = Revised;

    fn run(self, cx: &mut Context) -> Result<Revised> {
        let catalogue = cx.workspace.catalogue;
        let stored = cx.workspace.store()?.atomically(|store| {
            let current = store.flow(&self.name)?;
            if current.status() == Status::Rejected {
                return Err(Error::not_allowed(format!("a person has rejected {}.", self.name)));
            }
            // A second correction builds on the first, while that waits for a person.
            let proposed =
                current.proposed.map(|revision| store.revision(&self.name, revision)).transpose()?;
            let base = proposed.as_ref().filter(|it| it.cause == Cause::Revised).unwrap_or(&current);
            let flow = self.apply(base.flow.clone(), catalogue)?;
            if flow == base.flow {
                return Err(Error::bad_input(
                    "that changes nothing. Give an argument, a step, a check or a role.",
                ));
            }
            // What a flow leaves out may be what kept it harmless, so only one that read before is trusted to.
            let is_ready = base.is_approved()
                && store.needs_no_approval(&base.flow)?
                && store.needs_no_approval(&flow)?;
            // A description is no part of what was approved.
            if flow.fingerprint() == base.flow.fingerprint() {
                return store.add_revision(&current, flow, Cause::Revised, base.is_approved());
            }
            revise(store, &current, flow, Cause::Revised, is_ready)
        })?;
        let offer = Offer::new(&stored, &cx.workspace.vault.lock());
        Ok(Revised { text: format!("revision {} of {offer}", offer.revision), flow: offer })
    }
}

impl ReviseFlow {
    fn apply(&self, mut flow: Flow, catalogue: &Catalogue) -> Result<Flow> {
        refuse_unknown(&flow.args, self.describe_args.keys())?;
        for (argument, note) in
            flow.args.iter_mut().filter_map(|(name, it)| Some((it, self.describe_args.get(name)?)))
        {
            argument.kind = note.kind.or(argument.kind);
            argument.description = note.description.clone().or(argument.description.take());
            argument
                .default
                .iter()
                .try_for_each(|it| argument.read(&it.as_str().into()).map(drop))
                .map_err(|error| error.within("its default"))?;
        }
        self.roles.iter().try_for_each(|proposal| proposal.apply(&mut flow))?;
        for &i in &self.optional_steps {
            let step = step_at(&mut flow, i)?;
            step.optional = true;
            step.target().ok_or_else(|| {
                Error::bad_input(format!("step {i} has no target, so it cannot be optional."))
            })?;
        }
        let mut checks: Vec<&CheckPlace> = self.drop_checks.iter().collect();
        checks.sort_by_key(|place| std::cmp::Reverse((place.step, place.check)));
        checks.dedup_by_key(|place| (place.step, place.check));
        checks.into_iter().try_for_each(|place| place.drop_from(&mut flow))?;
        self.drop_steps.iter().try_for_each(|i| step_at(&mut flow, *i).map(drop))?;
        let kept = flow.steps.into_iter().enumerate().filter(|(i, _)| !self.drop_steps.contains(i));
        flow.steps = kept.map(|(_, step)| step).collect();
        tidy(&mut flow, catalogue)?;
        self.rename(flow, catalogue)
    }

    fn rename(&self, mut flow: Flow, catalogue: &Catalogue) -> Result<Flow> {
        let renamed = |name: &str| self.rename_args.get(name).map_or(name, String::as_str).to_owned();
        for (old, new) in &self.rename_args {
            if !flow.args.contains_key(old) {
                return Err(Error::bad_input(unknown("argument", old, flow.args.keys().map(String::as_str))));
            }
            if !is_argument_name(new) || flow.args.keys().filter(|name| renamed(name) == *new).count() > 1 {
                return Err(Error::bad_input(format!(
                    "{} is taken, or is no name. Use letters and digits.",
                    quote(new, 60)
                )));
            }
        }
        let in_template = |template: &str| {
            let is_old = |slot: &Slot| slot.kind == SlotKind::Arg && self.rename_args.contains_key(slot.name);
            replace_slots(template, |slot| {
                is_old(&slot).then(|| Slot { name: &renamed(slot.name), ..slot }.to_string())
            })
        };
        walk_mut(&mut flow.steps, &mut |step| {
            step.each_template(&catalogue.traits(step), &mut |text, _| *text = in_template(text));
            if let Some(When::Arg(name)) = &mut step.when {
                *name = renamed(name);
            }
        });
        flow.sign_in.iter_mut().for_each(|sign_in| sign_in.account = in_template(&sign_in.account));
        flow.args
            .values_mut()
            .for_each(|argument| argument.same_as = argument.same_as.as_deref().map(renamed));
        flow.args = flow.args.into_iter().map(|(name, argument)| (renamed(&name), argument)).collect();
        Ok(flow)
    }
}

fn step_at(flow: &mut Flow, i: usize) -> Result<&mut Step> {
    let last = flow.steps.len().saturating_sub(1);
    flow.steps
        .get_mut(i)
        .ok_or_else(|| Error::bad_input(format!("there is no step {i}. The steps count from 0 to {last}.")))
}

fn call_at(flow: &mut Flow, i: usize) -> Result<&mut Step> {
    let message =
        || format!("step {i} is a loop. To change its steps, export the flow, edit it and import it.");
    Some(step_at(flow, i)?).filter(|step| !step.is_loop()).ok_or_else(|| Error::bad_input(message()))
}

impl CheckPlace {
    fn drop_from(&self, flow: &mut Flow) -> Result<()> {
        let Step { pre, expect, .. } = call_at(flow, self.step)?;
        match self.check {
            None => (*pre, *expect) = Default::default(),
            Some(n) if n < pre.len() => _ = pre.remove(n),
            Some(n) if n - pre.len() < expect.len() => _ = expect.remove(n - pre.len()),
            Some(n) => return Err(Error::bad_input(format!("step {} has no check {n}.", self.step))),
        }
        Ok(())
    }
}

impl ProposedRole {
    fn apply(&self, flow: &mut Flow) -> Result<()> {
        let request = self.request.trim().to_owned();
        RequestPattern::parse(&request)?;
        // A pattern may go on with an operation or marks, which a caller need not repeat.
        let is_meant = |known: &String| {
            known.strip_prefix(&request).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#']))
        };
        flow.side.retain(|side| !is_meant(side));
        match (&self.role, self.step) {
            (OpenRole::Side, _) => {
                walk_mut(&mut flow.steps, &mut |step| {
                    for recorded in step.recorded.iter_mut().filter(|it| it.writes.iter().any(is_meant)) {
                        recorded.writes.retain(|write| !is_meant(write));
                        recorded.commits.retain(|commit| !is_meant(&commit.request));
                        if recorded.writes.is_empty() {
                            (recorded.effect, recorded.lands, recorded.repeats) =
                                (Some(Effect::Read), None, false);
                        }
                    }
                });
                flow.side.push(request);
            }
            (OpenRole::Commit, Some(i)) => {
                let recorded = call_at(flow, i)?.recorded.get_or_insert_default();
                recorded.effect = Some(Effect::Write);
                if !recorded.writes.iter().any(is_meant) {
                    recorded.writes.push(request.clone());
                    recorded.commits.push(Commit { request, ..Commit::default() });
                }
            }
            (OpenRole::Commit, None) => {
                return Err(Error::bad_input("a commit belongs to a step. Give \"step\"."));
            }
        }
        Ok(())
    }
}

/// Takes out what the dropped steps leave behind, and refuses a flow that cannot run without them.
fn tidy(flow: &mut Flow, catalogue: &Catalogue) -> Result<()> {
    let opens =
        |first: &Step| first.params.contains_key("url") || catalogue.traits(first).action == Action::Flow;
    if !walk(&flow.steps).find(|step| !step.is_loop()).is_some_and(opens) {
        return Err(Error::bad_input("a flow must begin by opening a page. Keep that step."));
    }
    let has = |value: serde_json::Value, slot: Slot| {
        strings(&value).iter().any(|text| slots(text).any(|it| it == slot))
    };
    let mut acts = flow.steps.clone();
    walk_mut(&mut acts, &mut |step| step.recorded = None);
    let account = flow.sign_in.as_ref().map(|sign_in| &sign_in.account);
    let followed: Vec<String> = flow.args.values().filter_map(|argument| argument.same_as.clone()).collect();
    flow.args.retain(|name, _| {
        has(to_json((&acts, account)), Slot { kind: SlotKind::Arg, name }) || followed.contains(name)
    });
    let outputs: Vec<String> = walk(&flow.steps).filter_map(|step| step.output.clone()).collect();
    let items = Vec::from_iter(
        walk(&flow.steps).filter(|step| step.is_loop()).map(|step| step.item_name().to_owned()),
    );
    let is_known = |slot: Slot| match slot.kind {
        SlotKind::Arg => flow.args.contains_key(slot.name),
        SlotKind::Out => outputs.iter().any(|output| slot.name.split('.').next() == Some(output)),
        SlotKind::Item => items.iter().any(|item| item == slot.root()),
        SlotKind::Secret | SlotKind::Pass => true,
    };
    walk_mut(&mut flow.steps, &mut |step| {
        let commits = step.recorded.iter_mut().flat_map(|it| &mut it.commits);
        commits.for_each(|commit| commit.carries.retain(|proof| slots(&proof.value).all(is_known)));
    });
    if let Some(slot) =
        strings(&to_json(&flow.steps)).iter().flat_map(|text| slots(text)).find(|slot| !is_known(*slot))
    {
        return Err(Error::bad_input(format!(
            "a later step needs {slot}. Keep the step that it comes from."
        )));
    }
    let may_write = |step: &Step| match step.recorded.as_ref().and_then(|recorded| recorded.effect) {
        Some(effect) => effect == Effect::Write,
        None => {
            let action = catalogue.traits(step).action;
            action.always_writes()
                || matches!(action, Action::Flow | Action::Request | Action::Wait(Awaited::Person))
        }
    };
    let writes = flow.commits().next().is_some()
        || (flow.side_effects == SideEffects::Mutating && walk(&flow.steps).any(may_write));
    flow.side_effects = if writes { SideEffects::Mutating } else { SideEffects::ReadOnly };
    Ok(())
}
