//! Compiles a recording into a flow.

mod commits;
mod contracts;
mod draft;
mod hindsight;
mod ids;
pub(super) mod lift;
mod loops;
mod made_up;
mod naming;
mod outputs;
mod prune;
mod sign_in;
mod states;
mod targets;
mod values;
mod warnings;

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

pub(crate) use draft::draft;
pub(crate) use naming::Naming;
pub(super) use targets::{choose_fallbacks, slot_names};

use crate::model::changes::Effect;
use crate::model::memory::flow::{Flow, SideEffects};
use crate::model::memory::recording::{Entry, Gesture, Recording};
use crate::model::memory::sign_in::SignIn;
use crate::model::memory::site::Quirk;
use crate::model::requests::{Exchange, Role};
use crate::model::script::arguments::Arguments;
use crate::model::script::assertion::Assertion;
use crate::model::script::recipe;
use crate::model::script::step::{FORMAT, Step, When};
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Gives, Kind, Param, Traits};
use crate::model::text::naming::{slug, unused};
use crate::model::text::pattern::origin_of;
use crate::model::text::template::{Slot, SlotKind, Syntax, slots, strings};
use crate::model::text::texts::Texts;
use crate::model::to_json;
use crate::steps::Catalogue;
use commits::Given;
use lift::Lifts;
use prune::prune;
use sign_in::Found;

/// A flow, and what else its recording has shown.
pub(crate) struct Compiled {
    pub flow: Flow,
    pub warnings: Vec<String>,
    /// The dialogs and banners that the task only dismissed, each with its origin.
    pub(super) quirks: Vec<(String, Quirk)>,
    /// It began with cookies from before, and met no form that asks for a sign-in.
    pub(super) began_signed_in: bool,
}

/// The entries that the task needed, and the sign-ins among them.
fn needed(recording: &Recording, catalogue: &Catalogue) -> (Vec<Entry>, Vec<Found>) {
    let with_traits = |entry: Entry| Entry { traits: catalogue.traits(&entry.step), ..entry };
    let all: Vec<Entry> = recording.entries.iter().map(hindsight::upgraded).map(with_traits).collect();
    let mut entries = prune(&all);
    let sign_ins = sign_in::find(recording, &mut entries, catalogue);
    hindsight::review(&mut entries, &all);
    (entries, sign_ins)
}

/// Each sign-in that worked and can be repeated, with its origin, whatever came of the task.
pub(super) fn sign_ins(recording: &Recording, catalogue: &Catalogue) -> Vec<(String, SignIn)> {
    needed(recording, catalogue)
        .1
        .into_iter()
        .filter_map(|found| Some((found.origin, found.sign_in?)))
        .collect()
}

/// The flow, or the reason that this recording makes none.
pub(crate) fn compile(
    recording: &Recording,
    naming: &Naming,
    catalogue: &Catalogue,
) -> Result<Compiled, String> {
    let (whole, mut sign_ins) = needed(recording, catalogue);
    match whole.iter().filter(|entry| entry.kind != Kind::Look).count() {
        _ if !whole.first().is_some_and(|first| first.action().opens_page()) => {
            return Err(NO_PAGE.to_owned());
        }
        1 => return Err("it is too short: it only opened a page".to_owned()),
        2 if recording.unprompted => {
            return Err("it is too short: with no task, a flow takes 3 steps".to_owned());
        }
        _ => {}
    }
    let taken = sign_ins.first().and_then(|found| sign_in::take_out(&whole, found));
    let leading = taken.as_ref().map(|(_, first)| (sign_ins.remove(0), *first));
    let entries = taken.map_or_else(|| whole.clone(), |(entries, _)| entries);
    let shift = |Range { start, end }: Range<usize>| {
        start + entries.len() - whole.len()..end + entries.len() - whole.len()
    };
    let inline: Vec<Range<usize>> = sign_ins.into_iter().map(|found| shift(found.entries)).collect();
    let origin =
        entries[0].step.text_param("url").and_then(origin_of).or_else(|| origin_of(&entries[0].url_after));
    let origin = origin.ok_or(NO_PAGE)?;

    let task = Task { recording, naming, catalogue, origin: &origin, leading, inline };
    let Built { steps, args, sign_in, side, dismiss, warnings: doubts, quirks } =
        match loops::fold(&task, &entries)? {
            Some(folded) => folded,
            None => task.build(&entries, &[])?.0,
        };
    let intent = match recording.intent.as_str() {
        "" => naming::describe(&entries, &steps),
        intent => intent.to_owned(),
    };
    let mut secrets = secrets_of(&steps, &entries, &origin);
    sign_in
        .iter()
        .flat_map(|it| it.secrets.clone())
        .for_each(|(name, origins)| _ = secrets.entry(name).or_insert(origins));
    let flow = Flow {
        version: FORMAT,
        name: slug(naming.flow.as_ref().unwrap_or(&intent)),
        revision: 1,
        intent,
        // A script stands for a call a step.
        calls: if recording.calls > 1 { recording.calls } else { whole.len() as u32 },
        side_effects: if entries.iter().any(|it| it.effect == Effect::Write) {
            SideEffects::Mutating
        } else {
            SideEffects::ReadOnly
        },
        side,
        dismiss,
        origin,
        args,
        secrets,
        steps,
        sign_in,
    };
    let named = naming
        .values
        .iter()
        .filter(|(_, value)| naming::uses(&recording.entries, value))
        .map(|(name, _)| name);
    let warnings = [
        warnings::of_recording(recording, &entries),
        doubts,
        warnings::of_arguments(&flow, named, catalogue),
    ];
    let has_cookie = whole[0].sent_cookie || recording.accounts.contains_key(&flow.origin);
    let began_signed_in =
        has_cookie && whole.iter().all(|it| it.wall.is_none() && it.effect != Effect::SignIn);
    Ok(Compiled { flow: flow.versioned(), warnings: warnings.concat(), quirks, began_signed_in })
}

/// What a task's steps are compiled with, whichever of its entries those are.
struct Task<'a> {
    recording: &'a Recording,
    naming: &'a Naming,
    catalogue: &'a Catalogue,
    origin: &'a str,
    /// The sign-in that was taken out, and whether the site will not ask for it.
    leading: Option<(Found, bool)>,
    /// The ranges of entries that sign in later.
    inline: Vec<Range<usize>>,
}

#[derive(Clone)]
struct Built {
    steps: Vec<Step>,
    args: Arguments,
    sign_in: Option<SignIn>,
    side: Vec<String>,
    dismiss: Vec<Target>,
    warnings: Vec<String>,
    quirks: Vec<(String, Quirk)>,
}

impl Task<'_> {
    /// Some of the entries may be `passes` of loops. Gives, beside the result, where each of its steps came from.
    fn build(
        &self,
        entries: &[Entry],
        passes: &[loops::Pass],
    ) -> Result<(Built, Vec<loops::Provenance>), String> {
        let mut compiler =
            Compiler::new(self.recording, entries, Product::Flow, self.naming.lifts_for(entries));
        let sign_in =
            self.leading.clone().and_then(|(found, first)| compiler.own_sign_in(found, first, self.naming));
        compiler.passes = passes;
        compiler.add_all(entries, &self.inline)?;
        let (steps, mut args) = compiler.steps();
        let account = sign_in.iter().flat_map(|it| slots(&it.account));
        let account = account.filter_map(|it| compiler.lifts.args.get_key_value(it.name));
        args.extend(account.map(|(name, argument)| (name.clone(), argument.clone())));
        let (side, provenance) = (compiler.side_patterns(self.origin), compiler.provenance());
        let Compiler { warnings, quirks, .. } = compiler;
        Ok((Built { steps, args, sign_in, side, dismiss: Vec::new(), warnings, quirks }, provenance))
    }
}

const NO_PAGE: &str = "it does not begin by opening a web page";

/// Each secret that the steps need, with the origins where their entries used it, or else `origin`.
fn secrets_of(steps: &[Step], entries: &[Entry], origin: &str) -> BTreeMap<String, Vec<String>> {
    let templates = strings(&to_json(steps));
    let typed = templates.iter().flat_map(|it| slots(it)).filter(|slot| slot.kind == SlotKind::Secret);
    // A function's code names its secrets in its own way.
    let functions = entries.iter().filter(|entry| entry.action().runs_function());
    let names =
        typed.map(|slot| slot.name).chain(functions.flat_map(|it| it.secrets.keys()).map(String::as_str));
    let with_origins = |name: &str| {
        let mut origins: Vec<String> =
            entries.iter().filter_map(|it| it.secrets.get(name)).flatten().cloned().collect();
        origins.extend(origins.is_empty().then(|| origin.to_owned()));
        origins.sort();
        origins.dedup();
        (name.to_owned(), origins)
    };
    names.map(with_origins).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Flow,
    /// Where it leads depends on which page asked for it.
    SignIn,
    Draft,
}

struct Compiler<'a> {
    product: Product,
    recording: &'a Recording,
    lifts: Lifts,
    done: Vec<Done<'a>>,
    /// Some step of the task wrote.
    writes: bool,
    sides: Vec<&'a Exchange>,
    given: Vec<Given>,
    /// Ids with no digits in them, which the site's answers brought.
    brought: Vec<String>,
    quirks: Vec<(String, Quirk)>,
    warnings: Vec<String>,
    passes: &'a [loops::Pass],
}

/// An entry that has been compiled, and the steps put after it to read what it revealed.
struct Done<'a> {
    entry: &'a Entry,
    step: Step,
    /// What the step does, which may not be what the entry did: an address may have become its link.
    action: Action,
    readers: Vec<Step>,
    /// In a pass: all the targets that find its element, since its best may not suit the other passes.
    targets: Vec<Target>,
}

impl<'a> Compiler<'a> {
    fn new(recording: &'a Recording, entries: &'a [Entry], product: Product, lifts: Lifts) -> Self {
        let is_entered = |value: &str| entries.iter().any(|it| naming::enters(it, value));
        // One that is entered is looked for as its field sends it.
        let named = lifts.args.iter().filter(|(_, argument)| !is_entered(&argument.example));
        let given = named
            .map(|(name, it)| Given::new(&Slot { kind: SlotKind::Arg, name }.to_string(), &it.example, None));
        let (done, brought, quirks, warnings) = Default::default();
        Self {
            product,
            recording,
            writes: entries.iter().any(|it| it.effect == Effect::Write),
            sides: entries.iter().flat_map(|it| &it.requests).filter(|it| it.has_role(Role::Side)).collect(),
            given: given.collect(),
            lifts,
            done,
            brought,
            quirks,
            warnings,
            passes: &[],
        }
    }

    /// `sign_ins` are the ranges of entries that sign in.
    fn add_all(&mut self, entries: &'a [Entry], sign_ins: &[Range<usize>]) -> Result<(), String> {
        for i in 0..entries.len() {
            self.cross_passes(entries, i);
            self.add(entries, i)?;
            if let Some(range) =
                sign_ins.iter().find(|it| it.end == i + 1 && entries[i].action() != Action::SignIn)
            {
                self.mark_sign_in(range.len(), entries.get(i + 1));
            }
        }
        Ok(())
    }

    /// The steps, and the arguments that they use.
    fn steps(&self) -> (Vec<Step>, Arguments) {
        let steps = self.done.iter().flat_map(|done| [&done.step].into_iter().chain(&done.readers));
        let steps: Vec<Step> = steps.cloned().collect();
        let (texts, mut args) = (strings(&to_json(&steps)), self.lifts.args.clone());
        args.retain(|name, _| {
            texts.iter().flat_map(|text| slots(text)).any(|slot| slot == Slot { kind: SlotKind::Arg, name })
        });
        (steps, args)
    }

    fn add(&mut self, entries: &'a [Entry], i: usize) -> Result<(), String> {
        let entry = &entries[i];
        let when = entry.step.when.clone().filter(|it| matches!(it, When::Visible(_) | When::Hidden(_)));
        let when = self.lifted(when);
        let mut step = Step { fallbacks: Vec::new(), recorded: None, when, ..entry.step.clone() };
        self.lifts.meet_url(&entry.url_before);
        let link = self.link_instead(entry);
        match link {
            Some(link) => {
                (step.tool, step.params) = ("click".to_owned(), Default::default());
                self.aim(&mut step, "target", link, Traits { action: Action::Click, ..Traits::default() })?;
            }
            None => self.compile_params(&mut step, entry)?,
        }
        let action = if link.is_some() { Action::Click } else { entry.action() };
        let action = Self::store_toggle(&mut step, action, entry);
        // The budget was for the model that did the task, and a flow gives every row.
        if entry.traits.gives == Gives::Rows
            && self.product == Product::Flow
            && !step.params.contains_key("cursor")
        {
            step.params.shift_remove("maxTokens");
        }
        self.relate_tab(&mut step);
        let (pre, expect) = (std::mem::take(&mut step.pre), std::mem::take(&mut step.expect));
        step.pre = self.kept_checks(pre, true);
        if self.product != Product::Draft {
            contracts::note_varying(&step, entry, &mut self.lifts);
            self.note_brought(entry);
            self.hold_to_effect(&mut step, entries, i);
        }
        if self.product == Product::Flow {
            self.store_state(&mut step, action, entries, i);
        }
        if entry.kind != Kind::Act && step.output.is_none() {
            self.name_result(&mut step, entry, self.passes.iter().any(|pass| pass.has(i)));
        }
        let element = entry.element().filter(|_| self.passes.iter().any(|pass| pass.has(i)));
        let targets = element.map(|it| self.usable(&Vec::from_iter(&it.targets), it)).unwrap_or_default();
        self.done.push(Done { entry, step, action, readers: Vec::new(), targets });
        // Its checks may name what it made, so they are lifted once it counts as done.
        let expect = self.kept_checks(expect, entry.ok);
        self.add_checks(expect);
        self.lifts.meet(entry);
        if entry.effect == Effect::Write && entry.gesture != Gesture::Fill
            || entry.url_after != entry.url_before
        {
            self.lifts.leave_form();
        }
        // The answer may have been armed before the step that brought the question.
        let answer = self
            .done
            .iter_mut()
            .rfind(|done| done.entry.action() == Action::Answer)
            .and_then(|done| done.step.recorded.as_mut());
        if let Some(answer) = answer.filter(|answer| answer.question.is_none()) {
            answer.question =
                entry.question.as_ref().map(|question| self.lifts.apply(question, Syntax::Text));
        }
        Ok(())
    }

    /// The caller's checks that a replay can make too. `held` says that their step passed.
    fn kept_checks(&mut self, checks: Vec<Assertion>, held: bool) -> Vec<Assertion> {
        let mut kept = Vec::new();
        for assertion in checks.iter().filter(|_| self.product != Product::SignIn) {
            let portable = self.portable(assertion).filter(|_| held);
            let why = if held { "it holds an id that the next run will not have" } else { "its step failed" };
            let dropped =
                || format!("the check {} was not kept, because {why}", recipe::check(&assertion.check));
            self.warnings.extend(portable.is_none().then(dropped));
            kept.extend(portable);
        }
        kept
    }

    /// Gives the last step the caller's checks, and those that follow from what it did.
    fn add_checks(&mut self, own: Vec<Assertion>) {
        let Some(Done { entry, step, .. }) = self.done.last_mut() else { return };
        step.expect = own;
        match self.product {
            Product::Draft => contracts::add_candidates(step, entry, &self.lifts),
            Product::SignIn => {}
            Product::Flow => {
                let inferred = [
                    contracts::late_read(entry, &self.lifts),
                    contracts::destination(step, entry, &self.lifts),
                ];
                // The caller's own check of a kind takes the place of ours.
                let own: Vec<&str> = step.expect.iter().map(|own| own.check.layer()).collect();
                step.expect
                    .extend(inferred.into_iter().flatten().filter(|it| !own.contains(&it.check.layer())));
            }
        }
    }

    fn compile_params(&mut self, step: &mut Step, entry: &Entry) -> Result<(), String> {
        if let Some(url) = entry.step.text_param("url") {
            self.read_ids_in(url)?;
        }
        let traits = entry.traits;
        for (name, value) in &mut step.params {
            if let Some(link) = self.link_of_item(value).filter(|_| traits.role(name) == Param::Url) {
                *value = link.into();
            } else if !traits.role(name).is_element() {
                self.lift_param(value, traits.role(name));
            }
        }
        let mut elements = entry.elements.iter();
        for &(name, role) in traits.params.iter().filter(|(name, _)| entry.step.params.contains_key(*name)) {
            match role.is_element().then(|| elements.next()).flatten() {
                Some(element) => self.aim(step, name, element, entry.traits)?,
                None if (role.is_element() || role == Param::Marker) && has_ref(&step.params[name]) => {
                    return Err(format!("its {} step depends on a ref, which no replay has", step.tool));
                }
                None if role.is_element() => self.lift_param(&mut step.params[name], role),
                None => {}
            }
        }
        self.lift_values(step, entry);
        Ok(())
    }

    fn lift_param(&self, value: &mut Value, role: Param) {
        role.each_text(value, &mut |text, syntax| *text = self.lifts.apply(text, syntax));
    }

    fn lifted<T: Texts>(&self, value: T) -> T {
        value.map_texts(|text, syntax| self.lifts.apply(text, syntax))
    }

    fn output_name(&self, wanted: &str) -> String {
        let compiled = self.done.iter().flat_map(|done| std::iter::once(&done.step).chain(&done.readers));
        let steps = compiled.chain(self.recording.entries.iter().map(|entry| &entry.step));
        let taken: Vec<&str> = steps.flat_map(Step::names).collect();
        unused(wanted, |name| taken.contains(&name))
    }
}

fn has_ref(target: &Value) -> bool {
    serde_json::from_value::<Target>(target.clone()).is_ok_and(|target| !target.is_durable())
}
