//! Checks for a step, taken from what really happened when it was recorded.

use super::lift::{Lifts, replace_components};
use super::made_up::is_made_up;
use crate::model::assertion::{Assertion, Check, CountCheck, NetworkCheck, UrlCheck};
use crate::model::changes::RequestLine;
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
        write.or(answered().next_back().filter(|_| entry.ended_early)).filter(|_| entry.kind == Kind::Act)?,
        lifts,
    )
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
    if let Some(path) = path_of(&entry.url_after, lifts)
        .filter(|path| path_of(&entry.url_before, lifts).as_ref() != Some(path))
    {
        let check = match path.split_once('*') {
            Some((start, _)) => UrlCheck { path: Some(start.to_owned()), ..UrlCheck::default() },
            None => UrlCheck { path_equals: Some(path), ..UrlCheck::default() },
        };
        expect.extend((check.path.as_deref() != Some("/")).then(|| Check::Url(check).into()));
    }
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
    origin_of(url)?;
    let lifted = lifts.apply(url.split(['?', '#']).next()?, Landing::Url);
    let path = format!("/{}", after_host(&lifted)?);
    Some(replace_components(&path, |it| {
        (is_made_up(it, lifts.values()) || it.value.contains("${")).then(|| "*".to_owned())
    }))
}
