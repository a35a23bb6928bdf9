//! Corrects the roles that a task's requests were given as they left, now that the whole task is known.

use super::states::dismissal;
use crate::model::changes::Effect;
use crate::model::memory::recording::{Entry, Gesture};
use crate::model::requests::{Cause, Exchange, Habits, Refusal, Role, Transport, find_value};
use crate::model::script::traits::Kind;
use crate::model::text::template::{literal, strings};

/// Brings up to date an entry from before there were roles.
pub(super) fn upgraded(entry: &Entry) -> Entry {
    let mut entry = entry.clone();
    if entry.gesture == Gesture::None && entry.requests.iter().all(|it| it.line.role.is_none() && !it.is_hop)
    {
        let role = if entry.effect == Effect::SignIn { Role::SignIn } else { Role::Commit };
        entry.requests = entry.requests.into_iter().map(|it| it.with_former_role(role)).collect();
        let message = entry.alerts.iter().find(|it| it.error).map(|it| Refusal::Message(it.text.clone()));
        entry.refusal =
            entry.refusal.take().or(message).or_else(|| entry.commits().find_map(Exchange::refusal));
    }
    entry
}

/// `all` is the whole recording, of which `entries` were kept.
pub(super) fn review(entries: &mut [Entry], all: &[Entry]) {
    let mut habits = Habits::default();
    all.iter()
        .flat_map(|it| &it.requests)
        .filter(|it| it.has_role(Role::Side))
        .for_each(|it| habits.learn(it));
    let values: Vec<String> = entries.iter().flat_map(entered).filter(|value| value.len() > 2).collect();
    for i in 0..entries.len() {
        let is_dismissal = dismissal(entries, i).is_some_and(|it| it.is_plain);
        for n in
            (0..entries[i].requests.len()).filter(|n| entries[i].requests[*n].is_commit()).collect::<Vec<_>>()
        {
            let review = Review { entries, i, request: &entries[i].requests[n], values: &values };
            if review.may_be_side() && (is_dismissal || review.is_habit(&habits) || review.is_draft()) {
                set_role(&mut entries[i], n, Role::Side);
            }
        }
    }
    find_the_change(entries);
}

fn entered(entry: &Entry) -> Vec<String> {
    let given = entry.entered().into_iter().flat_map(strings);
    let sent = entry.elements.iter().flat_map(|it| it.sends.clone());
    given.chain(sent).filter_map(|template| literal(&template)).collect()
}

pub(super) fn set_role(entry: &mut Entry, n: usize, role: Role) {
    entry.requests[n].line.role = Some(role);
    let has = |role| entry.requests.iter().any(|it| it.has_role(role) && !it.renews_token);
    // Code may have written in ways that its requests do not show.
    if entry.kind == Kind::Act && !entry.action().runs_code() {
        entry.effect = match () {
            () if has(Role::Commit) => Effect::Write,
            () if has(Role::SignIn) => Effect::SignIn,
            () => Effect::Read,
        };
    }
}

/// One commit of the entry at `i`.
struct Review<'a> {
    entries: &'a [Entry],
    i: usize,
    request: &'a Exchange,
    values: &'a [String],
}

impl Review<'_> {
    fn may_be_side(&self) -> bool {
        let Exchange { transport, line, is_partial, .. } = self.request;
        matches!(transport, Transport::Script | Transport::Beacon)
            && !matches!(line.method.as_str(), "GET" | "DELETE")
            && !(*is_partial && self.entries[self.i].action().uploads())
            && self.entries[self.i].kind == Kind::Act
    }

    fn carried(&self) -> impl Iterator<Item = &String> {
        self.values.iter().filter(|value| find_value(&self.request.fields, value).is_some())
    }

    /// Whether commits of other kinds, from the entry at `from` on, carry every value that it does.
    fn is_covered(&self, from: usize) -> bool {
        let kind = self.request.kind();
        let others = || self.entries[from..].iter().flat_map(Entry::commits).filter(|it| it.kind() != kind);
        self.carried().all(|value| others().any(|it| find_value(&it.fields, value).is_some()))
    }

    /// The page was seen to send the like with no input, though only later.
    fn is_habit(&self, habits: &Habits) -> bool {
        let is_entered = |value: &str| self.values.iter().any(|it| value.contains(it.as_str()));
        match habits.differences(self.request, is_entered) {
            None => false,
            Some(_) if self.request.line.method == "PUT" => self.is_covered(0),
            Some(differences) => {
                differences.is_empty() || (self.request.cause < Cause::Earlier && self.is_covered(0))
            }
        }
    }

    /// Filling a field sent its value ahead of the commit that sends it for good: a check, a redraw or an autosave.
    fn is_draft(&self) -> bool {
        let is_by_filling =
            self.entries[self.i].gesture == Gesture::Fill || self.request.cause == Cause::Idle;
        is_by_filling && self.carried().next().is_some() && self.is_covered(self.i + 1)
    }
}

/// A task that read nothing was for a change. If none of its requests looked like one, it is whatever its last press
/// sent that the page had not sent before.
fn find_the_change(entries: &mut [Entry]) {
    if entries.iter().any(|entry| entry.effect == Effect::Write || entry.kind != Kind::Act) {
        return;
    }
    let Some((last, earlier)) = entries
        .split_last_mut()
        .filter(|(last, _)| last.gesture != Gesture::None && last.effect == Effect::Read)
    else {
        return;
    };
    let known: Vec<String> = earlier.iter().flat_map(|it| &it.requests).map(Exchange::kind).collect();
    let is_new =
        |it: &Exchange| it.has_role(Role::Side) && it.cause != Cause::Load && !known.contains(&it.kind());
    let is_asked_for = |it: &Exchange| it.has_role(Role::Side) && it.cause == Cause::Input;
    if let Some(n) =
        last.requests.iter().position(is_new).or_else(|| last.requests.iter().position(is_asked_for))
    {
        set_role(last, n, Role::Commit);
    }
}
