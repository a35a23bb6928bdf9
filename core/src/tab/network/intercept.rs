//! Holds requests before they leave: to rule on them, add the host's headers, and answer challenges.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::barrier::{Barrier, Ruling};
use super::pdf;
use crate::cdp::{Channel, Event, Pending};
use crate::model::requests::{Body, Sent};
use crate::model::text::pattern::{origin_matches, origin_of};
use crate::tab::Settings;

/// How many answered challenges are remembered. A refusal follows its answer closely.
const REMEMBERED: usize = 1000;
/// Bodies are read on the thread that serves the whole browser.
const LARGEST_BODY: usize = 4 << 20;

pub(crate) struct Interceptor {
    settings: Arc<Settings>,
    pub barrier: Arc<Barrier>,
    /// A service worker has started, or the context is one in which none would be seen.
    may_have_workers: Arc<AtomicBool>,
    /// The browser would put a challenge to a person, and hold the request until then.
    may_prompt: bool,
    /// The requests that were given credentials, and whether it was the proxy that asked.
    answered: Mutex<VecDeque<(String, bool)>>,
}

/// What came of holding a request that matters to a step.
pub(crate) enum Held {
    Blocked(Blocked),
    Inspected(Inspected),
}

/// A request that may change something.
pub(crate) struct Inspected {
    /// In the `Network` domain.
    pub id: String,
    pub sent: Arc<Sent>,
    pub ruling: Option<Ruling>,
    /// Just before it was let go or stopped.
    pub ruled: Instant,
}

/// A request that the policy stopped.
pub(crate) struct Blocked {
    pub url: String,
    /// The frame that it would have navigated.
    pub navigating: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: String,
    request: Asked,
    #[serde(default)]
    frame_id: String,
    resource_type: String,
    #[serde(default)]
    network_id: String,
    auth_challenge: Option<Challenge>,
    redirected_request_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Asked {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub post_data: String,
    has_post_data: bool,
    post_data_entries: Vec<BodyPart>,
}

#[derive(Deserialize)]
struct BodyPart {
    /// In base64. Absent for a file or a stream.
    bytes: Option<String>,
}

impl Asked {
    pub fn sent(&self) -> Sent {
        Sent::new(&self.method, &self.url, content_type(&self.headers), self.body())
    }

    fn body(&self) -> Body {
        let parts = || self.post_data_entries.iter().map(|part| part.bytes.as_deref());
        if self.post_data.len().max(parts().flatten().map(str::len).sum()) > LARGEST_BODY {
            return Body { text: String::new(), is_partial: true };
        }
        // `postData` leaves out a body that is not UTF-8, such as a form with a picture in it.
        let bytes = || parts().flatten().flat_map(|part| BASE64_STANDARD.decode(part).unwrap_or_default());
        let text = match self.post_data.as_str() {
            "" => String::from_utf8_lossy(&Vec::from_iter(bytes())).into_owned(),
            text => text.to_owned(),
        };
        Body {
            is_partial: parts().any(|part| part.is_none()) || (self.has_post_data && text.is_empty()),
            text,
        }
    }
}

pub(crate) fn content_type(headers: &BTreeMap<String, String>) -> &str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type")).map_or("", |(_, value)| value)
}

type Headers = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Challenge {
    source: Option<String>,
    origin: String,
}

/// The settings that are for the origin of `url`. A wildcard sorts first.
fn for_origin<'a, T>(by_origin: &'a BTreeMap<String, T>, url: &str) -> impl Iterator<Item = &'a T> {
    let origin = origin_of(url).unwrap_or_default();
    by_origin.iter().filter(move |(key, _)| origin_matches(key, &origin)).map(|(_, setting)| setting)
}

impl Interceptor {
    pub fn new(
        settings: &Arc<Settings>,
        barrier: &Arc<Barrier>,
        may_have_workers: &Arc<AtomicBool>,
        may_prompt: bool,
    ) -> Self {
        Self {
            settings: settings.clone(),
            barrier: barrier.clone(),
            may_have_workers: may_have_workers.clone(),
            may_prompt,
            answered: Mutex::default(),
        }
    }

    fn has_rules(&self) -> bool {
        self.settings.policy.allowed_origins.is_some() || !self.settings.page.headers.is_empty()
    }

    fn holds_all(&self) -> bool {
        let Settings { browser, page, .. } = &*self.settings;
        self.has_rules()
            || self.may_prompt
            || !page.credentials.is_empty()
            || browser.proxy_credentials.is_some()
    }

    /// Whether a guard would be down while that domain was off, if only for an instant.
    pub fn relies_on_network_domain(&self) -> bool {
        let bypasses =
            self.may_have_workers.load(Ordering::SeqCst) && (self.has_rules() || self.barrier.is_up());
        bypasses || self.settings.policy.allowed_origins.is_some()
    }

    /// Lets a page's answer go on, if that is what was held.
    pub fn passes_answer(&self, from: &Channel, event: Event, main_frame: &str) -> bool {
        self.may_prompt && pdf::pass_answer(from, event, main_frame).is_some()
    }

    /// Interception costs each request a round trip, so it is on only when something needs it.
    pub fn enable(&self, channel: &Channel) {
        if self.holds_all() || !self.patterns().is_empty() {
            self.refresh(channel);
        }
    }

    /// Holds just the requests that need it now.
    pub fn refresh(&self, channel: &Channel) -> Pending {
        self.bypass_workers(channel);
        if self.holds_all() {
            let answers =
                self.may_prompt.then(|| json!({"resourceType": "Document", "requestStage": "Response"}));
            let patterns = Vec::from_iter([json!({})].into_iter().chain(answers));
            return channel.send("Fetch.enable", json!({"handleAuthRequests": true, "patterns": patterns}));
        }
        match self.patterns() {
            patterns if patterns.is_empty() => channel.send("Fetch.disable", json!({})),
            patterns => channel.send("Fetch.enable", json!({"patterns": patterns})),
        }
    }

    /// A request that a service worker takes is never held on its page's session. Bypassing costs the page its memory
    /// cache, so that a hundred like icons are a hundred loads, and is put off until there may be a worker.
    pub fn bypass_workers(&self, channel: &Channel) {
        if self.may_have_workers.load(Ordering::SeqCst) {
            let bypass = self.has_rules() || self.barrier.is_up();
            channel.send("Network.setBypassServiceWorker", json!({"bypass": bypass}));
        }
    }

    /// The requests that may write while the barrier holds them, and those that may be for the live view.
    fn patterns(&self) -> Vec<Value> {
        // No other kind of request can have a body.
        let kinds = self.barrier.holds_requests().then_some(["Document", "XHR", "Fetch", "Ping", "Other"]);
        let view =
            self.settings.policy.view_port.port().map(|port| json!({"urlPattern": format!("*:{port}/*")}));
        kinds.into_iter().flatten().map(|kind| json!({"resourceType": kind})).chain(view).collect()
    }

    /// A WebSocket is never held and ignores blocked URLs, but it can be taken offline. The first matching
    /// rule wins.
    pub fn block_sockets(&self, channel: &Channel) {
        let Some(allowed) = &self.settings.policy.allowed_origins else { return };
        let rule = |pattern: &str, offline: bool| json!({"urlPattern": pattern, "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
        // In a URL pattern, the colons of an IPv6 address must be escaped.
        let escaped = |origin: String| match origin.find('[').zip(origin.find(']')) {
            Some((from, to)) => {
                format!("{}{}{}", &origin[..from], origin[from..to].replace(':', "\\:"), &origin[to..])
            }
            None => origin,
        };
        let origins = allowed.iter().filter_map(|origin| origin_of(origin)).map(escaped);
        let open = origins.map(|origin| rule(&format!("{}/*", origin.replacen("http", "ws", 1)), false));
        let rules: Value =
            open.chain(["ws://*:*/*", "wss://*:*/*"].map(|pattern| rule(pattern, true))).collect();
        channel.send("Network.emulateNetworkConditionsByRule", json!({"matchedNetworkConditions": rules}));
    }

    /// Answers `Fetch.requestPaused` or `Fetch.authRequired`.
    pub fn rule_on(&self, from: &Channel, event: Event) -> Option<Held> {
        let Paused {
            request_id,
            request,
            frame_id,
            resource_type,
            network_id,
            auth_challenge,
            redirected_request_id,
        } = event.parse()?;
        let mut params = json!({"requestId": request_id});
        if let Some(challenge) = auth_challenge {
            params["authChallengeResponse"] = self.answer(request_id, &challenge);
            from.send("Fetch.continueWithAuth", params);
            return None;
        }
        let is_allowed = self.settings.policy.allows_origin_of(&request.url);
        // A redirect is the site's own doing, after a request that was let out.
        let is_data =
            matches!(resource_type.as_str(), "Document" | "XHR" | "Fetch") || request.method != "GET";
        let sent =
            (is_allowed && is_data && redirected_request_id.is_none()).then(|| Arc::new(request.sent()));
        let ruling = sent.as_ref().and_then(|sent| self.barrier.rule(sent));
        let ruled = Instant::now();
        if !is_allowed || matches!(ruling, Some(Ruling::Stop(_))) {
            // An aborted navigation leaves the page as it was, where any other reason shows an error page.
            params["errorReason"] = "Aborted".into();
            from.send("Fetch.failRequest", params);
        } else {
            if for_origin(&self.settings.page.headers, &request.url).next().is_some() {
                params["headers"] = self.headers(&request.url, request.headers, &BTreeMap::new());
            }
            from.send("Fetch.continueRequest", params);
        }
        if !is_allowed {
            let navigating = (resource_type == "Document").then_some(frame_id);
            return Some(Held::Blocked(Blocked { url: request.url, navigating }));
        }
        let sent = sent.filter(|sent| ruling.is_some() || sent.method != "GET")?;
        Some(Held::Inspected(Inspected { id: network_id, sent, ruling, ruled }))
    }

    /// The browser's headers, then the caller's, then the host's, for `Fetch.continueRequest`. Headers that
    /// are set there hold for one hop, so a redirect cannot carry them elsewhere.
    pub fn headers(&self, url: &str, mut headers: Headers, callers: &Headers) -> Value {
        for extra in [callers].into_iter().chain(for_origin(&self.settings.page.headers, url)) {
            headers.retain(|name, _| !extra.keys().any(|other| other.eq_ignore_ascii_case(name)));
            headers.extend(extra.clone());
        }
        headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
    }

    /// A second challenge to one request means that the password is wrong, so it gets no second try.
    fn answer(&self, request: String, challenge: &Challenge) -> Value {
        let is_proxy = challenge.source.as_deref() == Some("Proxy");
        let credentials = match is_proxy {
            true => self.settings.browser.proxy_credentials.as_ref(),
            false => for_origin(&self.settings.page.credentials, &challenge.origin).last(),
        };
        let (attempt, mut answered) = ((request, is_proxy), self.answered.lock());
        let Some(credentials) = credentials.filter(|_| !answered.contains(&attempt)) else {
            return json!({"response": "CancelAuth"});
        };
        answered.truncate(REMEMBERED);
        answered.push_front(attempt);
        json!({"response": "ProvideCredentials", "username": credentials.username, "password": credentials.password})
    }
}
