//! Checks for a step, taken from what really happened when it was recorded.

use super::lift::Lifts;
use super::made_up::{is_made_up, is_page_word};
use crate::model::changes::Effect;
use crate::model::memory::recording::Entry;
use crate::model::requests::RequestLine;
use crate::model::requests::{Exchange, Landing, Role};
use crate::model::script::assertion::{Assertion, Check, CountCheck, NetworkCheck, UrlCheck};
use crate::model::script::step::Step;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind};
use crate::model::text::address::{Component, components, replace_components, without_query};
use crate::model::text::meaning::listed;
use crate::model::text::naming::slug;
use crate::model::text::pattern::{after_host, origin_of};
use crate::model::text::template;
use crate::model::values::OneOrMany;

/// A read that came only after its step had ended must be waited for, or the next step would not see its answer.
pub(super) fn late_read(entry: &Entry, lifts: &Lifts) -> Option<Assertion> {
    let is_read = |it: &&Exchange| it.is_late && it.line.role.is_none() && it.line.status < Some(400);
    let is_awaited = entry.ended_early && entry.kind == Kind::Act && entry.effect == Effect::Read;
    request_check(&entry.requests.iter().rfind(is_read).filter(|_| is_awaited)?.line, lifts)
}

/// The page that the step's commit led to, as a [`Landing`].
pub(super) fn landing(entry: &Entry, lifts: &Lifts) -> Option<String> {
    const OUTCOME_KEYS: &str = "status result outcome state redirect_status";
    let path = format!("/{}", after_host(without_query(&entry.url_after))?);
    let varies = |it: &Component| lifts.slot_of(&it.value).is_some() || lifts.varying.contains(&it.value);
    let path = replace_components(&path, |it| match () {
        () if it.value.bytes().all(|byte| byte.is_ascii_digit())
            && !lifts.args.values().any(|arg| arg.example == it.value) =>
        {
            Some(Landing::NUMBER.to_owned())
        }
        () if is_made_up(it, lifts.values()) || varies(it) || it.value.contains("${") => {
            Some(Landing::ANY.to_owned())
        }
        () => None,
    });
    let says_outcome = |it: &Component| {
        it.key.as_ref().is_some_and(|key| listed(OUTCOME_KEYS, key))
            && it.value.chars().all(char::is_alphabetic)
            && !varies(it)
    };
    let query = components(entry.url_after.split('#').next()?).into_iter().filter(says_outcome);
    let query: Vec<String> = query.map(|it| format!("{}={}", it.key.unwrap_or_default(), it.value)).collect();
    Some(if query.is_empty() { path } else { format!("{path}?{}", query.join("&")) })
}

/// Notes the part of the new address that depends on the record which the step picked or made.
pub(super) fn note_varying(step: &Step, entry: &Entry, lifts: &mut Lifts) {
    let element = entry.elements.first();
    let is_in_row = element.is_some_and(|element| !element.likeness.row.is_empty());
    let is_search = entry.action() == Action::Key && entry.effect == Effect::Read;
    if step.is_picked() || entry.action().chooses() {
        lifts.varying.extend(
            element.iter().flat_map(|element| &element.keys).flat_map(|key| [key.clone(), slug(key)]),
        );
    }
    if !(step.is_picked() || is_in_row || is_search || entry.effect == Effect::Write) {
        return;
    }
    let mut segments: Vec<Component> = lifts.new_segments(&entry.url_after);
    // The address that a form was sent to is the form's own.
    segments.retain(|it| {
        !entry.requests.iter().any(|Exchange { line: sent, .. }| {
            sent.is_write() && sent.url.get(it.range.clone()) == Some(&it.value)
        })
    });
    let key =
        segments.iter().rposition(|it| is_made_up(it, lifts.values()) || lifts.slot_of(&it.value).is_some());
    // An "Edit" link leads to `edit` in every row, and what follows an id is a verb unless it is a slug.
    let name = element
        .and_then(|it| it.identity.name.as_deref())
        .filter(|_| step.target().is_some_and(|it| it.row_key().is_some()));
    let is_data = |(n, segment): &(usize, String)| {
        name.is_none_or(|name| slug(name) != *segment)
            && (key.is_none_or(|key| *n <= key) || segment.contains('-'))
    };
    let data =
        segments.into_iter().map(|segment| segment.value).enumerate().filter(is_data).map(|(_, it)| it);
    // What is picked may be in any category. What is made has its place.
    let most = if step.is_picked() { usize::MAX } else { 1 };
    lifts.varying.extend(data.rev().take(most).filter(|it| step.is_picked() || !is_page_word(it)));
}

/// A step that led to another page must lead there again. Where an address that was asked for leads depends on
/// whether the session is signed in.
pub(super) fn destination(step: &Step, entry: &Entry, lifts: &Lifts) -> Option<Assertion> {
    let is_asked_for = step.params.contains_key("url")
        || matches!(entry.action(), Action::Wait(_) | Action::Open | Action::Tabs);
    url_check(entry, lifts).filter(|_| entry.kind == Kind::Act && !is_asked_for)
}

fn url_check(entry: &Entry, lifts: &Lifts) -> Option<Assertion> {
    let path = path_of(&entry.url_after, lifts)
        .filter(|path| path_of(&entry.url_before, lifts).as_ref() != Some(path))?;
    let check = match path.split_once('*') {
        Some(("/", _)) => return None,
        Some((start, _)) => UrlCheck { path: Some(start.to_owned()), ..UrlCheck::default() },
        None => UrlCheck { path_equals: Some(path), ..UrlCheck::default() },
    };
    Some(Check::Url(check).into())
}

/// For a draft, which a person will review: the status, the address, and that there were rows.
pub(super) fn add_candidates(step: &mut Step, entry: &Entry, lifts: &Lifts) {
    let mut expect: Vec<Assertion> = Vec::new();
    if entry.kind == Kind::Act && !step.expect.iter().any(|it| it.check.layer() == "network") {
        // A page from history may come from the cache, with no request.
        let is_answered =
            |it: &&Exchange| it.line.status.is_some_and(|status| status < 400) && !it.has_role(Role::Side);
        let answered = || entry.requests.iter().filter(is_answered).map(|it| &it.line);
        let first =
            answered().next().filter(|_| !matches!(entry.action(), Action::History(pages) if pages != 0));
        let write = answered().find(|it| it.is_write()).filter(|_| entry.action() != Action::SignIn);
        let late = || late_read(entry, lifts).or_else(|| request_check(first?, lifts));
        expect.extend(write.map_or_else(late, |write| request_check(write, lifts)));
    }
    expect.extend(url_check(entry, lifts));
    let container = step.params.get("container").filter(|_| entry.rows.is_some_and(|rows| rows > 0));
    let target = container
        .and_then(|it| serde_json::from_value(it.clone()).ok().or_else(|| it.as_str().map(Target::css)));
    // The count itself changes with the data, so only that there are some is checked.
    let pre = target
        .map(|target| Check::Count(CountCheck { target, min: Some(1), max: None, equals: None }).into());
    let candidate = |assertion| Assertion { candidate: true, ..assertion };
    step.pre.extend(pre.map(candidate));
    step.expect.extend(expect.into_iter().map(candidate));
}

fn request_check(request: &RequestLine, lifts: &Lifts) -> Option<Assertion> {
    let check = NetworkCheck {
        method: Some(request.method.clone()),
        url: Some(path_of(&request.url, lifts)?),
        // Whether a read is redirected, or answered from the cache, depends on what the browser has seen.
        status: request.status.filter(|status| request.is_write() || *status == 200).map(OneOrMany::One),
        ..NetworkCheck::default()
    };
    Some(Check::Network(check).into())
}

/// The path as a glob, with `*` for each part that may differ on another run.
fn path_of(url: &str, lifts: &Lifts) -> Option<String> {
    glob_of(url, lifts, false)
}

/// With `holds_ids`, a number that an argument gave has to be that argument again. A site may respell any other.
pub(super) fn glob_of(url: &str, lifts: &Lifts, holds_ids: bool) -> Option<String> {
    origin_of(url)?;
    let lifted = lifts.apply(url.split(['?', '#']).next()?, template::Syntax::Url);
    let path = format!("/{}", after_host(&lifted)?);
    let is_id =
        |slot: &str| lifts.values().any(|it| it.parse::<u64>().is_ok() && lifts.slot_of(it) == Some(slot));
    Some(replace_components(&path, |it| {
        let varies =
            is_made_up(it, lifts.values()) || lifts.varying.contains(&it.value) || it.value.contains("${");
        (varies && !(holds_ids && is_id(&it.value))).then(|| "*".to_owned())
    }))
}
