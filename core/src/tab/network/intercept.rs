//! Holds requests before they leave: to rule on them, add the host's headers, and answer challenges.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use super::barrier::{Barrier, Ruling};
use super::body;
use super::tape::Tape;
use crate::cdp::protocol::fetch::{
    self, AuthChallenge, AuthRequired, AuthResponse, ContinueRequest, Header, RequestPattern, RequestPaused,
    Stage,
};
use crate::cdp::protocol::network::{self, Headers};
use crate::cdp::{Channel, Pending};
use crate::model::requests::Sent;
use crate::model::text::pattern::origin_of;
use crate::tab::Settings;

/// How many answered challenges are remembered. A refusal follows its answer closely.
const REMEMBERED: usize = 1000;

pub(crate) struct Interceptor {
    settings: Arc<Settings>,
    pub barrier: Arc<Barrier>,
    pub tape: Arc<Tape>,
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

impl Interceptor {
    pub fn new(
        settings: &Arc<Settings>,
        barrier: &Arc<Barrier>,
        tape: &Arc<Tape>,
        may_have_workers: &Arc<AtomicBool>,
        may_prompt: bool,
    ) -> Self {
        Self {
            settings: settings.clone(),
            barrier: barrier.clone(),
            tape: tape.clone(),
            may_have_workers: may_have_workers.clone(),
            may_prompt,
            answered: Mutex::default(),
        }
    }

    fn has_rules(&self) -> bool {
        let Settings { policy, page, routes, .. } = &*self.settings;
        policy.allowed_origins.is_some() || !page.headers.is_empty() || !routes.is_empty()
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
            let answers = RequestPattern {
                resource_type: Some("Document"),
                request_stage: Some(Stage::Response),
                url_pattern: None,
            };
            let patterns = Vec::from_iter(
                [RequestPattern::default()].into_iter().chain(self.may_prompt.then_some(answers)),
            );
            return channel.send(fetch::Enable { patterns: Some(patterns), handle_auth_requests: true });
        }
        match self.patterns() {
            patterns if patterns.is_empty() => channel.send(fetch::Disable {}),
            patterns => channel.send(fetch::Enable { patterns: Some(patterns), handle_auth_requests: false }),
        }
    }

    /// A request that a service worker takes is never held on its page's session. Bypassing costs the page its memory
    /// cache, so that a hundred like icons are a hundred loads, and is put off until there may be a worker.
    pub fn bypass_workers(&self, channel: &Channel) {
        if self.may_have_workers.load(Ordering::SeqCst) {
            let bypass = self.has_rules() || self.barrier.is_up();
            channel.send(network::SetBypassServiceWorker { bypass });
        }
    }

    /// The requests that may write while the barrier holds them, and those that may be for the live view.
    fn patterns(&self) -> Vec<RequestPattern> {
        // No other kind of request can have a body.
        let kinds = self.barrier.holds_requests().then_some(["Document", "XHR", "Fetch", "Ping", "Other"]);
        let of_kind = |kind| RequestPattern { resource_type: Some(kind), ..RequestPattern::default() };
        let to_port =
            |port| RequestPattern { url_pattern: Some(format!("*:{port}/*")), ..RequestPattern::default() };
        let view = self.settings.policy.view_port.port().map(to_port);
        kinds.into_iter().flatten().map(of_kind).chain(view).collect()
    }

    /// A WebSocket is never held and ignores blocked URLs, but it can be taken offline.
    pub fn block_sockets(&self, channel: &Channel) {
        let Some(allowed) = &self.settings.policy.allowed_origins else { return };
        let rule = |pattern: &str, offline: bool| network::Conditions {
            url_pattern: pattern.to_owned(),
            offline,
            latency: 0,
            download_throughput: -1,
            upload_throughput: -1,
        };
        // In a URL pattern, the colons of an IPv6 address must be escaped.
        let escaped = |origin: String| match origin.find('[').zip(origin.find(']')) {
            Some((from, to)) => {
                format!("{}{}{}", &origin[..from], origin[from..to].replace(':', "\\:"), &origin[to..])
            }
            None => origin,
        };
        let origins = allowed.iter().filter_map(|origin| origin_of(origin)).map(escaped);
        let open = origins.map(|origin| rule(&format!("{}/*", origin.replacen("http", "ws", 1)), false));
        let rules = open.chain(["ws://*:*/*", "wss://*:*/*"].map(|pattern| rule(pattern, true))).collect();
        channel.send(network::EmulateNetworkConditionsByRule { matched_network_conditions: rules });
    }

    /// Lets a request go that has yet to leave, or stops it.
    pub fn rule_on(&self, from: &Channel, paused: RequestPaused) -> Option<Held> {
        let RequestPaused {
            request_id,
            request,
            frame_id,
            resource_type,
            network_id,
            redirected_request_id,
            ..
        } = paused;
        let is_allowed = self.settings.policy.allows_origin_of(&request.url);
        // A redirect is the site's own doing, after a request that was let out.
        let is_data =
            matches!(resource_type.as_str(), "Document" | "XHR" | "Fetch") || request.method != "GET";
        let sent = (is_allowed && is_data && redirected_request_id.is_none())
            .then(|| Arc::new(body::sent(&request)));
        let ruling = sent.as_ref().and_then(|sent| self.barrier.rule(sent));
        let route = self.settings.routes.find(&request.method, &request.url);
        let ruled = Instant::now();
        if !is_allowed || matches!(ruling, Some(Ruling::Stop(_))) || matches!(route, Some(None)) {
            from.send(fetch::FailRequest::abort(request_id));
        } else if let Some(Some(mock)) = route {
            from.send(mock.answer(request_id));
        } else {
            let has_headers = self.settings.headers_for(&request.url).next().is_some();
            let headers = has_headers.then(|| self.headers(&request.url, request.headers, &Headers::new()));
            from.send(ContinueRequest { headers, ..ContinueRequest::unchanged(request_id) });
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
    pub fn headers(&self, url: &str, mut headers: Headers, callers: &Headers) -> Vec<Header> {
        for extra in [callers].into_iter().chain(self.settings.headers_for(url)) {
            headers.retain(|name, _| !extra.keys().any(|other| other.eq_ignore_ascii_case(name)));
            headers.extend(extra.clone());
        }
        headers.into_iter().map(|(name, value)| Header { name, value }).collect()
    }

    pub fn answer_challenge(
        &self,
        from: &Channel,
        AuthRequired { request_id, auth_challenge }: AuthRequired,
    ) {
        let auth_challenge_response = self.credentials_for(request_id.clone(), &auth_challenge);
        from.send(fetch::ContinueWithAuth { request_id, auth_challenge_response });
    }

    /// A second challenge to one request means that the password is wrong, so it gets no second try.
    fn credentials_for(&self, request: String, challenge: &AuthChallenge) -> AuthResponse {
        let is_proxy = challenge.source.as_deref() == Some("Proxy");
        let credentials = match is_proxy {
            true => self.settings.browser.proxy_credentials.as_ref(),
            false => self.settings.credentials_for(&challenge.origin),
        };
        let (attempt, mut answered) = ((request, is_proxy), self.answered.lock());
        let Some(credentials) = credentials.filter(|_| !answered.contains(&attempt)) else {
            return AuthResponse::CancelAuth;
        };
        answered.truncate(REMEMBERED);
        answered.push_front(attempt);
        AuthResponse::ProvideCredentials {
            username: credentials.username.clone(),
            password: credentials.password.clone(),
        }
    }
}
