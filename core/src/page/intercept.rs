//! Holds requests before they leave: to rule on them, add the host's headers, and answer challenges.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Settings;
use super::barrier::Barrier;
use crate::cdp::{Channel, Event, Listener, Pending};
use crate::model::pattern::{origin_matches, origin_of};
use crate::model::requests::Sent;

/// How many answered challenges are remembered. A refusal follows its answer closely.
const REMEMBERED: usize = 1000;

pub(super) struct Interceptor {
    settings: Arc<Settings>,
    pub barrier: Arc<Barrier>,
    /// A service worker has started, or the context is one in which none would be seen.
    may_have_workers: Arc<AtomicBool>,
    /// The browser would put a challenge to a person, and hold the request until then.
    may_prompt: bool,
    /// The requests that were given credentials, and whether it was the proxy that asked.
    answered: Mutex<VecDeque<(String, bool)>>,
}

/// A request that was not let through.
pub(super) enum Refused {
    ByPolicy(Blocked),
    /// With its id in the `Network` domain.
    AsWrite(String),
}

/// A request that the policy stopped.
pub(super) struct Blocked {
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
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Asked {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub post_data: String,
}

impl Asked {
    pub fn sent(&self) -> Sent<'_> {
        let content_type = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let content_type = content_type.map_or("", |(_, value)| value);
        Sent { method: &self.method, url: &self.url, content_type, body: &self.post_data }
    }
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
            return channel.send("Fetch.enable", json!({"handleAuthRequests": true}));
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

    /// The requests that may write while the barrier is up, and those that may be for the live view.
    fn patterns(&self) -> Vec<Value> {
        // No other kind of request can have a body.
        let kinds = self.barrier.is_up().then_some(["Document", "XHR", "Fetch", "Ping", "Other"]);
        let view = self.settings.policy.fence.port().map(|port| json!({"urlPattern": format!("*:{port}/*")}));
        kinds.into_iter().flatten().map(|kind| json!({"resourceType": kind})).chain(view).collect()
    }

    /// A WebSocket is never held and ignores blocked URLs, but it can be taken offline. The first matching
    /// rule wins.
    pub fn fence_sockets(&self, channel: &Channel) {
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
    pub fn rule_on(&self, from: &Channel, event: Event) -> Option<Refused> {
        let Paused { request_id, request, frame_id, resource_type, network_id, auth_challenge } =
            event.parse()?;
        let mut params = json!({"requestId": request_id});
        if let Some(challenge) = auth_challenge {
            params["authChallengeResponse"] = self.answer(request_id, &challenge);
            from.send("Fetch.continueWithAuth", params);
            return None;
        }
        let is_allowed = self.settings.policy.allows_origin_of(&request.url);
        if !is_allowed || self.barrier.stops(&request.sent()) {
            // An aborted navigation leaves the page as it was, where any other reason shows an error page.
            params["errorReason"] = "Aborted".into();
            from.send("Fetch.failRequest", params);
            let navigating = (resource_type == "Document").then_some(frame_id);
            return Some(match is_allowed {
                true => Refused::AsWrite(network_id),
                false => Refused::ByPolicy(Blocked { url: request.url, navigating }),
            });
        }
        if for_origin(&self.settings.page.headers, &request.url).next().is_some() {
            params["headers"] = self.headers(&request.url, request.headers, &BTreeMap::new());
        }
        from.send("Fetch.continueRequest", params);
        None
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

impl Listener for Interceptor {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        if event.method.starts_with("Fetch.") {
            self.rule_on(from, event);
        }
    }
}
