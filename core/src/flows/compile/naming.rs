//! The names that a caller gives to a flow and its arguments, and words for a task that was given none.

use heck::ToSnakeCase;
use serde_json::Value;

use super::lift::{Lifts, label_of};
use super::made_up::mentions;
use crate::error::{Error, Result};
use crate::model::changes::Effect;
use crate::model::memory::recording::{Entry, Facts, Recording};
use crate::model::script::arguments::Args;
use crate::model::script::step::{Step, walk};
use crate::model::text::address::{components, looks_like_id};
use crate::model::text::meaning::Meaning;
use crate::model::text::naming::is_argument_name;
use crate::model::text::pattern::percent_decode;
use crate::model::text::template::{literal, strings};
use crate::model::text::{plain, quote};
use crate::model::to_json;

#[derive(Default)]
pub(crate) struct Naming {
    pub(in crate::flows) flow: Option<String>,
    /// By name: the values to lift.
    pub(super) values: Args,
}

impl Naming {
    pub fn new(flow: Option<String>, values: Args) -> Result<Self> {
        for (name, value) in &values {
            let problem = if !is_argument_name(name) {
                "cannot be an argument's name. Use letters and digits"
            } else if value.trim().is_empty() {
                "has no value. Give the one that the task used"
            } else {
                continue;
            };
            return Err(Error::bad_input(format!("{} {problem}.", quote(name, 60))));
        }
        Ok(Self { flow, values })
    }

    /// Refuses a value that is in none of the recordings.
    pub fn check_used_in(&self, recordings: &[&Recording]) -> Result<()> {
        let unused =
            self.values.iter().find(|(_, value)| !recordings.iter().any(|it| uses_all(&it.entries, value)));
        unused.map_or(Ok(()), |(name, _)| {
            let name = quote(name, 60);
            Err(Error::bad_input(format!(
                "no recorded step used the value of {name}. Give it exactly as it was used."
            )))
        })
    }

    /// The values that are lists, whose items the task used one by one.
    pub(super) fn lists<'a>(
        &'a self,
        entries: &'a [Entry],
    ) -> impl Iterator<Item = (&'a String, Vec<Value>)> {
        let lists = self
            .values
            .iter()
            .filter_map(|(name, value)| Some((name, value, serde_json::from_str(value).ok()?)));
        lists
            .filter(|(_, value, _)| !uses(entries, value) && uses_all(entries, value))
            .map(|(name, _, items)| (name, items))
    }

    pub(super) fn lifts_for(&self, entries: &[Entry]) -> Lifts {
        let mut lifts = Lifts::default();
        for (name, value) in self.values.iter().filter(|(_, value)| uses(entries, value)) {
            lifts.name(name, value, home_of(name, value, entries));
        }
        lifts
    }
}

/// The label of the field that was given this value and goes by this name, if one does.
pub(super) fn home_of(name: &str, value: &str, entries: &[Entry]) -> Option<String> {
    let meant = Meaning::of(&name.to_snake_case());
    let goes_by = |field: &&Facts| {
        let names = [Some(label_of(field)), field.likeness.marks.field.as_deref()];
        names.into_iter().flatten().any(|it| Meaning::of(it).overlaps(&meant))
    };
    let fields = || entries.iter().filter(|entry| enters(entry, value)).filter_map(Entry::element);
    let exact = fields().find(|field| Meaning::of(label_of(field)) == meant);
    exact.or_else(|| fields().find(goes_by)).map(|field| label_of(field).to_owned())
}

/// Whether the entry typed, chose or uploaded just this.
pub(super) fn enters(entry: &Entry, value: &str) -> bool {
    let given = entry.entered().into_iter();
    given
        .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice))
        .any(|it| plain(it) == value)
}

/// Whether the task used the value, or if it is a list, some part of each of its items.
fn uses_all(entries: &[Entry], value: &str) -> bool {
    let is_used = |item: &Value| match item {
        Value::Object(fields) => fields.values().any(|field| uses(entries, &plain(field))),
        item => uses(entries, &plain(item)),
    };
    uses(entries, value)
        || serde_json::from_str(value)
            .is_ok_and(|items: Vec<Value>| !items.is_empty() && items.iter().all(is_used))
}

pub(super) fn uses(entries: &[Entry], value: &str) -> bool {
    let texts = |entry: &Entry| {
        let targets: Vec<_> = entry.elements.iter().map(|element| element.targets.first()).collect();
        let numbers = entry.step.params.values().filter(|it| it.is_number()).map(plain);
        strings(&to_json((&entry.step.params, targets))).into_iter().chain(numbers).collect::<Vec<_>>()
    };
    let has_it = |text: String| {
        [percent_decode(&text.replace('+', " ")), text]
            .iter()
            .any(|text| text.contains(value) && mentions(text, value))
    };
    entries.iter().flat_map(texts).any(has_it)
}

/// What the task's last write was called, or else "read", and the words of the address where it happened.
pub(super) fn describe(entries: &[Entry], steps: &[Step]) -> String {
    let write = walk(steps)
        .filter_map(|step| step.recorded.as_ref())
        .filter(|it| it.effect == Some(Effect::Write))
        .last();
    let wrote = entries.iter().rfind(|entry| entry.effect == Effect::Write);
    let verb = write.and_then(|it| literal(it.element.name.as_deref()?));
    let verb = verb.unwrap_or_else(|| if wrote.is_some() { "submit" } else { "read" }.to_owned());
    let url = wrote
        .or(entries.last())
        .map_or("", |entry| entry.url_before.split(['?', '#']).next().unwrap_or_default());
    let typed: Vec<&str> = entries.iter().filter_map(Entry::typed).collect();
    let words = components(url)
        .into_iter()
        .map(|it| it.value)
        .filter(|it| !looks_like_id(it) && !typed.contains(&it.as_str()));
    let place: Vec<String> = words.collect();
    let host =
        url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
    format!("{} on {}", verb.to_lowercase(), if place.is_empty() { host } else { place.join(" ") })
}
