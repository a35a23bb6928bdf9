//! Drops from a recording what the task did not need: looking around, failed attempts and wrong turns.

use super::made_up::mentions;
use super::naming::uses;
use crate::model::changes::Effect;
use crate::model::memory::recording::Entry;
use crate::model::script::traits::{Action, Kind, Param};
use crate::model::text::address::looks_like_id;

pub(super) fn prune(entries: &[Entry]) -> Vec<Entry> {
    // A step that failed its checks after a write that the site took has still happened.
    let happened = |entry: &&Entry| {
        entry.ok
            || (entry.requests.iter().any(|it| it.line.is_write() && !it.line.failed())
                && !entry.was_refused())
    };
    let mut kept: Vec<Entry> = Vec::new();
    let last_action =
        entries.iter().rposition(|entry| entry.ok && matches!(entry.kind, Kind::Act)).unwrap_or(0);
    for (i, entry) in entries.iter().enumerate().filter(|(_, entry)| happened(entry)) {
        let entry = entry.clone();
        match entry.kind {
            Kind::Look if entry.step.output.is_none() => {}
            // Reading a whole page on the way is a look too. At the end, it is the answer.
            Kind::Read
                if i < last_action
                    && entry.step.output.is_none()
                    && !names_a_part(&entry)
                    && !is_typed_back(&entry, &entries[i..])
                    && !is_worked_through(&entry, &entries[i + 1..]) => {}
            Kind::Read if kept.last().is_some_and(|last| last.step == entry.step) => {}
            _ if entry.action() == Action::History(-1)
                && kept.last().is_some_and(|last| is_wrong_turn(last, &entry)) =>
            {
                _ = kept.pop()
            }
            _ => {
                drop_superseded(&mut kept, &entry);
                kept.push(entry);
            }
        }
    }
    // A task that changed nothing and read nothing got its answer from its last look.
    if !kept.iter().any(|entry| entry.effect == Effect::Write || entry.kind != Kind::Act) {
        kept.extend(
            entries[last_action..].iter().rfind(|entry| entry.ok && entry.kind == Kind::Look).cloned(),
        );
    }
    kept
}

fn names_a_part(entry: &Entry) -> bool {
    let roles = entry.step.params.keys().map(|name| entry.traits.role(name));
    roles.into_iter().any(|role| role.is_element() || role == Param::Regex)
}

/// Whether a later step typed an id that it read.
fn is_typed_back(read: &Entry, later: &[Entry]) -> bool {
    let mut typed = later.iter().filter(|it| it.ok).filter_map(Entry::typed);
    typed.any(|text| {
        text.len() >= 3 && looks_like_id(text) && read.text.as_ref().is_some_and(|it| mentions(it, text))
    })
}

/// Whether later steps used a column of both the first and the second row that it read.
fn is_worked_through(read: &Entry, later: &[Entry]) -> bool {
    let is_used = |cell: &String| cell.chars().count() > 2 && uses(later, cell);
    let firsts = read.cells.iter().filter_map(|(path, cell)| Some((path.strip_prefix("rows.0.")?, cell)));
    firsts.filter(|(_, cell)| is_used(cell)).any(|(key, first)| {
        read.cells
            .iter()
            .any(|(path, cell)| path.strip_prefix("rows.1.") == Some(key) && cell != first && is_used(cell))
    })
}

fn is_wrong_turn(went: &Entry, came_back: &Entry) -> bool {
    let is_visit =
        went.action() == Action::Open || went.elements.iter().any(|element| element.href.is_some());
    is_visit && went.effect == Effect::Read && went.url_before == came_back.url_after
}

/// A form that was turned down comes back as a new document, so elements are compared by how they are found.
fn is_same_action(a: &Entry, b: &Entry) -> bool {
    let path = |entry: &Entry| entry.url_before.split(['?', '#']).next().map(str::to_owned);
    let element =
        |entry: &Entry| entry.elements.first().map(|it| (it.identity.clone(), it.targets.first().cloned()));
    a.step.tool == b.step.tool
        && path(a) == path(b)
        && element(a) == element(b)
        && a.step.params.get("key") == b.step.params.get("key")
}

/// Removes what `next` corrects: an earlier value of the same field, or a submission that was turned down.
fn drop_superseded(kept: &mut Vec<Entry>, next: &Entry) {
    let is_submit = |entry: &Entry| entry.action().presses();
    let is_refusal = |entry: &Entry| is_submit(entry) && entry.was_refused();
    // The attempt at the form that is going on: its fields, its refusals, and the reading of its errors.
    let in_attempt = |(i, entry): &(usize, &Entry)| {
        let reads_error = entry.kind == Kind::Read
            && entry.step.output.is_none()
            && i.checked_sub(1).is_some_and(|before| is_refusal(&kept[before]));
        (entry.action().sets_field() && entry.effect == Effect::Read) || is_refusal(entry) || reads_error
    };
    let start = kept.iter().enumerate().rev().take_while(in_attempt).last().map_or(kept.len(), |(i, _)| i);
    let attempt = kept.split_off(start);
    let submits_again = is_submit(next)
        && attempt.iter().any(|entry| {
            is_refusal(entry)
                && (is_same_action(entry, next) || next.effect == entry.effect && next.effect != Effect::Read)
        });
    // A field that no longer shows its earlier value has taken it, as one for tags does, and is being added to.
    let held = next.elements.first().and_then(|field| field.held.as_deref()).unwrap_or_default();
    let was_refused = attempt.iter().any(Entry::was_refused);
    let still_shows = |entry: &Entry| match entry.action().chooses() {
        true => entry.traits.value(&entry.step).is_some_and(|value| value.eq_ignore_ascii_case(held)),
        false => entry.action().ticks() || !held.is_empty(),
    };
    let corrects = |entry: &Entry| {
        next.action().sets_field()
            && !next.step.appends()
            && is_same_action(entry, next)
            && (was_refused || still_shows(entry))
    };
    kept.extend(
        attempt
            .into_iter()
            .filter(|entry| if submits_again { entry.action().sets_field() } else { !corrects(entry) }),
    );
}
