//! Turns a block of steps that a task did for several items into a loop.
//!
//! [`repeats`] finds stretches that look alike, and [`lists`] says what they were done for. Then the task is compiled
//! once for each pass, as if that had been its only one. If the results agree, [`unify`] makes one loop of them.

mod lists;
mod repeats;
mod unify;

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use super::commits::Given;
use super::made_up::mentions;
use super::naming::{enters, home_of};
use super::{Built, Compiler, Done, Product, Task};
use crate::model::changes::Effect;
use crate::model::memory::recording::Entry;
use crate::model::script::arguments::{ArgType, Argument};
use crate::model::script::assertion::{Assertion, Check, TextCheck};
use crate::model::script::likeness::Recorded;
use crate::model::script::recipe;
use crate::model::script::step::{Step, When, walk};
use crate::model::script::target::Target;
use crate::model::text::address::components;
use crate::model::text::naming::unused;
use crate::model::text::pattern::origin_of;
use crate::model::text::template::{Slot, SlotKind, replace_slots, slots, strings, without_slots};
use crate::model::text::texts::Texts;
use crate::model::text::{plural, quote};
use crate::model::to_json;
use lists::{List, Origin};
use repeats::Repeat;
use unify::Version;

/// How many stretches are tried. Each costs a compilation for each of its passes.
const MOST_TRIES: usize = 40;
/// While a pass is compiled, each of its item's fields is an argument whose name starts with this.
const ITEM: char = '@';

struct Loop {
    repeat: Repeat,
    list: List,
}

/// The one pass that stands for a loop, among the entries that are being compiled.
pub(super) struct Pass {
    entries: Range<usize>,
    /// How many of those only lead on from the pass before.
    lead: usize,
    /// The argument that stands for each field of its item, with the field's value, and its label if that is known.
    values: Vec<(String, String, Option<String>)>,
}

impl Pass {
    pub fn has(&self, entry: usize) -> bool {
        self.entries.contains(&entry)
    }
}

/// Where a compiled step came from.
pub(super) struct Provenance {
    /// The loop that it is in, and whether it only leads from one pass to the next.
    part: Option<(usize, bool)>,
    /// All the targets that find its element.
    targets: Vec<Target>,
}

/// The task's steps with their loops, if it has any. It is an error if a list that the caller named makes none.
pub(super) fn fold(task: &Task, entries: &[Entry]) -> Result<Option<Built>, String> {
    let entries = &named_reads(task, entries);
    let first_free = task.inline.iter().map(|range| range.end).max().unwrap_or(0);
    let (mut loops, mut built, mut tries) = (Vec::<Loop>::new(), None, 0);
    let repeats =
        Vec::from_iter(repeats::find(entries).into_iter().filter(|it| it.span().start >= first_free));
    for repeat in &repeats {
        let is_free =
            |repeat: &Repeat, loops: &[Loop]| loops.iter().all(|other| !other.repeat.overlaps(repeat));
        if tries == MOST_TRIES || !is_free(repeat, &loops) {
            continue;
        }
        tries += 1;
        let Some(list) = lists::behind(
            repeat,
            entries,
            task.recording,
            task.naming,
            &Vec::from_iter(loops.iter().map(|it| &it.list)),
        ) else {
            continue;
        };
        let count = loops.len();
        loops.push(Loop { repeat: repeat.clone(), list: list.clone() });
        // A second round over the same items has to become a loop with the first, or it would keep the recorded ones.
        for other in repeats.iter().take(MOST_TRIES) {
            if is_free(other, &loops) && list.is_behind(other, entries) {
                loops.push(Loop { repeat: other.clone(), list: list.clone() });
            }
        }
        match attempt(task, entries, &loops) {
            Some(folded) => built = Some(folded),
            None => loops.truncate(count),
        }
    }
    let is_looped = |name: &String| loops.iter().any(|it| it.list.origin == Origin::Named(name.clone()));
    match task.naming.lists(entries).find(|(name, _)| !is_looped(name)) {
        Some((name, _)) => Err(format!(
            "{name} is a list, and no block of steps was done alike for each of its items. Take the same steps for at \
             least two, one item after another"
        )),
        None => Ok(built),
    }
}

/// The entries, with the name that it will get on each that read rows, so that a loop can refer to it.
fn named_reads(task: &Task, entries: &[Entry]) -> Vec<Entry> {
    let namer = Compiler::new(task.recording, entries, Product::Flow, task.naming.lifts_for(entries));
    let mut named = entries.to_vec();
    for i in (0..entries.len()).filter(|i| entries[*i].step.output.is_none() && !entries[*i].cells.is_empty())
    {
        let wanted = namer.name_for_result(&entries[i].step, &entries[i]);
        named[i].step.output =
            Some(unused(&wanted, |name| named.iter().any(|it| it.step.output.as_deref() == Some(name))));
    }
    named
}

fn attempt(task: &Task, entries: &[Entry], loops: &[Loop]) -> Option<Built> {
    let mut loops = Vec::from_iter(loops);
    loops.sort_by_key(|it| it.repeat.span().start);
    let most = loops.iter().map(|it| it.repeat.passes.len()).max()?;
    let mut versions = Vec::new();
    for n in 0..most {
        versions.push(with_only_pass(task, entries, &loops, n)?);
    }
    let mut built = versions.last()?.0.clone();
    for (other, _) in &versions {
        // A value that differs from pass to pass, and that the list does not have, has nowhere to come from.
        (other.args == built.args).then_some(())?;
        built.side.extend(other.side.iter().cloned());
        let is_new = |it: &&Target| !built.dismiss.contains(it);
        built.dismiss.extend(Vec::from_iter(other.dismiss.iter().filter(is_new).cloned()));
        built.quirks.extend(other.quirks.iter().cloned());
        built.warnings.extend(other.warnings.iter().cloned());
    }
    let distinct = |texts: Vec<String>| Vec::from_iter(BTreeSet::from_iter(texts));
    (built.side, built.warnings) = (distinct(built.side), distinct(built.warnings));

    let of = |part: Option<(usize, bool)>| {
        let own = |(_, steps): &(Built, Vec<Version>)| {
            Vec::from_iter(steps.iter().filter(|it| it.part == part).cloned())
        };
        versions.iter().map(own).filter(|steps| !steps.is_empty()).collect::<Vec<_>>()
    };
    let mut outside = unify::steps(of(None), None)?.into_iter();
    let (mut steps, mut done) = (Vec::new(), 0);
    for (n, Loop { repeat, list }) in loops.iter().enumerate() {
        let before = versions[0].1.iter().take_while(|it| it.part.is_none_or(|(of, _)| of != n));
        let before = before.filter(|it| it.part.is_none()).count();
        steps.extend(outside.by_ref().take(before - done));
        done = before;
        let bodies = Vec::from_iter(of(Some((n, false))).into_iter().take(repeat.passes.len()));
        let body = unify::steps(unify::with_same_outputs(bodies, list, task.catalogue)?, Some(&list.item))?;
        let mut leads = unify::steps(of(Some((n, true))), None)?;
        // A button that adds a row is pressed only if the row is not there.
        let row = body
            .iter()
            .filter_map(Step::target)
            .find(|it| has_slot(&to_json(it), |slot| slot.kind == SlotKind::Pass));
        let when = row.filter(|_| leads.len() == 1).map_or(When::LaterPass, When::Hidden);
        leads.iter_mut().try_for_each(|lead| lead.when.replace(when.clone()).is_none().then_some(()))?;
        has_slot(&to_json(Vec::from_iter(body.iter().map(|it| &it.params))), |slot| {
            slot.kind == SlotKind::Item
        })
        .then_some(())?;
        let item = Some(list.item.clone());
        steps.push(Step {
            for_each: Some(list.slot()),
            item,
            steps: [leads, body].concat(),
            ..Step::default()
        });
    }
    steps.extend(outside);
    built.steps = steps;
    for Loop { list, repeat } in &loops {
        settle(&mut built, list, repeat.passes.len(), task)?;
    }
    Some(built)
}

/// Compiles the task with only the `n`th pass of each loop, or its last.
fn with_only_pass(
    task: &Task,
    entries: &[Entry],
    loops: &[&Loop],
    n: usize,
) -> Option<(Built, Vec<Version>)> {
    let (mut kept, mut passes, mut done) = (Vec::new(), Vec::new(), 0);
    for Loop { repeat, list } in loops {
        let n = n.min(repeat.passes.len() - 1);
        let own = &repeat.passes[n];
        let start = n.checked_sub(1).map_or(own.start, |before| repeat.passes[before].end);
        kept.extend_from_slice(&entries[done..repeat.span().start]);
        let values = list
            .fields
            .iter()
            .map(|it| (format!("{ITEM}{}", list.reference(it)), it.values[n].clone(), it.label.clone()));
        passes.push(Pass {
            entries: kept.len()..kept.len() + own.end - start,
            lead: own.start - start,
            values: values.collect(),
        });
        kept.extend_from_slice(&entries[start..own.end]);
        done = repeat.span().end;
    }
    kept.extend_from_slice(&entries[done..]);
    let (mut built, provenance) = task.build(&kept, &passes).ok()?;
    built.args.retain(|name, _| !name.starts_with(ITEM));
    let as_item = |text: &str| {
        replace_slots(text, |slot| {
            let name = slot.name.strip_prefix(ITEM).filter(|_| slot.kind == SlotKind::Arg)?;
            Some(Slot { kind: SlotKind::Item, name }.to_string())
        })
    };
    let mut steps = Vec::new();
    for (mut step, Provenance { part, targets }) in
        std::mem::take(&mut built.steps).into_iter().zip(provenance)
    {
        step.each_template(&task.catalogue.traits(&step), &mut |text, _| *text = as_item(text));
        let button = step.target().filter(|it| {
            step.optional && built.quirks.iter().any(|(_, quirk)| quirk.when.as_ref() == Some(it))
        });
        match button.filter(|_| part.is_some()) {
            // A banner comes when it likes, so it is no step of a pass.
            Some(button) => built.dismiss.push(button),
            None => {
                let targets = targets.map_texts(|text, _| as_item(text));
                steps.push(Version { step, part, targets });
            }
        }
    }
    Some((built, steps))
}

/// Gives the flow the list's argument, and refuses steps outside its loops that are about one of the recorded items.
fn settle(built: &mut Built, list: &List, count: usize, task: &Task) -> Option<()> {
    let values = Vec::from_iter(
        list.fields
            .iter()
            .filter(|it| it.varies())
            .flat_map(|it| &it.values)
            .filter(|it| it.chars().count() > 2),
    );
    let names_item = |json: Value| {
        strings(&json).iter().any(|text| values.iter().any(|it| mentions(&without_slots(text), it)))
    };
    let own = |step: &Step| step.for_each == Some(list.slot());
    let first = built.steps.iter().position(own)?;
    let outputs = Vec::from_iter(
        built
            .steps
            .iter()
            .filter(|it| own(it))
            .flat_map(|it| walk(&it.steps))
            .filter_map(|it| it.output.clone()),
    );
    // What comes between two passes or after the last was shown with one item's page, and nothing has compared it.
    let strays = built.steps[first..].iter_mut().flat_map(|step| match own(step) {
        true => Vec::from_iter(step.steps.iter_mut().filter(|it| it.when.is_some()).map(|it| (it, true))),
        false => vec![(step, false)],
    });
    for (step, is_in_loop) in strays {
        let reads_a_pass = has_slot(&to_json(&*step), |slot| {
            slot.kind == SlotKind::Out && outputs.iter().any(|it| it == slot.root())
        });
        ((is_in_loop || !reads_a_pass) && !names_item(to_json(&step.params))).then_some(())?;
        forget_surroundings(step, &names_item)?;
        for checks in [&mut step.pre, &mut step.expect] {
            let dropped = checks.extract_if(.., |it| names_item(to_json(&*it)));
            let why = |it: Assertion| {
                format!("the check {} was not kept, because it is about one item", recipe::check(&it.check))
            };
            built.warnings.extend(dropped.map(why));
            checks.iter_mut().filter(|_| !is_in_loop).for_each(|check| with_any_count(check, count));
        }
    }
    let example = list.example().to_string();
    let (name, mut argument) = match &list.origin {
        Origin::Output(name) => {
            let warning = format!(
                "it loops over every row of {name}, and was shown {}. To choose the rows, name them as a list in args",
                plural(count, "row")
            );
            built
                .warnings
                .extend((list.rows > count && !built.warnings.contains(&warning)).then_some(warning));
            return Some(());
        }
        Origin::Named(name) => (name, Argument::required(&example)),
        Origin::Entered(name) if task.naming.values.is_empty() => (name, Argument::required(&example)),
        Origin::Entered(name) => (name, Argument::optional(&example)),
        Origin::Picked(name, output) => {
            let why = format!(
                "it was done for some rows of {}, so the argument {name} says which. To have it do every row, do the first two",
                quote(output, 60)
            );
            built.warnings.extend((!built.warnings.contains(&why)).then_some(why));
            (name, Argument::optional(&example))
        }
    };
    argument.kind = Some(ArgType::Array);
    argument.description = list.description();
    built.args.insert(name.clone(), argument.clone()).is_none_or(|other| other == argument).then_some(())
}

/// An element that only stood near one item's text is as right near another's. It gives `None` for one that is told from
/// its twins by that text, or that writes to that item.
fn forget_surroundings(step: &mut Step, names_item: &impl Fn(Value) -> bool) -> Option<()> {
    step.fallbacks.retain(|it| !names_item(to_json(it)));
    let Some(Recorded { element, pinned, effect, .. }) = &mut step.recorded else { return Some(()) };
    let (by_row, by_heading) = (names_item(to_json(&element.row)), names_item(to_json(&element.area)));
    if by_row || by_heading {
        let is_about_it = (by_row && element.twins) || (*pinned && *effect == Some(Effect::Write));
        (!is_about_it).then_some(())?;
        element.area.take_if(|_| by_heading);
        (element.row, element.column, *pinned) = Default::default();
    }
    Some(())
}

/// "2 posts moved" is as true of another list's 5.
fn with_any_count(Assertion { check, .. }: &mut Assertion, count: usize) {
    if let Check::Text(TextCheck { contains, matches: matches @ None, .. }) = check {
        let count = count.to_string();
        let text = contains.take_if(|text| mentions(&without_slots(text), &count));
        // One item has no plural.
        *matches = text.map(|text| super::ids::with_any_id(&text, &[count]).replacen(r"s\s+", r"s?\s+", 1));
    }
}

fn has_slot(json: &Value, is_it: impl Fn(Slot) -> bool) -> bool {
    strings(json).iter().any(|text| slots(text).any(&is_it))
}

impl Compiler<'_> {
    /// Within a pass, and only there, its item's values are lifted.
    pub(super) fn cross_passes(&mut self, entries: &[Entry], i: usize) {
        for (name, ..) in self.passes.iter().filter(|it| it.entries.end == i).flat_map(|it| &it.values) {
            self.lifts.unname(name);
        }
        let Some(pass) = self.passes.iter().find(|it| it.entries.start == i) else { return };
        let own = &entries[pass.entries.clone()];
        self.lifts.leave_form();
        for (name, value, label) in &pass.values {
            let (slot, field) = (
                Slot { kind: SlotKind::Arg, name }.to_string(),
                name.rsplit(['.', ITEM]).next().unwrap_or_default(),
            );
            self.lifts.name(name, value, label.clone().or_else(|| home_of(field, value, own)));
            match own.iter().find(|entry| enters(entry, value)).and_then(Entry::element) {
                Some(field) => self.lifts.take_for_amount(&slot, field),
                None if origin_of(value).is_some() => {
                    self.lifts.varying.extend(components(value).pop().map(|it| it.value))
                }
                None => self.given.push(Given::new(&slot, value, None)),
            }
        }
    }

    /// The template for an address that is the present item's link, or that goes on from it.
    pub(super) fn link_of_item(&self, url: &Value) -> Option<String> {
        let (url, pass) =
            (url.as_str()?, self.passes.iter().find(|it| it.entries.contains(&self.done.len()))?);
        let links = pass.values.iter().filter(|(_, value, _)| origin_of(value).is_some());
        let rests = links.filter_map(|(name, link, _)| Some((name, link, url.strip_prefix(link.as_str())?)));
        let goes_on = |link: &str, rest: &str| {
            rest.is_empty() || link.ends_with('/') || rest.starts_with(['/', '?', '#', '&'])
        };
        let (name, _, rest) =
            rests.filter(|(_, link, rest)| goes_on(link, rest)).min_by_key(|(.., rest)| rest.len())?;
        Some(format!("{}{rest}", Slot { kind: SlotKind::Arg, name }))
    }

    /// One for each of [`Self::steps`].
    pub(super) fn provenance(&self) -> Vec<Provenance> {
        let of = |(i, done): (usize, &Done)| {
            let place = self.passes.iter().position(|pass| pass.entries.contains(&i));
            let part = place.map(|n| (n, i < self.passes[n].entries.start + self.passes[n].lead));
            let readers = done.readers.iter().map(move |_| Provenance { part, targets: Vec::new() });
            Vec::from_iter([Provenance { part, targets: done.targets.clone() }].into_iter().chain(readers))
        };
        self.done.iter().enumerate().flat_map(of).collect()
    }
}
