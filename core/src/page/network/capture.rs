//! Puts a tab's network events together into requests, when they are asked for.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Header;
use crate::cdp::Channel;
use crate::cdp::protocol::network::{Content, GetRequestPostData, GetResponseBody, Headers, Request};
use crate::error::Result;
use crate::page::Page;
use crate::tab::Kept;

/// One request, or one hop of a redirect.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Captured")]
pub(crate) struct Captured {
    pub method: String,
    pub url: String,
    /// In lower case, such as `document`, `xhr`, `fetch` or `image`.
    pub resource_type: String,
    /// Absent if no answer has come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Seconds since 1970.
    pub started: f64,
    /// How long it took. Absent until it has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<Timings>,
    /// How much came over the network, with the headers.
    pub bytes: u64,
    pub mime_type: String,
    pub request_headers: Vec<Header>,
    pub response_headers: Vec<Header>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    /// Absent unless it was asked for, and the browser still has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_body: Option<Body>,
    #[serde(skip)]
    pub status_text: String,
    #[serde(skip)]
    pub protocol: String,
    #[serde(skip)]
    details: Details,
}

/// What is needed to finish a request and to ask for its bodies.
#[derive(Default)]
struct Details {
    id: String,
    /// The session that has the response. A redirect has none.
    holder: Option<Channel>,
    clock: f64,
    post_data: Option<String>,
    has_post_data: bool,
    /// It never reached the network, so no raw headers are its.
    is_local: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Body")]
pub(crate) struct Body {
    pub text: String,
    /// The body is not text, so `text` is its base64.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub base64: bool,
}

/// Milliseconds in each phase, as HAR has them: -1 for one that did not happen, and `ssl` within `connect`.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[schemars(rename = "Timings")]
pub(crate) struct Timings {
    pub blocked: f64,
    pub dns: f64,
    pub connect: f64,
    pub ssl: f64,
    pub send: f64,
    pub wait: f64,
    pub receive: f64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct NetworkEvent {
    request_id: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    timestamp: f64,
    wall_time: f64,
    request: Request,
    response: Response,
    redirect_response: Option<Response>,
    #[serde(alias = "redirectHasExtraInfo")]
    has_extra_info: bool,
    headers: Headers,
    error_text: Option<String>,
    encoded_data_length: f64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Response {
    status: u16,
    status_text: String,
    protocol: String,
    mime_type: String,
    headers: Headers,
    encoded_data_length: f64,
    timing: Option<HashMap<String, f64>>,
}

fn listed(headers: Headers) -> Vec<Header> {
    let each = headers.iter().flat_map(|(name, values)| values.split('\n').map(move |value| (name, value)));
    each.map(|(name, value)| Header { name: name.clone(), value: value.to_owned() }).collect()
}

fn rounded(ms: f64) -> f64 {
    (ms.max(0.0) * 1000.0).round() / 1000.0
}

impl Captured {
    fn begin(told: NetworkEvent) -> Self {
        let Request { method, url, headers, post_data, has_post_data, .. } = told.request;
        let (id, clock) = (told.request_id, told.timestamp);
        Self {
            method,
            url,
            resource_type: told.kind.as_deref().unwrap_or("other").to_lowercase(),
            started: told.wall_time,
            request_headers: listed(headers),
            details: Details { id, clock, post_data, has_post_data, ..Details::default() },
            ..Self::default()
        }
    }

    fn answer(&mut self, answer: Response, has_extra_info: bool) {
        (self.status, self.status_text) = (Some(answer.status), answer.status_text);
        (self.protocol, self.mime_type) = (answer.protocol, answer.mime_type);
        (self.response_headers, self.bytes) = (listed(answer.headers), answer.encoded_data_length as u64);
        self.details.is_local = !has_extra_info;
        self.timings = answer.timing.map(|marks| {
            let at = |mark: &str| marks.get(mark).copied().unwrap_or(-1.0);
            let span = |from: &str, to: &str| if at(from) < 0.0 { -1.0 } else { rounded(at(to) - at(from)) };
            let first = ["dnsStart", "connectStart", "sendStart"].map(at).into_iter().find(|ms| *ms >= 0.0);
            Timings {
                blocked: rounded((at("requestTime") - self.details.clock) * 1000.0 + first.unwrap_or(0.0)),
                dns: span("dnsStart", "dnsEnd"),
                connect: span("connectStart", "connectEnd"),
                ssl: span("sslStart", "sslEnd"),
                send: span("sendStart", "sendEnd").max(0.0),
                wait: span("sendEnd", "receiveHeadersEnd").max(0.0),
                receive: 0.0,
            }
        });
    }

    fn end(&mut self, clock: f64) {
        let ms = self.ms.insert(rounded((clock - self.details.clock) * 1000.0));
        if let Some(timings) = &mut self.timings {
            timings.receive = rounded(*ms - timings.total());
        }
    }
}

impl Timings {
    pub fn total(&self) -> f64 {
        let phases = [self.blocked, self.dns, self.connect, self.send, self.wait, self.receive];
        rounded(phases.iter().map(|ms| ms.max(0.0)).sum())
    }
}

fn assemble(events: &[Arc<Kept>]) -> Vec<Captured> {
    let (mut requests, mut latest) = (Vec::<Captured>::new(), HashMap::<String, usize>::new());
    // The headers that crossed the wire come apart from their request, early or late, but in order of hops.
    let mut raw: HashMap<String, [VecDeque<Headers>; 2]> = HashMap::new();
    for (kept, mut told) in
        events.iter().filter_map(|kept| Some((kept, kept.event().parse::<NetworkEvent>()?)))
    {
        let request = latest.get(&told.request_id).and_then(|at| requests.get_mut(*at));
        match (kept.event().method, request) {
            ("Network.requestWillBeSent", previous) => {
                if let Some((previous, answer)) = previous.zip(told.redirect_response.take()) {
                    previous.answer(answer, told.has_extra_info);
                    previous.end(told.timestamp);
                }
                latest.remove(&told.request_id);
                if told.request.url.starts_with("http") {
                    latest.insert(told.request_id.clone(), requests.len());
                    requests.push(Captured::begin(told));
                }
            }
            ("Network.responseReceived", Some(request)) => {
                request.answer(told.response, told.has_extra_info);
                request.details.holder = Some(kept.from.clone());
            }
            ("Network.loadingFinished" | "Network.loadingFailed", Some(request)) => {
                request.bytes = request.bytes.max(told.encoded_data_length as u64);
                request.failure = told.error_text;
                request.end(told.timestamp);
            }
            (method, _) if method.ends_with("ExtraInfo") => {
                let side = usize::from(method.starts_with("Network.response"));
                raw.entry(told.request_id).or_default()[side].push_back(told.headers);
            }
            _ => {}
        }
    }
    for request in requests.iter_mut().filter(|request| !request.details.is_local) {
        let sides = [&mut request.request_headers, &mut request.response_headers];
        for (headers, raw) in sides.into_iter().zip(raw.get_mut(&request.details.id).into_iter().flatten()) {
            raw.pop_front().into_iter().for_each(|raw| *headers = listed(raw));
        }
    }
    requests
}

impl Page {
    /// Shows `look` the tab's requests, oldest first, and forgets them if `clear` is set and it succeeds.
    pub fn captured<T>(&self, clear: bool, look: impl FnOnce(Vec<Captured>) -> Result<T>) -> Result<T> {
        let events = self.tab.state().capture.0.read();
        let seen = look(assemble(&events))?;
        events.last().filter(|_| clear).inspect(|last| self.tab.state().capture.0.clear_through(last));
        Ok(seen)
    }

    /// Adds the bodies that the browser still has.
    pub fn add_bodies(&self, requests: &mut [Captured]) -> Result<()> {
        let ask_both = |Captured { details, .. }: &Captured| {
            let (holder, id) = (details.holder.as_ref(), || details.id.clone());
            let is_long = details.has_post_data && details.post_data.is_none();
            let sent = holder.filter(|_| is_long).map(|it| it.send(GetRequestPostData { request_id: id() }));
            [sent, holder.map(|it| it.send(GetResponseBody { request_id: id() }))]
        };
        let read = |pending: Option<_>| -> Result<Option<Body>> {
            let Some(pending) = pending else { return Ok(None) };
            Ok(self.tab.answer(&pending, self.deadline())?.ok().map(|Content { body, base64_encoded }| {
                // Text must be seen as text, or a password in it would escape redaction.
                let bytes = base64_encoded.then(|| BASE64_STANDARD.decode(&body).ok()).flatten();
                match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
                    Some(text) => Body { text, base64: false },
                    None => Body { text: body, base64: base64_encoded },
                }
            }))
        };
        let asked: Vec<_> = requests.iter().map(ask_both).collect();
        for (request, [sent, received]) in requests.iter_mut().zip(asked) {
            let long = read(sent)?.filter(|body| !body.base64).map(|body| body.text);
            request.request_body = request.details.post_data.take().or(long);
            request.response_body = read(received)?;
        }
        Ok(())
    }
}
