//! Joins two flows that do the same, but for the fields that they fill and whether they sign in.

use serde_json::{Value, json};

use crate::model::changes::Effect;
use crate::model::memory::flow::Flow;
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::Proof;
use crate::model::script::arguments::Argument;
use crate::model::script::likeness::Recorded;
use crate::model::script::step::{Step, When};
use crate::model::script::traits::Param;
use crate::model::text::naming::unused;
use crate::model::text::template::{Slot, SlotKind, slots, strings};
use crate::model::to_json;
use crate::steps::Catalogue;

/// `base`, with what `other` adds to it. A field that only one of them fills is optional.
pub(super) fn merge(base: &Flow, other: &Flow, catalogue: &Catalogue) -> Option<Flow> {
    let (ours, theirs) = (stretches(&base.steps, catalogue), stretches(&other.steps, catalogue));
    if (&base.origin, base.side_effects, ours.len()) != (&other.origin, other.side_effects, theirs.len()) {
        return None;
    }
    let mut merger = Merger { merged: Flow { steps: Vec::new(), ..base.clone() }, base, other, catalogue };
    for (ours, theirs) in ours.iter().zip(&theirs) {
        merger.add_sign_in(ours, theirs)?;
        merger.add_fields(ours, theirs)?;
        if ours.end.map(gist) != theirs.end.map(gist) {
            return None;
        }
        let end = ours.end.zip(theirs.end).map(|(ours, theirs)| merger.with_new_proofs(ours, theirs));
        merger.merged.steps.extend(end);
    }
    merger.add_account()?;
    let new_sides = other.side.iter().filter(|side| !base.side.contains(side));
    merger.merged.side.extend(new_sides.cloned());
    let needs_other_secrets =
        other.secrets.iter().any(|(name, origins)| merger.merged.secrets.get(name) != Some(origins));
    (!needs_other_secrets).then_some(merger.merged)
}

/// The steps up to and including one that every recording of a task has.
#[derive(Default)]
struct Stretch<'a> {
    sign_in: Vec<&'a Step>,
    fields: Vec<&'a Step>,
    end: Option<&'a Step>,
}

fn stretches<'a>(steps: &'a [Step], catalogue: &Catalogue) -> Vec<Stretch<'a>> {
    let (mut done, mut open) = (Vec::new(), Stretch::default());
    for step in steps {
        let only_fills = !step.optional
            && step.recorded.as_ref().is_some_and(|recorded| recorded.effect == Some(Effect::Read));
        if step.when.as_ref().is_some_and(When::is_about_signing_in) && open.fields.is_empty() {
            open.sign_in.push(step);
        } else if catalogue.traits(step).action.sets_field() && only_fills {
            open.fields.push(step);
        } else {
            done.push(Stretch { end: Some(step), ..std::mem::take(&mut open) });
        }
    }
    done.push(open);
    done
}

/// Which element a step works on, however its target puts it.
fn element(step: &Step) -> Value {
    let named = step
        .recorded
        .as_ref()
        .map(|it| &it.element)
        .filter(|it| it.name.as_ref().is_some_and(|it| !it.is_empty()));
    match named.filter(|element| !element.twins) {
        Some(element) => {
            json!([element.role, element.name, step.target().and_then(|target| target.row_key())])
        }
        None => to_json(step.target()),
    }
}

/// What a step does, apart from how it finds its element and how long it may take.
fn gist(step: &Step) -> Value {
    let mut params = step.params.clone();
    params.retain(|key, _| key != "timeoutMs" && Some(key.as_str()) != step.target_key());
    let writes = step.recorded.as_ref().map(|recorded| {
        (recorded.effect, &recorded.writes, recorded.pinned.then_some(&recorded.element.row))
    });
    // A flow of an earlier release checks its commit on the network, where a later one has `commits`.
    let expect = Vec::from_iter(step.expect.iter().filter(|it| it.check.layer() != "network"));
    let inner =
        (&step.for_each, &step.item, Vec::from_iter(step.steps.iter().map(|it| (gist(it), &it.when))));
    json!([
        step.tool,
        element(step),
        params,
        step.names().last(),
        step.pre,
        expect,
        step.on_error,
        writes,
        inner
    ])
}

fn args_of(step: &Step) -> Vec<String> {
    let names = |text: &String| {
        Vec::from_iter(slots(text).filter(|it| it.kind == SlotKind::Arg).map(|it| it.name.to_owned()))
    };
    // A commit carries an argument only if it is given.
    let recorded = step.recorded.clone().map(|recorded| Recorded { commits: Vec::new(), ..recorded });
    strings(&to_json(Step { recorded, ..step.clone() })).iter().flat_map(names).collect()
}

struct Merger<'a> {
    merged: Flow,
    base: &'a Flow,
    other: &'a Flow,
    catalogue: &'a Catalogue,
}

impl Merger<'_> {
    /// Flows that are fixed to two accounts are two flows.
    fn add_account(&mut self) -> Option<()> {
        let has_own_steps = self.merged.steps.iter().any(|step| step.when == Some(When::SignedOut));
        let Some(theirs) = self.other.sign_in.as_ref().filter(|_| !has_own_steps) else { return Some(()) };
        let account_of = |flow: &Flow, sign_in: &SignIn| {
            let argument = slots(&sign_in.account).next().and_then(|slot| flow.args.get(slot.name));
            argument.map_or_else(|| sign_in.key(), |argument| argument.example.clone())
        };
        match &self.base.sign_in {
            Some(ours) if slots(&ours.account).next().is_some() => {}
            Some(ours) => (account_of(self.base, ours) == account_of(self.other, theirs)).then_some(())?,
            None => {
                for slot in slots(&theirs.account) {
                    let argument = self.other.args.get(slot.name)?.clone();
                    self.merged.args.insert(slot.name.to_owned(), argument).is_none().then_some(())?;
                }
                self.merged.sign_in = Some(theirs.clone());
            }
        }
        if self.base.sign_in.is_none() || self.base.secrets.is_empty() {
            self.merged.secrets.extend(
                self.other.secrets.clone().into_iter().filter(|(name, _)| theirs.secrets.contains_key(name)),
            );
        }
        Some(())
    }

    /// Our step, whose commits must also carry the arguments that only the other flow has.
    fn with_new_proofs(&self, ours: &Step, theirs: &Step) -> Step {
        let mut step = ours.clone();
        let is_new = |proof: &&Proof| {
            slots(&proof.value).any(|it| it.kind == SlotKind::Arg && !self.base.args.contains_key(it.name))
        };
        for commit in step.recorded.iter_mut().flat_map(|it| &mut it.commits) {
            let twin =
                theirs.recorded.iter().flat_map(|it| &it.commits).find(|it| it.request == commit.request);
            commit.carries.extend(twin.iter().flat_map(|it| &it.carries).filter(is_new).cloned());
        }
        step
    }

    fn add_sign_in(&mut self, ours: &Stretch, theirs: &Stretch) -> Option<()> {
        let gists = |stretch: &Stretch| Vec::from_iter(stretch.sign_in.iter().copied().map(gist));
        if ours.sign_in.is_empty() {
            for name in theirs.sign_in.iter().flat_map(|step| args_of(step)) {
                self.merged.args.insert(name.clone(), self.other.args.get(&name)?.clone());
                (!self.base.args.contains_key(&name)).then_some(())?;
            }
            if !theirs.sign_in.is_empty() {
                self.merged.secrets.extend(self.other.secrets.clone());
            }
        } else if !theirs.sign_in.is_empty() && gists(ours) != gists(theirs) {
            return None;
        }
        let steps = if ours.sign_in.is_empty() { &theirs.sign_in } else { &ours.sign_in };
        self.merged.steps.extend(steps.iter().copied().cloned());
        Some(())
    }

    fn add_fields(&mut self, ours: &Stretch, theirs: &Stretch) -> Option<()> {
        let (mut unmatched, first) = (theirs.fields.clone(), self.merged.steps.len());
        for step in &ours.fields {
            let twin =
                unmatched.iter().position(|other| other.tool == step.tool && element(other) == element(step));
            let kept = match twin.map(|place| unmatched.remove(place)) {
                Some(twin) if gist(twin) == gist(step) => (*step).clone(),
                // A box that has become an argument covers either state.
                Some(_) if self.catalogue.traits(step).action.ticks() && step.when.is_some() => {
                    (*step).clone()
                }
                Some(_) => return None,
                None if step.when.is_some() => (*step).clone(),
                None => self.optional(step, self.base)?,
            };
            self.merged.steps.push(kept);
        }
        for step in unmatched {
            args_of(step).iter().all(|name| !self.base.args.contains_key(name)).then_some(())?;
            // A field may appear only once the one before it is filled, so it keeps its place after that one.
            let before = theirs.fields.iter().take_while(|other| !std::ptr::eq(**other, step)).last();
            let steps = &self.merged.steps[first..];
            let place =
                before.and_then(|before| steps.iter().rposition(|other| element(other) == element(before)));
            let step = self.optional(step, self.other)?;
            self.merged.steps.insert(place.map_or(first, |place| first + place + 1), step);
        }
        Some(())
    }

    /// The step, made to run only if its argument is given. A field whose value other steps need cannot be.
    fn optional(&mut self, step: &Step, of: &Flow) -> Option<Step> {
        let traits = self.catalogue.traits(step);
        let (mut step, key) = (step.clone(), traits.param(Param::Value)?);
        let (name, example) = if traits.action.ticks() {
            let label = step.recorded.as_ref()?.element.name.as_deref()?;
            let is_taken =
                |name: &str| self.merged.args.contains_key(name) || self.other.args.contains_key(name);
            let name = unused(&crate::model::text::naming::identifier(label, "checked"), is_taken);
            let slot = Slot { kind: SlotKind::Arg, name: &name }.to_string();
            (name, step.params.insert(key.to_owned(), slot.into()).unwrap_or(true.into()).to_string())
        } else {
            let name = slots(step.text_param(key)?).find(|slot| slot.kind == SlotKind::Arg)?.name.to_owned();
            (of.steps.iter().filter(|other| args_of(other).contains(&name)).count() == 1).then_some(())?;
            (name.clone(), of.args.get(&name)?.example.clone())
        };
        self.merged.args.insert(name.clone(), Argument { example, ..Argument::default() });
        Some(Step { when: Some(When::Arg(name)), ..step })
    }
}
