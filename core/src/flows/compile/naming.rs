//! The names that a caller gives to a flow and its arguments, and words for a task that was given none.

use crate::error::{Error, Result};
use crate::flows::address::components;
use crate::flows::lift::Lifts;
use crate::flows::made_up::{looks_like_id, mentions};
use crate::model::changes::Effect;
use crate::model::pattern::percent_decode;
use crate::model::recording::{Entry, Recording};
use crate::model::step::{Args, Step};
use crate::model::template::{literal, strings};
use crate::model::text::quote;
use crate::model::to_json;

#[derive(Default)]
pub(crate) struct Naming {
    pub(in crate::flows) flow: Option<String>,
    /// By name: the values to lift.
    values: Args,
}

impl Naming {
    pub fn new(flow: Option<String>, values: Args) -> Result<Self> {
        for (name, value) in &values {
            let problem = if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
            {
                "cannot be an argument's name. Use letters and digits"
            } else if value.trim().is_empty() {
                "has no value. Give the one that the task used"
            } else if values.values().filter(|other| *other == value).count() > 1 {
                "has the same value as another argument, so the two cannot be told apart. Name it once"
            } else {
                continue;
            };
            return Err(Error::bad_input(format!("{} {problem}.", quote(name, 60))));
        }
        Ok(Self { flow, values })
    }

    /// Refuses a value that is in none of the recordings.
    pub fn check_used_in(&self, recordings: &[&Recording]) -> Result<()> {
        let unused = self.values.iter().find(|(_, value)| !recordings.iter().any(|it| uses(it, value)));
        unused.map_or(Ok(()), |(name, _)| {
            let name = quote(name, 60);
            Err(Error::bad_input(format!(
                "no recorded step used the value of {name}. Give it exactly as it was used."
            )))
        })
    }

    pub(super) fn lifts_for(&self, recording: &Recording) -> Lifts {
        let mut lifts = Lifts::default();
        let used = self.values.iter().filter(|(_, value)| uses(recording, value));
        used.for_each(|(name, value)| lifts.name(name, value));
        lifts
    }
}

fn uses(recording: &Recording, value: &str) -> bool {
    let texts = |entry: &Entry| {
        let targets: Vec<_> = entry.elements.iter().map(|element| element.targets.first()).collect();
        strings(&to_json((&entry.step.params, targets)))
    };
    let has_it = |text: String| {
        [percent_decode(&text.replace('+', " ")), text]
            .iter()
            .any(|text| text.contains(value) && mentions(text, value))
    };
    recording.entries.iter().flat_map(texts).any(has_it)
}

/// What the task's last write was called, or else "read", and the words of the address where it happened.
pub(super) fn describe(entries: &[Entry], steps: &[Step]) -> String {
    let write =
        steps.iter().filter_map(|step| step.recorded.as_ref()).rfind(|it| it.effect == Some(Effect::Write));
    let wrote = entries.iter().rfind(|entry| entry.effect == Effect::Write);
    let verb = write.and_then(|it| literal(it.element.name.as_deref()?));
    let verb = verb.unwrap_or_else(|| if wrote.is_some() { "submit" } else { "read" }.to_owned());
    let url = wrote
        .or(entries.last())
        .map_or("", |entry| entry.url_before.split(['?', '#']).next().unwrap_or_default());
    let typed: Vec<&str> = entries.iter().filter_map(|entry| entry.step.text_param("text")).collect();
    let words = components(url)
        .into_iter()
        .map(|it| it.value)
        .filter(|it| !looks_like_id(it) && !typed.contains(&it.as_str()));
    let place: Vec<String> = words.collect();
    let host =
        url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
    format!("{} on {}", verb.to_lowercase(), if place.is_empty() { host } else { place.join(" ") })
}
