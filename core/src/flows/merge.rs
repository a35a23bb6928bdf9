//! Joins two flows that do the same, but for the fields that they fill and whether they sign in.

use serde_json::{Value, json};

use crate::model::changes::Effect;
use crate::model::flow::{Argument, Flow};
use crate::model::naming::unused;
use crate::model::step::{Step, When};
use crate::model::template::{Slot, Source, slots, strings};
use crate::model::to_json;

/// `base`, with what `other` adds to it. A field that only one of them fills is optional.
pub(super) fn merge(base: &Flow, other: &Flow) -> Option<Flow> {
    let (ours, theirs) = (stretches(&base.steps), stretches(&other.steps));
    if (&base.origin, base.side_effects, ours.len()) != (&other.origin, other.side_effects, theirs.len()) {
        return None;
    }
    let mut merger = Merger { merged: Flow { steps: Vec::new(), ..base.clone() }, base, other };
    for (ours, theirs) in ours.iter().zip(&theirs) {
        merger.add_sign_in(ours, theirs)?;
        merger.add_fields(ours, theirs)?;
        if ours.end.map(gist) != theirs.end.map(gist) {
            return None;
        }
        merger.merged.steps.extend(ours.end.cloned());
    }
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

fn stretches(steps: &[Step]) -> Vec<Stretch<'_>> {
    let (mut done, mut open) = (Vec::new(), Stretch::default());
    for step in steps {
        let only_fills = step.recorded.as_ref().is_some_and(|recorded| recorded.effect == Some(Effect::Read));
        if step.when.as_ref().is_some_and(When::is_about_signing_in) && open.fields.is_empty() {
            open.sign_in.push(step);
        } else if value_key(step).is_some() && only_fills {
            open.fields.push(step);
        } else {
            done.push(Stretch { end: Some(step), ..std::mem::take(&mut open) });
        }
    }
    done.push(open);
    done
}

fn value_key(step: &Step) -> Option<&'static str> {
    match step.tool.as_str() {
        "type" => Some("text"),
        "select_option" => Some("value"),
        "check" => Some("checked"),
        _ => None,
    }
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
    json!([step.tool, element(step), params, step.output, step.pre, step.expect, step.on_error, writes])
}

fn args_of(step: &Step) -> Vec<String> {
    let names = |text: &String| {
        Vec::from_iter(slots(text).filter(|it| it.source == Source::Arg).map(|it| it.name.to_owned()))
    };
    strings(&to_json(step)).iter().flat_map(names).collect()
}

struct Merger<'a> {
    merged: Flow,
    base: &'a Flow,
    other: &'a Flow,
}

impl Merger<'_> {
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
                Some(_) if step.tool == "check" && step.when.is_some() => (*step).clone(),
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
        let (mut step, key) = (step.clone(), value_key(step)?);
        let (name, example) = if step.tool == "check" {
            let label = step.recorded.as_ref()?.element.name.as_deref()?;
            let is_taken =
                |name: &str| self.merged.args.contains_key(name) || self.other.args.contains_key(name);
            let name = unused(&crate::model::naming::identifier(label, "checked"), is_taken);
            let slot = Slot { source: Source::Arg, name: &name }.to_string();
            (name, step.params.insert(key.to_owned(), slot.into()).unwrap_or(true.into()).to_string())
        } else {
            let name = slots(step.text_param(key)?).find(|slot| slot.source == Source::Arg)?.name.to_owned();
            (of.steps.iter().filter(|other| args_of(other).contains(&name)).count() == 1).then_some(())?;
            (name.clone(), of.args.get(&name)?.example.clone())
        };
        self.merged.args.insert(name.clone(), Argument { required: false, example, default: None });
        Some(Step { when: Some(When::Arg(name)), ..step })
    }
}
