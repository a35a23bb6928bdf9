//! What a replay holds a step's requests to: which may leave, which must, and what each has to carry.

use super::Compiler;
use super::contracts::{glob_of, landing};
use super::lift::label_of;
use crate::model::changes::Effect;
use crate::model::memory::recording::{Entry, Facts, Gesture};
use crate::model::requests::{
    Cause, Commit, Exchange, FRAME, Field, Habits, Proof, Transport, find_value, pattern_of,
    sounds_like_failure, with_marks,
};
use crate::model::script::step::Step;
use crate::model::script::traits::Action;
use crate::model::script::traits::Kind;
use crate::model::text::meaning::Meaning;
use crate::model::text::pattern::origin_of;
use crate::model::text::template::{SlotKind, Syntax, literal, slots};

const MOST_PLACES: usize = 4;
const MOST_MARKS: usize = 2;

/// A value that the caller gave, and that a commit may be expected to carry.
pub(super) struct Given {
    /// As a replay works it out.
    pub template: String,
    /// As it was entered, and as the page may have sent it.
    spellings: Vec<String>,
    /// What its field is called.
    names: Vec<String>,
}

impl Given {
    pub fn new(template: &str, value: &str, field: Option<&Facts>) -> Self {
        let sends = field.iter().flat_map(|it| &it.sends).filter_map(|it| literal(it));
        let names = field.iter().flat_map(|it| {
            [Some(label_of(it).to_owned()), it.likeness.marks.field.clone(), it.likeness.marks.id.clone()]
        });
        let names = names.flatten().chain(slots(template).map(|slot| slot.name.to_owned())).collect();
        Self {
            template: template.to_owned(),
            spellings: [value.to_owned()].into_iter().chain(sends).collect(),
            names,
        }
    }

    fn is_called(&self, field: &Field) -> bool {
        let meaning = |name: &str| Meaning::of(&heck::ToSnakeCase::to_snake_case(name));
        self.names.iter().any(|name| meaning(name).overlaps(&meaning(field.key())))
    }
}

impl Compiler<'_> {
    /// `step` is what the entry at `i` has compiled to.
    pub(super) fn hold_to_effect(&mut self, step: &mut Step, entries: &[Entry], i: usize) {
        let (entry, action) = (&entries[i], entries[i].action());
        // `login` may or may not have to send its form, and nobody knows what code or a person will send.
        if !entry.traits.is_held() {
            return;
        }
        let commits = self.commits_of(entries, i);
        let mut writes: Vec<String> = commits.iter().map(|commit| commit.request.clone()).collect();
        writes.sort();
        writes.dedup();
        let is_complaint = |text: &str, is_error| is_error || sounds_like_failure(text);
        let errors = entry.alerts.iter().filter(|it| !commits.is_empty() && is_complaint(&it.text, it.error));
        let is_error_page =
            |it: &Exchange| it.transport == Transport::Document && it.line.status >= Some(400);
        let has_moved_since = entries.get(i + 1).is_some_and(|next| next.url_before != entry.url_after);
        let repeats = !commits.is_empty() && (action.types() || action.uploads() || action == Action::Scroll);

        let recorded = step.recorded.get_or_insert_default();
        recorded.errors = errors.map(|it| self.lifts.apply(&it.text, Syntax::Text)).collect();
        recorded.lands =
            landing(entry, &self.lifts).filter(|_| entry.effect == Effect::Write && !has_moved_since);
        recorded.clean =
            !entry.requests.iter().any(|it| is_error_page(it) || (it.is_commit() && it.refusal().is_some()));
        (recorded.effect, recorded.writes, recorded.commits) = (Some(entry.effect), writes, commits);
        (recorded.repeats, recorded.wall) = (repeats, entry.wall);
    }

    fn commits_of(&self, entries: &[Entry], i: usize) -> Vec<Commit> {
        let entry = &entries[i];
        let mut commits: Vec<Commit> = Vec::new();
        // A try that met an expired token was made again.
        let is_own = |it: &&Exchange| {
            it.line.role.is_some() && it.line.is_write() && !it.renews_token && it.line.status != Some(401)
        };
        for exchange in entry.requests.iter().filter(is_own) {
            let Some(request) = self.commit_pattern(exchange) else { continue };
            let carries = if exchange.is_commit() { self.proofs(exchange) } else { Vec::new() };
            let is_known =
                |proof: &Proof| commits.iter().flat_map(|it| &it.carries).any(|it| it.value == proof.value);
            let is_sure =
                matches!(exchange.cause, Cause::Input | Cause::Earlier) || !carries.iter().all(is_known);
            let optional = match exchange.transport {
                Transport::Socket => !is_sure || entry.gesture == Gesture::Browse || !exchange.is_commit(),
                _ => (!is_sure && !commits.is_empty()) || may_exist_already(entries, i),
            };
            let commit =
                Commit { request, carries, status: exchange.line.status, optional, late: exchange.is_late };
            // Each key may send one, and the last has the whole value.
            let is_series = entry.action().types() || exchange.transport == Transport::Socket;
            let is_repeat = |it: &&mut Commit| {
                it.request == commit.request
                    && (is_series || (entry.action().uploads() && it.carries == commit.carries))
            };
            match commits.iter_mut().find(is_repeat) {
                Some(earlier) if commit.carries.len() < earlier.carries.len() => {
                    earlier.optional &= commit.optional
                }
                Some(earlier) => {
                    *earlier = Commit { optional: earlier.optional && commit.optional, ..commit }
                }
                None => commits.push(commit),
            }
        }
        commits
    }

    fn pattern(&self, exchange: &Exchange, holds_ids: bool) -> Option<String> {
        // A word that was typed or chosen is the caller's to change.
        let varies = |word: &str| self.lifts.slot_of(word).is_some() || self.lifts.varying.contains(word);
        Some(pattern_of(exchange, &glob_of(&exchange.line.url, &self.lifts, holds_ids)?, varies))
    }

    /// Where side requests go to the same address, the pattern has what sets the commit apart from them.
    fn commit_pattern(&self, exchange: &Exchange) -> Option<String> {
        if exchange.transport == Transport::Socket {
            // A socket's address may hold a session's key of any shape.
            return Some(format!("{FRAME} /**"));
        }
        let mut sides = Habits::default();
        self.sides.iter().for_each(|side| sides.add(side));
        let is_given = |text: &str| {
            self.given.iter().flat_map(|it| &it.spellings).any(|value| text.contains(value.as_str()))
        };
        let mut marks = sides.differences(exchange, is_given).unwrap_or_default();
        marks.retain(|mark| {
            !mark.contains('$') && !self.lifts.values().any(|value| value.len() > 2 && mark.contains(value))
        });
        marks.sort_by_key(|mark| !mark.contains('='));
        marks.truncate(MOST_MARKS);
        Some(with_marks(&self.pattern(exchange, true)?, marks))
    }

    /// The patterns of the task's side requests. Beacons are left out, since nothing waits for them.
    pub(super) fn side_patterns(&self, origin: &str) -> Vec<String> {
        let pattern = |exchange: &&Exchange| {
            let (pattern, own) = (self.pattern(exchange, false)?, origin_of(&exchange.line.url)?);
            Some(if own == origin { pattern } else { pattern.replacen(" /", &format!(" {own}/"), 1) })
        };
        let sent =
            self.sides.iter().filter(|it| matches!(it.transport, Transport::Script | Transport::Document));
        let mut patterns: Vec<String> = sent.filter_map(pattern).collect();
        patterns.sort();
        patterns.dedup();
        patterns
    }

    fn proofs(&self, exchange: &Exchange) -> Vec<Proof> {
        let plain = |it: &Field| Some(Field { at: it.at.clone(), value: literal(&it.value)? });
        let fields: Vec<Field> = exchange.fields.iter().filter_map(plain).collect();
        let url = self.lifts.apply(&exchange.line.url, Syntax::Url);
        let mut proofs: Vec<Proof> = Vec::new();
        for given in
            self.given.iter().filter(|it| slots(&it.template).all(|slot| slot.kind != SlotKind::Secret))
        {
            let places = |value: &String| {
                let (mut found, inside) = find_value(&fields, value)?;
                // A path may have had the value before anyone entered it.
                found.retain(|it| it.at != "path" || url.contains(&given.template));
                // A short value is anywhere by chance, so it counts only under its field's own name.
                if value.chars().count() < 3 || found.iter().any(|it| given.is_called(it)) {
                    found.retain(|it| given.is_called(it) || it.at == "body");
                }
                (!found.is_empty()).then_some((found, inside))
            };
            let Some((found, inside)) =
                given.spellings.iter().filter_map(places).min_by_key(|(_, inside)| *inside)
            else {
                continue;
            };
            let mut at: Vec<String> = found.iter().map(|field| self.lasting_place(&field.at)).collect();
            at.sort();
            at.dedup();
            at.truncate(MOST_PLACES);
            if proofs.iter().all(|it| it.value != given.template) {
                proofs.push(Proof { value: given.template.clone(), at, inside });
            }
        }
        proofs
    }

    /// A value may be the key under which another is sent.
    fn lasting_place(&self, place: &str) -> String {
        let is_given = |key: &str| self.lifts.slot_of(key).is_some() || key.contains('$');
        let keys = place.split_inclusive(['/', '[', ']', ':']).enumerate().map(|(n, part)| {
            let key = part.trim_end_matches(['/', '[', ']', ':']);
            if n > 1 && is_given(key) { part.replacen(key, "*", 1) } else { part.to_owned() }
        });
        keys.collect()
    }
}

/// A field that suggests entries makes one only if the site has none of that name, and the form is sent either way.
fn may_exist_already(entries: &[Entry], i: usize) -> bool {
    let is_combobox = |entry: &Entry| {
        entry.element().is_some_and(|it| it.identity.role == "combobox" && it.label.is_some())
    };
    let (entry, typed) = (&entries[i], i.checked_sub(1).map(|before| &entries[before]));
    let takes_entry =
        entry.action() == Action::Key || entry.element().is_some_and(|it| it.identity.role == "option");
    let is_suggested = takes_entry && typed.is_some_and(|it| it.action().types() && is_combobox(it));
    let on_page =
        entries[i + 1..].iter().take_while(|it| it.gesture != Gesture::None || it.kind != Kind::Act);
    (is_suggested || (entry.action().chooses() && is_combobox(entry)))
        && entry.url_after == entry.url_before
        && on_page.into_iter().any(|it| it.gesture == Gesture::Press && it.commits().next().is_some())
}
