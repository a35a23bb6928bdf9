//! Tries a plan against a browser's run: it must build the very same commits, and read the very same outputs.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

use super::html::squash;
use super::plan::{Call, Plan};
use super::reply::{Entry, Payload, Request, file_name};
use super::transcript::Transcript;
use super::walk::{
    Difference, Features, Hash, Place, Sights, Site, Topic, Walk, Walked, as_stored, surprise,
};
use crate::model::requests::Role;
use crate::model::script::arguments::Args;
use crate::model::text::pattern::percent_decode;
use crate::model::text::{quote, short_url};
use crate::steps::Sight;

/// What a run and the steps behind it give to a plan that is drafted or tried.
pub(super) struct Evidence<'a> {
    pub transcript: &'a Transcript,
    pub args: &'a Args,
    pub secrets: &'a BTreeMap<String, String>,
    /// The result that the flow's step would have, had it seen this.
    pub present: &'a dyn Fn(usize, Sight) -> Option<Value>,
}

impl Evidence<'_> {
    /// Whether the step, had it seen this, would have given what it gave. White space is left to styles.
    pub fn confirms(&self, step: usize, sight: Sight) -> bool {
        fn gist(value: &Value) -> Value {
            match value {
                Value::String(text) => squash(text).into(),
                Value::Array(items) => items.iter().map(gist).collect(),
                Value::Object(members) => {
                    members.iter().map(|(key, member)| (key.clone(), gist(member))).collect()
                }
                other => other.clone(),
            }
        }
        let data = |result: &Value| {
            (gist(result.get("rows").unwrap_or(&result["text"])), result["complete"].clone())
        };
        let read = self.transcript.reads.get(&step).map(|mark| data(&mark.result));
        read.is_some() && (self.present)(step, sight).as_ref().map(data) == read
    }
}

/// What a run that was foretold has shown of the site.
pub(super) struct Foretold {
    pub sights: Sights,
    pub has_new_code: bool,
    /// Where each call went.
    pub urls: Vec<Url>,
}

pub(super) struct Miss {
    pub why: String,
    /// At the site itself, the plan would have stopped before it went wrong.
    pub was_guarded: bool,
    /// That would have been for an argument of a new kind.
    pub is_the_callers: bool,
}

struct Taped<'a> {
    evidence: &'a Evidence<'a>,
    known: &'a Sights,
    /// The turn that the next request is compared with.
    turn: usize,
    seen: BTreeMap<Place, Features>,
    scripts: BTreeMap<Url, Hash>,
    /// The turn of each call so far.
    used: Vec<usize>,
}

impl Site for Taped<'_> {
    fn cookie(&self, name: &str) -> Option<String> {
        self.evidence.transcript.turns.get(self.turn)?.cookies.get(name).cloned()
    }

    fn stored(&self, key: &str) -> Option<String> {
        self.evidence.transcript.storage.get(key).cloned()
    }

    fn secret(&mut self, name: &str) -> Walked<String> {
        self.evidence
            .secrets
            .get(name)
            .cloned()
            .map_or_else(|| surprise(format!("there is no secret {name}")), Ok)
    }

    fn compare(&mut self, place: Place, features: Features) -> Option<Difference> {
        self.seen.insert(place, features);
        None
    }

    fn changed_script(&mut self, files: &[Url]) -> Walked<Option<Url>> {
        let taped = files.iter().filter_map(|file| self.evidence.transcript.scripts.get_key_value(file));
        self.scripts.extend(taped.map(|(file, hash)| (file.clone(), *hash)));
        Ok(None)
    }
}

impl Taped<'_> {
    /// A literal that has gone was data after all.
    fn has_new_code(&self) -> bool {
        let mut code = self.seen.iter().filter(|(place, _)| place.0 == Topic::Scripts);
        code.any(|(place, features)| {
            matches!(self.known.difference(*place, features), Some(Difference::New(_)))
        }) || self.has_other_script()
    }

    fn has_other_script(&self) -> bool {
        self.scripts.iter().any(|(file, hash)| self.known.is_other_script(file, *hash))
    }

    fn has_changed(&self, topic: impl Fn(Topic) -> bool) -> bool {
        let mut places = self.seen.iter().filter(|(place, _)| topic(place.0));
        places.any(|(place, features)| self.known.difference(*place, features).is_some())
            || (topic(Topic::Scripts) && self.has_other_script())
    }
}

pub(super) fn foretell(plan: &Plan, known: &Sights, evidence: &Evidence) -> Result<Foretold, Miss> {
    let site =
        Taped { evidence, known, turn: 0, seen: BTreeMap::new(), scripts: BTreeMap::new(), used: Vec::new() };
    let mut walk = Walk::new(plan, evidence.args, site);
    let (ended, site) = (follow(&mut walk, evidence), walk.site);
    let is_the_callers =
        !plan.args.iter().eq(evidence.args.keys()) || site.has_changed(|it| it == Topic::Arguments);
    match ended {
        Ok(None) => {}
        Ok(Some(why)) => return Err(Miss { why, was_guarded: site.has_changed(|_| true), is_the_callers }),
        Err(stop) => return Err(Miss { why: stop.to_string(), was_guarded: true, is_the_callers }),
    }
    let (mut sights, has_new_code) = (known.clone(), site.has_new_code());
    site.seen.iter().for_each(|(place, features)| sights.widen(*place, features));
    site.scripts.iter().for_each(|(file, hash)| sights.add_script(file, *hash));
    let urls = site.used.iter().map(|n| evidence.transcript.turns[*n].request.url.clone()).collect();
    Ok(Foretold { sights, has_new_code, urls })
}

/// Gives what the plan got wrong, if anything.
fn follow(walk: &mut Walk<Taped>, evidence: &Evidence) -> Walked<Option<String>> {
    let transcript = evidence.transcript;
    let is_sign_in = walk.plan.calls.iter().any(|call| call.role == Some(Role::SignIn));
    let role = Some(if is_sign_in { Role::SignIn } else { Role::Commit });
    let mut writes = (0..transcript.turns.len()).filter(|n| transcript.turns[*n].role == role).peekable();
    let mut from = 0;
    walk.check_args()?;
    while let Some(call) = walk.next_call() {
        let until = writes.peek().copied().unwrap_or(transcript.turns.len());
        let mut candidates: Vec<usize> = match call.role {
            Some(_) => Vec::from_iter(writes.next().inspect(|n| from = n + 1)),
            None if is_sign_in => (from..until).rev().collect(),
            None => transcript.in_order(from..until).collect(),
        };
        candidates.retain(|n| !walk.site.used.contains(n));
        let turn = match find(walk, call, candidates.into_iter(), transcript)? {
            Ok(turn) => turn,
            Err(why) => return Ok(Some(why)),
        };
        walk.site.used.push(turn);
        walk.receive(transcript.turns[turn].reply.clone())?;
    }
    if let Some(turn) = writes.next() {
        return Ok(Some(format!("{} is sent only at times", name(&transcript.turns[turn].request))));
    }
    for (key, node) in &walk.plan.stores {
        if transcript.storage.get(key).map(|it| as_stored(it)) != Some(walk.values().node(node)?) {
            return Ok(Some(format!("the page stores another {}", quote(key, 60))));
        }
    }
    for (n, read) in walk.plan.reads.iter().enumerate() {
        if !evidence.confirms(read.step, walk.read(n)?) {
            return Ok(Some(format!("what step {} reads is not what the site's answers say", read.step)));
        }
    }
    Ok(None)
}

/// The first of the candidates that is the call's request, or how the nearest differs.
fn find(
    walk: &mut Walk<Taped>,
    call: &Call,
    candidates: impl Iterator<Item = usize>,
    transcript: &Transcript,
) -> Walked<Result<usize, String>> {
    let (mut built, mut why): (Option<(usize, Walked<Request>)>, _) = (None, None);
    for n in candidates {
        let turn = &transcript.turns[n];
        if (turn.is_page, &turn.request.method) != (call.is_page, &call.method) {
            continue;
        }
        // Of all that a request is built from, only the cookies differ between turns.
        if built.as_ref().is_none_or(|(at, _)| transcript.turns[*at].cookies != turn.cookies) {
            walk.site.turn = n;
            built = Some((n, walk.request(call)));
        }
        let Some((_, Ok(request))) = &built else { continue };
        let has_cookies =
            walk.texts(&call.cookies)?.iter().all(|(name, it)| turn.cookies.get(name) == Some(it));
        match difference(request, &turn.request).or((!has_cookies).then(|| "a cookie".to_owned())) {
            None => return Ok(Ok(n)),
            Some(part) if why.is_none() || request.url.path() == turn.request.url.path() => {
                why = Some(format!("{part} of {} cannot be traced: it was not as foretold", name(request)));
            }
            Some(_) => {}
        }
    }
    built.map(|(_, request)| request).transpose()?;
    Ok(Err(why.unwrap_or_else(|| format!("a {} request is sent only at times", call.method))))
}

pub(super) fn name(request: &Request) -> String {
    format!("{} {}", request.method, short_url(request.url.path()))
}

/// The first part of the request that was built that is not as it was sent.
fn difference(built: &Request, sent: &Request) -> Option<String> {
    let place = |it: &Request| (it.url.origin(), percent_decode(it.url.path()));
    if place(built) != place(sent) {
        return Some("the address".to_owned());
    }
    let mut names = built.headers.keys().chain(sent.headers.keys());
    if let Some(name) = names.find(|name| built.headers.get(*name) != sent.headers.get(*name)) {
        return Some(format!("the header {name}"));
    }
    other_field(&built.query(), &sent.query()).or_else(|| match (&built.payload, &sent.payload) {
        (Payload::None, Payload::None) => None,
        (Payload::Fields(a, built), Payload::Fields(b, sent)) if a == b => other_field(built, sent),
        (Payload::Json(built), Payload::Json(sent)) => {
            other_member(built, sent).map(|at| format!("the value at {at}/"))
        }
        (Payload::Text(built), Payload::Text(sent)) if built == sent => None,
        _ => Some("the body".to_owned()),
    })
}

fn other_field(built: &[Entry], sent: &[Entry]) -> Option<String> {
    let values = |entries: &[Entry], name: &str| {
        let named = entries.iter().filter(|it| it.name == name);
        let mut values = Vec::from_iter(
            named.map(|it| if it.is_file { file_name(&it.value) } else { &it.value }.to_owned()),
        );
        // Boxes are sent in the page's order, which says nothing.
        values.sort();
        values
    };
    let other = built.iter().chain(sent).find(|it| values(built, &it.name) != values(sent, &it.name));
    other.map(|entry| format!("the field {}", quote(&entry.name, 60)))
}

fn other_member(built: &Value, sent: &Value) -> Option<String> {
    match (built, sent) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).find_map(|key| match a.get(key).zip(b.get(key)) {
                Some((a, b)) => other_member(a, b).map(|rest| format!("/{key}{rest}")),
                None => Some(format!("/{key}")),
            })
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).find_map(|(a, b)| other_member(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            (a.as_f64() != b.as_f64()).then(String::new)
        }
        _ => (built != sent).then(String::new),
    }
}
