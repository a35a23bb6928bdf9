//! Checks for a step, taken from what really happened when it was recorded.

use super::address::{Component, replace_components};
use super::lift::Lifts;
use super::made_up::is_made_up;
use crate::model::assertion::{Assertion, Check, CountCheck, NetworkCheck, UrlCheck};
use crate::model::changes::{Effect, RequestLine};
use crate::model::naming::slug;
use crate::model::pattern::{after_host, origin_of};
use crate::model::recording::{Entry, Kind};
use crate::model::step::{OneOrMany, Step};
use crate::model::target::Target;
use crate::model::template::Landing;

/// A step that wrote must make the same request again and get the same answer. One whose request came
/// only after it had ended must wait for that request.
pub(super) fn required(entry: &Entry, lifts: &Lifts) -> Option<Assertion> {
    let answered = || entry.requests.iter().filter(|request| !request.failed());
    let writes = || answered().filter(|request| request.is_write());
    let write = writes()
        .find(|request| origin_of(&request.url) == origin_of(&entry.url_before))
        .or_else(|| writes().next());
    // What `fetch` and `run_js` send is the caller's own doing, and their result is the caller's to judge.
    request_check(
        write
            .or(answered().next_back().filter(|_| entry.ended_early))
            .filter(|_| entry.kind == Kind::Act && entry.step.tool != "login")?,
        lifts,
    )
}

/// A write that came after the step had ended must be waited for too, or the next step would stop it.
pub(super) fn trailing_write(entry: &Entry, lifts: &Lifts) -> Option<Assertion> {
    let last = entry.requests.iter().rfind(|request| request.is_write() && !request.failed());
    let last = last.filter(|_| entry.ended_early && entry.kind == Kind::Act)?;
    request_check(last, lifts).filter(|check| Some(check) != required(entry, lifts).as_ref())
}

/// What a replay holds the step to, besides its checks.
pub(super) fn hold_to_effect(step: &mut Step, entry: &Entry, lifts: &Lifts) {
    // A wait sends nothing of its own, and `login` may or may not have to send its form.
    if entry.kind != Kind::Act || step.tool.starts_with("wait_") || step.tool == "login" {
        return;
    }
    let pattern = |request: &RequestLine| {
        // One that was typed or chosen is the caller's to change.
        let operation = request
            .operation
            .as_ref()
            .filter(|it| lifts.slot_of(it).is_none() && !lifts.varying.contains(*it));
        let operation = operation.map(|operation| format!("#{operation}")).unwrap_or_default();
        Some(format!("{} {}{operation}", request.method, glob_of(&request.url, lifts, true)?))
    };
    let mut writes: Vec<String> =
        entry.requests.iter().filter(|it| it.is_write()).filter_map(pattern).collect();
    let count = writes.len();
    writes.sort();
    writes.dedup();
    let repeats =
        count > writes.len() || (count > 0 && matches!(step.tool.as_str(), "type" | "upload" | "scroll"));
    let failed = entry.requests.iter().any(|request| request.status.is_some_and(|status| status >= 400));
    let recorded = step.recorded.get_or_insert_default();
    recorded.repeats = repeats;
    (recorded.effect, recorded.writes, recorded.clean) =
        (Some(entry.effect), writes, !failed && !entry.was_refused());
}

/// Notes the part of the new address that depends on the record which the step picked or made.
pub(super) fn note_varying(step: &Step, entry: &Entry, lifts: &mut Lifts) {
    let element = entry.elements.first();
    let is_in_row = element.is_some_and(|element| !element.likeness.row.is_empty());
    let is_search = step.tool == "press_key" && entry.effect == Effect::Read;
    if step.is_picked() || step.tool == "select_option" {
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
        !entry
            .requests
            .iter()
            .any(|sent| sent.is_write() && sent.url.get(it.range.clone()) == Some(&it.value))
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
    lifts.varying.extend(data.rev().take(most));
}

/// A step that led to another page must lead there again. Where an address that was asked for leads depends on
/// whether the session is signed in.
pub(super) fn destination(step: &Step, entry: &Entry, lifts: &Lifts) -> Option<Assertion> {
    let is_asked_for =
        step.params.contains_key("url") || step.tool.starts_with("wait_") || step.tool.ends_with("_tab");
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
        let first =
            entry.requests.iter().find(|request| !request.failed()).filter(|_| !step.tool.starts_with("go_"));
        expect.extend(required(entry, lifts).or_else(|| request_check(first?, lifts)));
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
fn glob_of(url: &str, lifts: &Lifts, holds_ids: bool) -> Option<String> {
    origin_of(url)?;
    let lifted = lifts.apply(url.split(['?', '#']).next()?, Landing::Url);
    let path = format!("/{}", after_host(&lifted)?);
    let is_id =
        |slot: &str| lifts.values().any(|it| it.parse::<u64>().is_ok() && lifts.slot_of(it) == Some(slot));
    Some(replace_components(&path, |it| {
        let varies =
            is_made_up(it, lifts.values()) || lifts.varying.contains(&it.value) || it.value.contains("${");
        (varies && !(holds_ids && is_id(&it.value))).then(|| "*".to_owned())
    }))
}
