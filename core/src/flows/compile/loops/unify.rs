//! Makes one step of what each pass compiled to. They may differ in a number that counts the passes, in what was only
//! noted of their elements, and in checks that not all have. Any other difference means that they are no loop.

use serde_json::{Map, Value};

use super::lists::{List, Origin};
use crate::model::requests::{Commit, Proof};
use crate::model::script::likeness::{Likeness, Marks, Recorded};
use crate::model::script::step::Step;
use crate::model::script::target::Target;
use crate::model::text::template::{Slot, SlotKind, replace_slots};
use crate::model::to_json;
use crate::steps::Catalogue;

/// A step as one pass has it.
#[derive(Clone)]
pub(super) struct Version {
    pub step: Step,
    pub part: Option<(usize, bool)>,
    /// The other targets that find its element.
    pub targets: Vec<Target>,
}

/// A caller who names results `pdf1` and `pdf2` means `pdf`. One who names them otherwise, and gave no list, wants each
/// by its name.
pub(super) fn with_same_outputs(
    mut passes: Vec<Vec<Version>>,
    list: &List,
    catalogue: &Catalogue,
) -> Option<Vec<Vec<Version>>> {
    let stem = |name: &str| {
        Some(name.trim_end_matches(|c: char| c.is_ascii_digit() || "_-".contains(c)))
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
    };
    for place in 0..passes.first()?.len() {
        let names =
            passes.iter().map(|pass| pass.get(place)?.step.output.clone()).collect::<Option<Vec<_>>>();
        let Some(names) = names.filter(|names| names.iter().any(|name| *name != names[0])) else { continue };
        let are_numbered = names.iter().all(|name| stem(name) == stem(&names[0]));
        (are_numbered || !matches!(list.origin, Origin::Entered(_) | Origin::Picked(..))).then_some(())?;
        let common = stem(&names[0]).filter(|_| are_numbered).unwrap_or_else(|| names[0].clone());
        for (pass, old) in passes.iter_mut().zip(&names) {
            pass[place].step.output = Some(common.clone());
            let renamed = |slot: Slot| {
                let is_old = slot.kind == SlotKind::Out && slot.root() == old;
                is_old.then(|| Slot { name: &slot.name.replacen(old, &common, 1), ..slot }.to_string())
            };
            for Version { step, .. } in pass {
                step.each_template(&catalogue.traits(step), &mut |text, _| {
                    *text = replace_slots(text, renamed)
                });
            }
        }
    }
    Some(passes)
}

/// With the name of their loop's `item`, the versions are its passes in order, and may count them.
pub(super) fn steps(versions: Vec<Vec<Version>>, item: Option<&str>) -> Option<Vec<Step>> {
    let length = versions.first().map_or(0, Vec::len);
    versions.iter().all(|steps| steps.len() == length).then_some(())?;
    (0..length).map(|place| step(&Vec::from_iter(versions.iter().map(|steps| &steps[place])), item)).collect()
}

fn step(versions: &[&Version], item: Option<&str>) -> Option<Step> {
    let steps = Vec::from_iter(versions.iter().map(|it| &it.step));
    let mut step = (*steps.last()?).clone();
    same(steps.iter().map(|it| (&it.tool, &it.output, it.on_error, it.optional)))?;
    let key = step.target_key();
    let without_target =
        |it: &&Step| Value::from_iter(it.params.clone().into_iter().filter(|(name, _)| Some(&**name) != key));
    let Value::Object(params) = counted(&Vec::from_iter(steps.iter().map(without_target)), item)? else {
        return None;
    };
    step.params.extend(params);
    if let Some(key) = key {
        step.params[key] = target(versions, key, item)?;
    }
    // A panel that one pass had to open may have stayed open for the next.
    step.when = steps.iter().find_map(|it| it.when.clone());
    steps.iter().all(|it| it.when.is_none() || it.when == step.when).then_some(())?;
    step.label = same(steps.iter().map(|it| it.label.clone())).flatten();
    let is_counted = to_json(&step.params).to_string().contains("${PASS:");
    step.fallbacks.retain(|target| !is_counted && steps.iter().all(|it| it.fallbacks.contains(target)));
    step.pre.retain(|check| steps.iter().all(|it| it.pre.contains(check)));
    step.expect.retain(|check| steps.iter().all(|it| it.expect.contains(check)));
    step.recorded = match steps.iter().map(|it| it.recorded.as_ref()).collect::<Option<Vec<_>>>() {
        Some(all) => Some(recorded(&all, item)?),
        None => same(steps.iter().map(|it| it.recorded.clone()))?,
    };
    Some(step)
}

/// The first of the last pass's targets that each other pass has too. The first row's may have had no need of a number.
fn target(versions: &[&Version], key: &str, item: Option<&str>) -> Option<Value> {
    let all = |it: &Version| {
        Vec::from_iter(it.step.params.get(key).cloned().into_iter().chain(it.targets.iter().map(to_json)))
    };
    let (last, earlier) = versions.split_last()?;
    let shape = |target: &Value| without_places(target).to_string().replace(char::is_numeric, "");
    let has_item = |target: &Value| target.to_string().contains("${ITEM:");
    let is_picked = last.step.params.get(key).is_some_and(has_item);
    all(last).into_iter().filter(|target| has_item(target) || !is_picked).find_map(|wanted| {
        let like = |it: &&Version| {
            let all = all(it);
            all.iter()
                .find(|it| **it == wanted)
                .or_else(|| all.iter().find(|it| shape(it) == shape(&wanted)))
                .cloned()
        };
        let mut family = earlier.iter().map(like).collect::<Option<Vec<_>>>()?;
        family.push(wanted);
        counted(&family, item)
    })
}

fn without_places(target: &Value) -> Value {
    let Value::Object(parts) = target else { return target.clone() };
    parts
        .iter()
        .filter(|(name, _)| *name != "nth")
        .map(|(name, part)| (name.clone(), without_places(part)))
        .collect()
}

fn recorded(all: &[&Recorded], item: Option<&str>) -> Option<Recorded> {
    let mut recorded = (*all.last()?).clone();
    same(all.iter().map(|it| (it.effect, &it.question, it.wall)))?;
    recorded.element = likeness(&Vec::from_iter(all.iter().map(|it| &it.element)), item)?;
    recorded.pinned = all.iter().all(|it| it.pinned && it.element == recorded.element);
    recorded.lands = same(all.iter().map(|it| it.lands.clone())).flatten();
    recorded.expands = all.iter().find_map(|it| it.expands);
    // A pass that the site refused must not teach the loop to accept any answer.
    recorded.clean = all.iter().any(|it| it.clean);
    recorded.errors.retain(|error| all.iter().all(|it| it.errors.contains(error)));
    let rarer = all.iter().flat_map(|it| &it.commits).filter(|it| !recorded.writes.contains(&it.request));
    let mut commits = recorded.commits.clone();
    for commit in rarer {
        commits.extend(commits.iter().all(|it| it.request != commit.request).then(|| commit.clone()));
    }
    for (n, commit) in commits.clone().iter().enumerate() {
        let turn = commits[..n].iter().filter(|it| it.request == commit.request).count();
        let twins = Vec::from_iter(
            all.iter().filter_map(|it| it.commits.iter().filter(|it| it.request == commit.request).nth(turn)),
        );
        commits[n] = Commit {
            optional: twins.len() < all.len() || twins.iter().any(|it| it.optional),
            ..shared(commit, &twins)
        };
    }
    // Passes with no commit in common did different things, or have their records' names in their addresses.
    let is_required = |commit: &Commit| !commit.optional;
    (commits.iter().any(is_required) || !recorded.commits.iter().any(is_required)).then_some(())?;
    recorded.writes.extend(commits.iter().map(|it| it.request.clone()));
    recorded.writes.sort();
    recorded.writes.dedup();
    Some(Recorded { commits, ..recorded })
}

/// The commit, held to the values that it carried in every pass.
fn shared(commit: &Commit, twins: &[&Commit]) -> Commit {
    let in_all = |proof: &Proof| {
        let all = twins
            .iter()
            .map(|it| it.carries.iter().find(|it| it.value == proof.value))
            .collect::<Option<Vec<_>>>()?;
        let mut at = Vec::from_iter(all.iter().flat_map(|it| it.at.clone()));
        at.sort();
        at.dedup();
        Some(Proof { value: proof.value.clone(), at, inside: all.iter().any(|it| it.inside) })
    };
    Commit {
        carries: commit.carries.iter().filter_map(in_all).collect(),
        late: twins.iter().any(|it| it.late),
        ..commit.clone()
    }
}

fn likeness(all: &[&Likeness], item: Option<&str>) -> Option<Likeness> {
    let text = |pick: fn(&Likeness) -> &Option<String>| {
        counted(&Vec::from_iter(all.iter().map(|it| to_json(pick(it)))), item)
            .map(|it| it.as_str().map(str::to_owned))
    };
    let last = all.last()?;
    // "Pay 12.50" is the same button as "Pay 8.00", and a replay allows for that.
    let without_numbers = |it: &&Likeness| {
        it.name.as_ref().map(|name| name.replace(|c: char| c.is_numeric() || ".,".contains(c), ""))
    };
    let name =
        text(|it| &it.name).or_else(|| same(all.iter().map(without_numbers)).map(|_| last.name.clone()))?;
    let mark =
        |pick: fn(&Marks) -> &Option<String>| same(all.iter().map(|it| pick(&it.marks).clone())).flatten();
    let (row, column) = same(all.iter().map(|it| (it.row.clone(), it.column.clone()))).unwrap_or_default();
    Some(Likeness {
        role: same(all.iter().map(|it| it.role.clone()))?,
        name,
        area: text(|it| &it.area).flatten(),
        in_dialog: last.in_dialog,
        row,
        column,
        twins: all.iter().any(|it| it.twins),
        marks: Marks {
            field: mark(|it| &it.field),
            test_id: mark(|it| &it.test_id),
            id: mark(|it| &it.id),
            autocomplete: mark(|it| &it.autocomplete),
            link: mark(|it| &it.link),
        },
    })
}

fn same<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|other| other == *first))
}

/// The value that all have, with a placeholder for each number that goes up by one from pass to pass.
fn counted(values: &[Value], item: Option<&str>) -> Option<Value> {
    if let Some(value) = same(values.iter()) {
        return Some(value.clone());
    }
    let item = item?;
    if let Some(objects) = values.iter().map(Value::as_object).collect::<Option<Vec<_>>>() {
        let mut merged = Map::new();
        same(objects.iter().map(|it| it.keys().filter(|key| *key != "nth").count()))?;
        for key in objects.last()?.keys() {
            let parts = Vec::from_iter(objects.iter().map(|it| it.get(key).cloned().unwrap_or_default()));
            match key.as_str() {
                "nth" if same(parts.iter()).is_none() => {
                    let places = Vec::from_iter(parts.iter().map(|it| it.as_i64().unwrap_or(0)));
                    merged.insert("at".to_owned(), counter(&places, item)?.into())
                }
                // An address that counts up is a record's number, and the next list will have others.
                "url" => merged.insert(key.clone(), counted(&parts, None)?),
                _ => merged.insert(key.clone(), counted(&parts, Some(item))?),
            };
        }
        return Some(merged.into());
    }
    let is_digit = |c: &char| c.is_ascii_digit();
    let pieces = |text: &str| {
        Vec::from_iter(
            Vec::from_iter(text.chars()).chunk_by(|a, b| is_digit(a) == is_digit(b)).map(String::from_iter),
        )
    };
    let texts = values.iter().map(|it| it.as_str().map(pieces)).collect::<Option<Vec<_>>>()?;
    let piece = |n: usize| match same(texts.iter().map(|it| &it[n])) {
        Some(piece) => Some(piece.clone()),
        None => {
            let number =
                |piece: &String| piece.parse().ok().filter(|number: &i64| number.to_string() == *piece);
            counter(&texts.iter().map(|it| number(&it[n])).collect::<Option<Vec<_>>>()?, item)
        }
    };
    (0..same(texts.iter().map(Vec::len))?).map(piece).collect::<Option<String>>().map(Value::from)
}

/// Rows are counted from 0, from 1, or from 2 below a heading. Any other number that happens to go up is data.
fn counter(numbers: &[i64], item: &str) -> Option<String> {
    let offset = same(numbers.iter().zip(1..).map(|(number, pass)| number - pass))
        .filter(|offset| (-1..=1).contains(offset))?;
    let name = if offset == 0 { item.to_owned() } else { format!("{item}{offset:+}") };
    Some(Slot { kind: SlotKind::Pass, name: &name }.to_string())
}
