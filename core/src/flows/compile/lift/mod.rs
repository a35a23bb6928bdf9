//! Turns the values that a task typed into arguments, and carries each to the later places where it recurs.

#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
#[cfg(test)]
mod properties;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::model::memory::recording::{Entry, Facts};
use crate::model::script::arguments::Argument;
use crate::model::script::likeness::{Likeness, Marks};
use crate::model::script::target::{Query, Target};
use crate::model::text::address::{Component, components, replace_components};
use crate::model::text::meaning::{listed, says};
use crate::model::text::naming::{identifier, unused};
use crate::model::text::template::{Part, Slot, SlotKind, Syntax, Writer, escape, parts, slots};

/// A value, and the slot that stands for it from here on.
struct Lift {
    value: String,
    slot: String,
    /// The names, and the starts of addresses, that held the value before it was typed.
    stood_in: HashSet<String>,
    /// An option's words, such as "Yes", recur by chance everywhere but in a row.
    rows_only: bool,
    /// A small number, such as a quantity, which a path holds only by chance.
    is_amount: bool,
}

#[derive(Default)]
pub(crate) struct Lifts {
    /// The longest first, since one value may hold another.
    lifts: Vec<Lift>,
    pub args: BTreeMap<String, Argument>,
    /// The names and the starts of addresses that the task has met so far.
    met: HashSet<String>,
    /// Parts of addresses that look like words, and yet belong to the record that a step picked or made.
    pub varying: HashSet<String>,
    /// The caller named the values that matter, so any other stays as recorded unless a replay gives it.
    pub has_named: bool,
    /// The arguments that the caller named and that no field has been given yet, each with its own field's label.
    unplaced: Vec<(String, Option<String>)>,
    /// The label and the argument of each field that has been filled since a form was last sent.
    form: Vec<(String, String)>,
}

impl Lifts {
    /// Makes an argument of a value that the caller named, wherever it occurs from the start. `home` is the label of
    /// the field that the name is plainly for.
    pub fn name(&mut self, name: &str, value: &str, home: Option<String>) {
        self.args.insert(name.to_owned(), Argument::required(value));
        self.unplaced.push((name.to_owned(), home));
        self.add(value, &Slot { kind: SlotKind::Arg, name }.to_string(), HashSet::new());
        self.has_named = true;
    }

    /// The value that was named so is no longer lifted.
    pub fn unname(&mut self, name: &str) {
        let slot = Slot { kind: SlotKind::Arg, name }.to_string();
        self.lifts.retain(|lift| lift.slot != slot);
        self.unplaced.retain(|(other, _)| other != name);
        self.form.retain(|(_, other)| other != name);
    }

    /// A small number that goes into a field is a quantity, which a path holds only by chance.
    pub fn take_for_amount(&mut self, slot: &str, field: &Facts) {
        let label = field.label.as_deref().unwrap_or_default();
        let names_a_record = says(label, &["id", "number", "no", "ref", "code", "search"]);
        for lift in self.lifts.iter_mut().filter(|lift| lift.slot == slot) {
            lift.is_amount = lift.value.len() < 4 && lift.value.parse::<u32>().is_ok() && !names_a_record;
        }
    }

    /// The segments of the path of `url` that the task has not met there before.
    pub fn new_segments(&self, url: &str) -> Vec<Component> {
        let path = url.split(['?', '#']).next().unwrap_or_default();
        components(path).into_iter().filter(|component| !self.met.contains(&component.place(path))).collect()
    }

    pub fn apply_to_likeness(&self, likeness: &Likeness, in_row: bool) -> Likeness {
        let lifted = |text: &Option<String>, in_row| {
            text.as_ref().map(|it| self.apply_to_text(it, Syntax::Text, in_row))
        };
        let Likeness { name, area, row, marks, .. } = likeness;
        // A link to one record says nothing of the link to another.
        let link = marks.link.clone().filter(|link| self.apply_to_url(link) == *link);
        let marks = Marks { link, ..marks.clone() };
        Likeness {
            name: lifted(name, in_row),
            area: lifted(area, false),
            row: row.iter().map(|text| self.apply_to_text(text, Syntax::Text, true)).collect(),
            marks,
            ..likeness.clone()
        }
    }

    pub fn meet(&mut self, entry: &Entry) {
        for url in [&entry.url_before, &entry.url_after] {
            self.meet_url(url);
        }
        self.met
            .extend(entry.elements.iter().filter_map(|element| element.identity.name.as_deref()).map(fold));
    }

    pub fn meet_url(&mut self, url: &str) {
        self.met.extend(components(url).into_iter().map(|component| component.place(url)));
    }

    pub fn slot_of(&self, value: &str) -> Option<&str> {
        self.lifts.iter().find(|lift| lift.value == value && !lift.rows_only).map(|lift| lift.slot.as_str())
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.lifts.iter().filter(|lift| !lift.rows_only).map(|lift| lift.value.as_str())
    }

    /// What is filled from now on is in another form.
    pub fn leave_form(&mut self) {
        self.form.clear();
    }

    /// The slot for a value that is not new to the task, in this field. Two fields of one form may have been given one
    /// value by chance, so the second gets an argument of its own, unless it asks for the first again.
    fn known(&mut self, value: &str, field: &Facts) -> Option<String> {
        let (slot, label) = (self.slot_of(value)?.to_owned(), label_of(field));
        let has_value = |name: &String| self.args.get(name).is_some_and(|it| it.example == value);
        let named = |home: Option<&str>| {
            self.unplaced.iter().position(|it| has_value(&it.0) && it.1.as_deref() == home)
        };
        if let Some(place) = named(Some(label)).or(named(None)) {
            let (name, _) = self.unplaced.remove(place);
            return Some(self.fill(label, &name));
        }
        let is_chance = value.chars().count() < 4 || value.parse::<f64>().is_ok();
        let is_again = |other: &str| {
            other == label || says(label, &["confirm", "confirmation", "repeat", "retype", "again", "verify"])
        };
        let twin = self
            .form
            .iter()
            .find(|(other, name)| has_value(name) && !is_again(other))
            .map(|(_, name)| name.clone());
        let is_spoken_for = self.unplaced.iter().any(|(name, _)| has_value(name));
        Some(match twin {
            _ if is_chance && (twin.is_some() || is_spoken_for) => self.argument(field, self.unnamed(value)),
            Some(twin) => self.argument(
                field,
                Argument { required: false, same_as: Some(twin), ..Argument::required(value) },
            ),
            None => slot,
        })
    }

    fn unnamed(&self, value: &str) -> Argument {
        if self.has_named { Argument::optional(value) } else { Argument::required(value) }
    }

    fn fill(&mut self, label: &str, name: &str) -> String {
        self.form.push((label.to_owned(), name.to_owned()));
        Slot { kind: SlotKind::Arg, name }.to_string()
    }

    /// The slot for a value that was typed into `field`.
    pub fn typed(&mut self, value: &str, field: &Facts) -> String {
        if let Some(slot) = self.known(value, field) {
            return slot;
        }
        // The caller named what varies, so the words around that are the task's own.
        let template = self.apply_to_text(&escape(value), Syntax::Text, false);
        if self.has_named
            && slots(&template).any(|it| it.kind == SlotKind::Out || self.args[it.name].required)
        {
            return template;
        }
        let slot = self.argument(field, self.unnamed(value));
        for standing in &field.standing {
            self.met.insert(fold(&standing.name));
            standing.href.iter().for_each(|href| self.meet_url(href));
        }
        self.met.extend(field.identity.name.as_deref().map(fold));
        self.add(value, &slot, self.met.clone());
        self.take_for_amount(&slot, field);
        slot
    }

    /// The slot for an option that was chosen. It stays as recorded unless the caller says otherwise.
    pub fn chosen(&mut self, value: &str, field: &Facts) -> String {
        if let Some(slot) = self.known(value, field) {
            return slot;
        }
        let slot = self.argument(field, Argument::optional(value));
        self.lifts.push(Lift {
            value: value.to_owned(),
            slot: slot.clone(),
            stood_in: HashSet::new(),
            rows_only: true,
            is_amount: false,
        });
        slot
    }

    /// Adds an argument that is named after the field, and gives its slot.
    pub fn argument(&mut self, field: &Facts, argument: Argument) -> String {
        let label = label_of(field);
        // "Quantity for Kettle" names the same field whatever the product is.
        let label =
            self.lifts.iter().fold(label.to_owned(), |label, lift| match fold(&label) == fold(&lift.value) {
                true => label,
                false => replace_words(&label, &lift.value, ""),
            });
        let Likeness { marks, area, .. } = &field.likeness;
        let clues =
            [Some(&label), marks.field.as_ref(), marks.test_id.as_ref(), marks.id.as_ref(), area.as_ref()];
        // Every argument is a value, so that word tells a caller nothing.
        let name = clues
            .into_iter()
            .flatten()
            .map(|it| identifier(it, ""))
            .find(|it| !matches!(&**it, "" | "value"));
        let otherwise = if argument.default.is_some() && field.label.is_none() { "choice" } else { "text" };
        let name = unused(name.as_deref().unwrap_or(otherwise), |name| self.args.contains_key(name));
        self.args.insert(name.clone(), argument);
        self.fill(label_of(field), &name)
    }

    pub fn add(&mut self, value: &str, slot: &str, stood_in: HashSet<String>) {
        self.lifts.push(Lift {
            value: value.to_owned(),
            slot: slot.to_owned(),
            stood_in,
            rows_only: false,
            is_amount: false,
        });
        self.lifts.sort_by_key(|lift| std::cmp::Reverse(lift.value.len()));
    }

    /// Puts slots in a template wherever a lifted value recurs whole.
    pub fn apply(&self, template: &str, syntax: Syntax) -> String {
        match syntax {
            Syntax::Url => self.apply_to_url(template),
            Syntax::Word => template.to_owned(),
            _ => self.apply_to_text(template, syntax, false),
        }
    }

    /// In a row, a name is data, whatever menu bore the same name before.
    pub fn apply_to_target(&self, target: &Target, in_row: bool) -> Target {
        let Some(mut query) = target.query().cloned() else { return target.clone() };
        let in_row = in_row || target.is_in_row();
        let Query { name, label, text, placeholder, test_id, css, within, has, .. } = &mut query;
        for words in [name, label, text, placeholder, test_id].into_iter().flatten() {
            *words = self.apply_to_text(words, Syntax::Text, in_row);
        }
        *css = css.as_ref().map(|css| self.apply(css, Syntax::Css));
        *within = within.as_ref().map(|within| self.apply_to_target(within, false));
        *has = has.as_ref().map(|has| self.apply_to_target(has, true));
        query.into()
    }

    pub fn apply_to_text(&self, template: &str, syntax: Syntax, in_row: bool) -> String {
        let is_new = |lift: &&Lift| in_row || !(lift.rows_only || lift.stood_in.contains(&fold(template)));
        self.lifts.iter().filter(is_new).fold(template.to_owned(), |template, Lift { value, slot, .. }| {
            put_slot(&template, slot, |text, is_whole| match syntax {
                Syntax::Text if is_whole && is_named(text, value) => Vec::from_iter(Some(0..text.len())),
                // A letter or a small number inside a longer name is chance.
                Syntax::Text
                    if value.chars().count() > 2 || slot.starts_with("${OUT:") || is_named(text, value) =>
                {
                    find_words(text, value.trim())
                }
                Syntax::Css | Syntax::Script => find_quoted(text, value),
                _ => Vec::new(),
            })
        })
    }

    fn apply_to_url(&self, url: &str) -> String {
        replace_components(url, |component| {
            let is_recurrence = |lift: &&Lift| {
                let is_chance = component.is_paging() || (lift.is_amount && component.key.is_none());
                lift.value == component.value
                    && !lift.rows_only
                    && !is_chance
                    && !lift.stood_in.contains(&component.place(url))
            };
            self.lifts.iter().find(is_recurrence).map(|lift| lift.slot.clone())
        })
    }
}

pub(super) fn label_of(field: &Facts) -> &str {
    field.label.as_deref().or(field.identity.name.as_deref()).unwrap_or_default()
}

fn fold(text: &str) -> String {
    text.trim_end_matches([':', '*', ' ']).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether a target with this text would match the value exactly.
fn is_named(text: &str, value: &str) -> bool {
    let folded = fold(value);
    if folded.is_empty() { !text.is_empty() && text == value } else { fold(text) == folded }
}

/// Puts `slot` at the places that `find` gives in each stretch of text, which it is told is the whole template or not.
fn put_slot(template: &str, slot: &str, find: impl Fn(&str, bool) -> Vec<Range<usize>>) -> String {
    let (parts, mut written) = (parts(template), Writer::default());
    let stretches = Vec::from_iter(parts.chunk_by(|a, b| matches!((a, b), (Part::Text(_), Part::Text(_)))));
    for stretch in &stretches {
        let mut text = String::new();
        for part in *stretch {
            match part {
                Part::Text(more) => text += more,
                Part::Slot(other) => written.slot(other),
            }
        }
        let mut done = 0;
        for place in find(&text, stretches.len() == 1) {
            written.text(&text[done..place.start]);
            written.slot(slot);
            done = place.end;
        }
        written.text(&text[done..]);
    }
    written.0
}

/// Where `value` is all that a pair of quotes holds.
fn find_quoted(text: &str, value: &str) -> Vec<Range<usize>> {
    let places = text.match_indices(['"', '\'']).filter_map(|(at, quote)| {
        text[at + 1..].strip_prefix(value)?.starts_with(quote).then_some(at + 1..at + 1 + value.len())
    });
    let mut done = 0;
    let is_apart = |place: &Range<usize>| {
        let is_apart = place.start > done;
        done = if is_apart { place.end + 1 } else { done };
        is_apart
    };
    places.filter(is_apart).collect()
}

/// Where `words` stand whole: "bob" is not a word of "bob.smith" or "bob@example.test". In a file's name, any
/// mark parts words.
fn find_words(text: &str, words: &str) -> Vec<Range<usize>> {
    fn joins(mut beside: impl Iterator<Item = char>) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
        beside
            .next()
            .is_some_and(|c| is_letter(c) || (".+_@-".contains(c) && beside.next().is_some_and(is_letter)))
    }
    // Each value is looked for in each text, and building a pattern costs far more than ruling it out.
    let caseless = |text: &str| {
        String::from_iter(text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase))
    };
    if !caseless(text).contains(&caseless(words)) {
        return Vec::new();
    }
    let Ok(pattern) = regex::Regex::new(&format!("(?i){}", regex::escape(words))) else { return Vec::new() };
    let is_whole = |place: &Range<usize>| {
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let is_joined = match is_file_name(after.split(' ').next().unwrap_or_default()) {
            true => before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric),
            false => joins(before.chars().rev()) || joins(after.chars()),
        };
        !place.is_empty() && !is_joined
    };
    pattern.find_iter(text).map(|found| found.range()).filter(is_whole).collect()
}

fn is_file_name(text: &str) -> bool {
    const EXTENSIONS: &str = "pdf csv tsv txt md json xml html zip gz png jpg jpeg gif svg webp doc docx xls xlsx ppt pptx odt ods";
    !text.contains('@')
        && text.rsplit_once('.').is_some_and(|(_, extension)| listed(EXTENSIONS, &extension.to_lowercase()))
}

pub(super) fn replace_words(text: &str, words: &str, with: &str) -> String {
    let mut replaced = text.to_owned();
    find_words(text, words).into_iter().rev().for_each(|place| replaced.replace_range(place, with));
    replaced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_typing(value: &str, on: &str) -> Lifts {
        let mut lifts = Lifts::default();
        lifts.meet_url(on);
        lifts.typed(value, &Facts { label: Some("Name".to_owned()), ..Facts::default() });
        lifts
    }

    #[test]
    fn a_value_is_not_lifted_where_it_stood_before() {
        let lifts = after_typing("admin", "http://admin/admin/login/");
        let lifted = lifts.apply("http://admin/admin/users/admin/?q=admin&by=administrator", Syntax::Url);
        assert_eq!(lifted, "http://admin/admin/users/${ARG:name}/?q=${ARG:name}&by=administrator");
    }

    #[test]
    fn what_stands_beside_a_value_is_kept() {
        let mut lifts = after_typing("250", "");
        assert_eq!(lifts.apply("Pay $250", Syntax::Text), "Pay ${TEXT:$}${ARG:name}");
        for (label, value) in [("First", "Ann"), ("Last", "Lee"), ("Filter", "*")] {
            lifts.typed(value, &Facts { label: Some(label.to_owned()), ..Facts::default() });
        }
        assert_eq!(lifts.apply("Ann Lee", Syntax::Text), "${ARG:first} ${ARG:last}");
    }

    #[test]
    fn a_value_is_lifted_only_whole() {
        let lifts = after_typing("Zoë B", "http://a/");
        assert_eq!(lifts.apply("http://a/#/find?q=Zo%C3%AB+B", Syntax::Url), "http://a/#/find?q=${ARG:name}");
        assert_eq!(
            lifts.apply("Edit “zoë b”, not Zoë Bell", Syntax::Text),
            "Edit “${ARG:name}”, not Zoë Bell"
        );
        assert_eq!(after_typing("bob", "").apply("bob@a.test", Syntax::Text), "bob@a.test");
        assert_eq!(after_typing("a", "").apply("a[title='a']", Syntax::Css), "a[title='${ARG:name}']");
        assert_eq!(after_typing("pass", "").apply("${SECRET:pass}", Syntax::Text), "${SECRET:pass}");
    }
}
