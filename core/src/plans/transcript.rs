//! A browser's run, as a plan is drafted from it or tried against it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;
use url::Url;

use super::plan::Encoding;
use super::reply::{Entry, Payload, Reply, Request};
use super::roles::Roles;
use super::walk::{Hash, hash};
use crate::cdp::protocol::network::header;
use crate::model::requests::{Role, multipart};
use crate::model::script::step::Step;
use crate::model::text::meaning::listed;
use crate::model::text::short_url;
use crate::tab::{Resource, Taped};

/// Headers that a browser adds by itself, or that serve only to trace a request.
const UNPLANNED: &str = "host connection content-length user-agent accept-encoding accept-language cookie origin \
    referer upgrade-insecure-requests cache-control pragma priority if-none-match if-modified-since traceparent \
    tracestate sentry-trace baggage x-request-id x-correlation-id";

/// One request and its answer.
pub(super) struct Turn {
    pub request: Request,
    pub reply: Rc<Reply>,
    pub is_page: bool,
    pub role: Option<Role>,
    /// For a commit: the flow's step that sent it.
    pub step: usize,
    pub cookies: BTreeMap<String, String>,
    /// The names of those that no answer had set, though the run began without them.
    pub scripts_cookies: Vec<String>,
    /// Its place on the tape.
    taped_at: usize,
}

/// What a step read, and how long the tape was then.
#[derive(Clone)]
pub(super) struct Mark {
    pub tool: String,
    pub result: Value,
    pub taped_at: usize,
}

#[derive(Default)]
pub(super) struct Transcript {
    pub turns: Vec<Turn>,
    /// From the first request that signed in to the last.
    pub sign_in: Option<Range<usize>>,
    /// By the flow's step.
    pub reads: BTreeMap<usize, Mark>,
    pub scripts: BTreeMap<Url, Hash>,
    /// The site's local storage at the end.
    pub storage: BTreeMap<String, String>,
    /// The headers by which the browser named itself.
    pub identity: BTreeMap<String, String>,
}

/// Encodings may differ on the way, and code is in ASCII.
pub(super) fn script_hash(text: &str) -> Hash {
    hash(&String::from_iter(text.chars().filter(char::is_ascii)))
}

impl Transcript {
    pub fn of(tape: Vec<Taped>, mut roles: Roles) -> Result<Self, String> {
        let mut transcript = Self::default();
        let mut known_cookies: Option<BTreeSet<(String, Option<String>)>> = None;
        for (taped_at, taped) in tape.into_iter().enumerate() {
            let (Ok(mut url), Ok(landing)) = (Url::parse(&taped.sent.url), Url::parse(&taped.landing)) else {
                continue;
            };
            if taped.resource == Resource::Script {
                transcript.scripts.extend(
                    taped.answer.filter(|_| taped.status < 400).map(|text| (url.clone(), script_hash(&text))),
                );
                continue;
            }
            let (role, step) = roles.assign(&taped.sent, taped.first_status.is_some())?;
            let Some(first_status) = taped.first_status else { continue };
            let cookies = header(&taped.wire_headers, "cookie").into_iter().flat_map(|it| it.split("; "));
            let cookies =
                cookies.filter_map(|it| it.split_once('=')).map(|(a, b)| (a.to_owned(), b.to_owned()));
            let cookies = BTreeMap::from_iter(cookies);
            let with_value = |(name, value): (&String, &String)| (name.clone(), Some(value.clone()));
            let known = known_cookies.get_or_insert_with(|| cookies.iter().map(with_value).collect());
            let made = cookies
                .iter()
                .map(with_value)
                .filter(|it| !known.contains(it) && !known.contains(&(it.0.clone(), None)));
            let scripts_cookies = made.map(|(name, _)| name).collect();
            known.extend(taped.set_cookies.iter().map(|name| (name.clone(), None)));
            for name in ["user-agent", "accept-language"] {
                transcript
                    .identity
                    .extend(header(&taped.wire_headers, name).map(|it| (name.to_owned(), it.clone())));
            }
            strip_cache_buster(&mut url);
            let is_page = taped.resource == Resource::Page;
            let request = request_of(&taped, url);
            let Some(request) = request else {
                match role {
                    Some(_) => {
                        return Err(format!(
                            "the browser does not show all that is sent to {}",
                            short_url(&taped.sent.url)
                        ));
                    }
                    None => continue,
                }
            };
            let body = taped.answer.unwrap_or_default();
            let reply = Rc::new(Reply::new(landing, first_status, taped.status, &taped.content_type, body));
            let turn = Turn { request, reply, is_page, role, step, cookies, scripts_cookies, taped_at };
            transcript.add(turn);
        }
        match roles.unsent() {
            Some(i) => Err(format!("step {i} sends its commit only at times")),
            None => Ok(transcript),
        }
    }

    fn add(&mut self, turn: Turn) {
        let n = self.turns.len();
        // To the flow, the page that a sign-in leads to is one that it could have opened itself.
        let landing =
            (turn.role == Some(Role::SignIn) && turn.is_page && turn.reply.was_redirected()).then(|| Turn {
                cookies: turn.cookies.clone(),
                scripts_cookies: Vec::new(),
                ..turn.as_plain_visit()
            });
        if turn.role == Some(Role::SignIn) {
            self.sign_in = Some(self.sign_in.take().map_or(n, |it| it.start)..n + 1);
        }
        self.turns.extend([turn].into_iter().chain(landing));
    }

    /// Gives each of the steps the last read of its tool that a later one has not taken.
    pub fn assign_reads<'a>(
        &mut self,
        steps: impl DoubleEndedIterator<Item = (usize, &'a Step)>,
        marks: &[Mark],
    ) {
        let mut marks = marks.iter().rev();
        let each =
            steps.rev().filter_map(|(i, step)| Some((i, marks.find(|it| it.tool == step.tool)?.clone())));
        self.reads = each.collect();
    }

    /// How many turns there had been by then.
    pub fn turns_before(&self, mark: &Mark) -> usize {
        self.turns.partition_point(|turn| turn.taped_at < mark.taped_at)
    }

    /// The page that was open before this turn.
    pub fn page_before(&self, turn: usize) -> Option<usize> {
        self.turns[..turn].iter().rposition(|it| it.is_page)
    }

    /// The turns in this range, less the sign-in's. Last come those before it, and pages that were loaded again.
    pub fn in_order(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let entered = self.sign_in.as_ref().map_or(0, |it| it.end).clamp(range.start, range.end);
        let turns = (entered..range.end).chain((range.start..entered).rev());
        let mut turns = Vec::from_iter(turns.filter(|n| self.turns[*n].role != Some(Role::SignIn)));
        turns.sort_by_cached_key(|n| {
            let next = self.turns[n + 1..range.end].iter().find(|it| it.is_page);
            *n < entered
                || (self.turns[*n].is_page
                    && next.is_some_and(|it| it.request.url == self.turns[*n].request.url))
        });
        turns.into_iter()
    }

    pub fn commits(&self) -> impl Iterator<Item = usize> {
        (0..self.turns.len()).filter(|n| self.turns[*n].role == Some(Role::Commit))
    }
}

impl Turn {
    /// As if the address that it ended up at had been asked for.
    pub fn as_plain_visit(&self) -> Self {
        let Reply { url, status, content_type, body, .. } = &*self.reply;
        Self {
            request: Request::get(url.clone()),
            reply: Rc::new(Reply::new(url.clone(), *status, *status, content_type, body.clone())),
            role: None,
            cookies: self.cookies.clone(),
            scripts_cookies: self.scripts_cookies.clone(),
            ..*self
        }
    }
}

/// jQuery's `_=1767225600000` only keeps a cache out of the way.
fn strip_cache_buster(url: &mut Url) {
    url.set_fragment(None);
    let kept = url
        .query()
        .map(|query| Vec::from_iter(query.split('&').filter(|it| !it.starts_with("_="))).join("&"));
    url.set_query(kept.as_deref().filter(|it| !it.is_empty()));
}

fn request_of(Taped { sent, headers, wire_headers, resource, .. }: &Taped, url: Url) -> Option<Request> {
    let mut headers =
        BTreeMap::from_iter(headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone())));
    headers.retain(|name, _| !listed(UNPLANNED, name) && !name.starts_with("sec-"));
    let (kind, body) = (headers.get("content-type").cloned().unwrap_or_default(), sent.body.text.as_str());
    let json = serde_json::from_str::<Value>(body).ok().filter(|it| it.is_object() || it.is_array());
    let payload = match (kind.split_once("boundary="), json) {
        (Some((_, boundary)), _) => {
            let entry = |(name, file, content): (&str, Option<String>, &str)| Entry {
                is_file: file.is_some(),
                ..Entry::text(name, file.as_deref().unwrap_or(content))
            };
            let entries = Vec::from_iter(multipart(body, boundary).map(entry));
            Some(Payload::Fields(Encoding::Multipart, entries)).filter(|_| !body.is_empty())?
        }
        _ if sent.body.is_partial && header(wire_headers, "content-length").is_none_or(|it| it != "0") => {
            return None;
        }
        (_, Some(json)) => Payload::Json(json),
        _ if kind.contains("urlencoded") => {
            let pairs = url::form_urlencoded::parse(body.as_bytes());
            Payload::Fields(
                Encoding::Urlencoded,
                pairs.map(|(name, value)| Entry::text(&name, &value)).collect(),
            )
        }
        _ if body.is_empty() => Payload::None,
        _ => Payload::Text(body.to_owned()),
    };
    if matches!(payload, Payload::Fields(..)) {
        headers.remove("content-type");
    }
    if *resource != Resource::Data {
        headers.clear();
    }
    Some(Request { method: sent.method.clone(), url, headers, payload })
}
