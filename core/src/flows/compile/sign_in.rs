//! Takes a sign-in out of a recording, to be kept for its site. One in the middle of a task stays in the flow too.

use std::ops::Range;

use serde_json::json;

use super::hindsight::set_role;
use super::lift::Lifts;
use super::{Compiler, Naming, Product, secrets_of};
use crate::model::changes::{Effect, Wall};
use crate::model::memory::recording::{Entry, Facts, Recording};
use crate::model::memory::sign_in::{ACCOUNT, SignIn};
use crate::model::requests::{Role, Transport, with_marks};
use crate::model::script::arguments::Argument;
use crate::model::script::likeness::Recorded;
use crate::model::script::step::{Step, When};
use crate::model::script::traits::{Action, Awaited, Kind};
use crate::model::text::address::{Component, components, looks_like_id, without_query};
use crate::model::text::meaning::says;
use crate::model::text::pattern::origin_of;
use crate::model::text::template::{Slot, SlotKind, Syntax, escape, literal};
use crate::steps::{Catalogue, SIGNING_IN};

/// A sign-in that a recording holds.
#[derive(Clone)]
pub(super) struct Found {
    /// Its entries, from the link that opens the form to the last code.
    pub entries: Range<usize>,
    /// The site that it is for, which is the one that the task was on before it.
    pub origin: String,
    /// Absent if no replay could repeat it, as when a person read out the code.
    pub sign_in: Option<SignIn>,
    /// The field that took the user's name.
    pub user_field: Option<Facts>,
}

/// The sign-ins that worked. The entries of each get the role and the effect of one.
pub(super) fn find(recording: &Recording, entries: &mut [Entry], catalogue: &Catalogue) -> Vec<Found> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(range) = next_range(entries, from) {
        from = range.end;
        note_late_landing(&mut entries[range.end - 1..]);
        let last = &entries[range.end - 1];
        if last.was_refused() || !last.ok || matches!(last.wall, Some(Wall::Login | Wall::OneTimeCode)) {
            continue;
        }
        for entry in &mut entries[range.clone()] {
            let commits =
                Vec::from_iter((0..entry.requests.len()).filter(|n| entry.requests[*n].is_commit()));
            commits.into_iter().for_each(|n| set_role(entry, n, Role::SignIn));
        }
        let own = &entries[range.clone()];
        let asked = entries[..=range.start].iter().rev().find_map(|it| it.step.text_param("url"));
        let Some(origin) = origin_of(asked.unwrap_or(&own[0].url_before)) else { continue };
        let is_user =
            |it: &&Entry| it.action().types() && it.element().is_some_and(|it| !it.password && !it.code);
        let user_field = own.iter().find(is_user).and_then(Entry::element).cloned();
        found.push(Found {
            sign_in: compile(recording, own, asked, &origin, catalogue),
            entries: range,
            origin,
            user_field,
        });
    }
    found
}

/// An answer by socket or by polling may let the user in after the step has ended. Then the next step shows it: it
/// began on another page, or filled a field with no form in the way.
fn note_late_landing(entries: &mut [Entry]) {
    let [last, next, ..] = entries else { return };
    let is_through = next.url_before != last.url_after || next.action().fills();
    if last.wall.is_some() && is_through && next.wall.is_none() && next.element().is_some() {
        (last.url_after, last.wall) = (next.url_before.clone(), None);
    }
}

fn fills(entry: &Entry) -> bool {
    let is_quiet = entry.commits().all(|it| it.transport == Transport::Socket || entry.action().types());
    let is_tab = entry.step.text_param("key") == Some("Tab");
    let ticks = entry.element().is_some_and(|it| it.checked.is_some());
    is_quiet && (entry.action().sets_field() || is_tab || ticks)
}

fn next_range(entries: &[Entry], from: usize) -> Option<Range<usize>> {
    let first_sent = from + entries[from..].iter().position(|entry| entry.effect == Effect::SignIn)?;
    if entries[first_sent].action() == Action::SignIn {
        return Some(first_sent..first_sent + 1);
    }
    // Back over the fields of the form that the entry at `end` sent.
    let form_start = |end: usize| {
        let is_on_form = |it: &&Entry| {
            fills(it) && it.url_before == entries[end].url_before && it.url_after == it.url_before
        };
        end - entries[from..end].iter().rev().take_while(is_on_form).count()
    };
    let mut start = form_start(first_sent);
    let texts = |range: Range<usize>| entries[range].iter().filter(|it| it.action().types()).count();
    if let Some(next) = start.checked_sub(1).filter(|next| *next > from && texts(start..first_sent + 1) == 1)
    {
        // The name may have been asked for on a page of its own.
        let clues = format!("{} {}", entries[next].url_before, entries[next].url_after);
        let is_named = says(&clues, &SIGNING_IN) || entries[next].wall == Some(Wall::Login);
        if entries[next].action().presses() && is_named && texts(form_start(next)..next) == 1 {
            start = form_start(next);
        }
    }
    let opens_form = |it: &Entry| {
        it.action() == Action::Click
            && it.effect == Effect::Read
            && says(it.name(), &["login", "logon", "signin"])
    };
    start -= entries[from..start].iter().rev().take_while(|it| opens_form(it)).count();
    let rest = entries[first_sent..].iter().take_while(|it| it.effect == Effect::SignIn || fills(it));
    let last_sent =
        rest.enumerate().filter(|(_, it)| it.effect == Effect::SignIn).last().map_or(0, |(n, _)| n);
    Some(start..first_sent + last_sent + 1)
}

/// `asked` is the address that the task had opened last.
fn compile(
    recording: &Recording,
    entries: &[Entry],
    asked: Option<&str>,
    origin: &str,
    catalogue: &Catalogue,
) -> Option<SignIn> {
    let is_read_out =
        |it: &Entry| it.element().is_some_and(|it| it.code) && it.typed().and_then(literal).is_some();
    let mut compiler = Compiler::new(recording, entries, Product::SignIn, Lifts::default());
    compiler.add_all(entries, &[]).ok().filter(|()| !entries.iter().any(is_read_out))?;
    let (mut steps, args) = compiler.steps();
    let mut account = None;
    for (name, argument) in args {
        let slot = Slot { kind: SlotKind::Arg, name: &name }.to_string();
        let with = match argument.default {
            Some(choice) => escape(&choice),
            None if account.replace(argument.example).is_none() => {
                Slot { kind: SlotKind::Arg, name: ACCOUNT }.to_string()
            }
            None => return None,
        };
        for step in &mut steps {
            step.each_template(&catalogue.traits(step), &mut |text, _| *text = text.replace(&slot, &with));
        }
    }
    let password = entries
        .iter()
        .filter_map(Entry::element)
        .find(|it| it.password)
        .and_then(|it| it.likeness.marks.field.as_ref());
    for (step, entry) in steps.iter_mut().zip(entries) {
        // A form that every page has is sent to whichever page it is on.
        let is_to_itself = entry.requests.iter().any(|it| {
            it.has_role(Role::SignIn)
                && it.transport == Transport::Document
                && without_query(&it.line.url) == without_query(&entry.url_before)
        });
        if let Some((recorded, field)) =
            step.recorded.as_mut().zip(password).filter(|_| is_to_itself && entry.wall.is_none())
        {
            recorded.writes.push(with_marks("POST /**", [format!("field:{field}")]));
        }
    }
    let form = &entries[0].url_before;
    let url = match entries[0].step.text_param("url") {
        Some(url) => url,
        None if origin_of(form).as_deref() != Some(origin) => asked?,
        // The query of a page that the site sent the tab to says where to go back to.
        None if asked.is_some_and(|asked| without_query(asked) != without_query(form)) => without_query(form),
        None => form,
    };
    let (secrets, side) = (secrets_of(&steps, entries, origin), compiler.side_patterns(origin));
    Some(SignIn {
        account: account.unwrap_or_default(),
        url: url.to_owned(),
        first: false,
        secrets,
        steps,
        side,
    })
    .filter(|it| !it.secrets.is_empty())
}

/// The entries without a sign-in that comes before the task proper, and whether the site will not ask for it.
pub(super) fn take_out(entries: &[Entry], found: &Found) -> Option<(Vec<Entry>, bool)> {
    let Range { start, end } = found.entries;
    let (before, own, after) = (&entries[..start], &entries[start..end], &entries[end..]);
    let sign_in = found.sign_in.as_ref().filter(|_| own[0].action() != Action::SignIn)?;
    let opener = before.iter().rposition(|it| it.action().opens_page())?;
    let (asked, last) = (before[opener].step.text_param("url")?, own.last()?);
    if after.first().is_some_and(|it| it.action().opens_page()) {
        let has_written = before.iter().any(|it| it.effect == Effect::Write || it.step.output.is_some());
        let is_the_same = after[0].step.text_param("url") == Some(asked);
        return (!has_written).then(|| (after.to_vec(), !is_the_same));
    }
    let only_arrives = |it: &Entry| {
        let waits = it.kind != Kind::Act || it.action() == Action::Wait(Awaited::Page);
        it.action().opens_page() || waits || it.element().is_some_and(|it| it.closed_overlay)
    };
    before.iter().all(only_arrives).then_some(())?;
    let landed = components(&last.url_after);
    let has_all = components(asked)
        .iter()
        .all(|it| landed.iter().any(|other| (&it.key, &it.value) == (&other.key, &other.value)));
    let is_same_page =
        without_query(asked).trim_end_matches('/') == without_query(&last.url_after).trim_end_matches('/');
    let is_back = (is_same_page && has_all)
        || last.requests.iter().any(|it| it.line.method == "GET" && it.line.url == asked);
    // Only the site knows where another account, or another session, would land.
    let is_personal = |it: &Component| {
        (looks_like_id(&it.value) && !it.is_paging()) || it.value.eq_ignore_ascii_case(&sign_in.account)
    };
    if !is_back && (landed.iter().any(is_personal) || literal(&last.url_after).is_none()) {
        return None;
    }
    let mut opening = Entry { url_after: last.url_after.clone(), wall: last.wall, ..before[opener].clone() };
    // Its checks, and its errors, were about the form.
    (opening.step.pre, opening.step.expect, opening.alerts, opening.refusal) = Default::default();
    opening.requests =
        own.iter().flat_map(|it| &it.requests).filter(|it| it.has_role(Role::Side)).cloned().collect();
    if !is_back {
        opening.step.params.insert("url".to_owned(), last.url_after.clone().into());
    }
    let dismissals = before[opener + 1..].iter().filter(|it| it.action() == Action::Click).cloned();
    Some(([opening].into_iter().chain(dismissals).chain(after.iter().cloned()).collect(), !is_back))
}

impl Compiler<'_> {
    /// The sign-in that was taken out, as its flow keeps it: with an argument for the account.
    pub(super) fn own_sign_in(&mut self, found: Found, first: bool, naming: &Naming) -> Option<SignIn> {
        let sign_in = SignIn { first, side: Vec::new(), ..found.sign_in? };
        let Some(field) = found.user_field.filter(|_| !sign_in.account.is_empty()) else {
            return Some(sign_in);
        };
        // A name that the caller gave to the same text elsewhere in the task is for that other use.
        let named = naming
            .values
            .iter()
            .find(|(name, value)| **value == sign_in.account && !self.lifts.args.contains_key(*name));
        let account = match named {
            Some((name, value)) => {
                self.lifts.args.insert(name.clone(), Argument::required(value));
                self.lifts.has_named = true;
                Slot { kind: SlotKind::Arg, name }.to_string()
            }
            None => self.lifts.argument(&field, Argument::optional(&sign_in.account)),
        };
        self.lifts.leave_form();
        Some(SignIn { account, ..sign_in })
    }

    /// The last `count` steps that were compiled have signed in, with a form and not with `login`. `next` comes
    /// after them. A session that is signed in already leaves them out.
    pub(super) fn mark_sign_in(&mut self, count: usize, next: Option<&Entry>) {
        let (first, Some(submit)) = (self.done.len().saturating_sub(count), self.done.last()) else { return };
        let landing = &submit.entry.url_after;
        let asked_for =
            first.checked_sub(1).and_then(|opener| self.done[opener].entry.step.text_param("url"));
        // A session that skips the form has to get to where the form led by itself.
        let is_elsewhere = asked_for != Some(landing) && *landing != self.done[first].entry.url_before;
        let must_go = is_elsewhere && next.is_some_and(|next| next.action() != Action::Open);
        let go = (must_go && self.unstable_parts(landing).is_empty()).then(|| Step {
            when: Some(When::SignedIn),
            recorded: Some(Recorded { effect: Some(Effect::Read), ..Recorded::default() }),
            ..Step::new("navigate", json!({"url": self.lifts.apply(landing, Syntax::Url)}))
        });
        self.done[first..].iter_mut().for_each(|done| done.step.when = Some(When::SignedOut));
        self.done.last_mut().into_iter().for_each(|done| done.readers.extend(go.clone()));
    }
}
