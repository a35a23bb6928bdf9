//! Sends a plan's requests, under the settings that the host gave the browser.

mod agent;
mod body;
mod jar;
mod pace;
mod scripts;

pub(super) use jar::Jar;
pub(crate) use pace::Pace;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use ureq::http::{self, HeaderMap};
use url::Url;

use super::reply::{Payload, Reply, Request};
use super::walk::{Stop, Walked, surprise};
use crate::deadline::Deadline;
use crate::error::{Code, Error};
use crate::model::text::charset::decode_body;
use crate::model::text::short_url;
use crate::tab::Settings;
use agent::Agents;

const MOST_REDIRECTS: usize = 20;
/// How often a read is sent again because the site asked for that.
const MOST_RETRIES: u32 = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const TIME: Duration = Duration::from_secs(30);
/// In bytes.
const LARGEST_ANSWER: u64 = 16 << 20;
/// How often a wait looks up, to see whether its call has been cancelled.
const GLANCE: Duration = Duration::from_millis(25);

/// One session's connections, and what a browser would keep between requests.
#[derive(Default)]
pub(super) struct Client {
    pub jar: Jar,
    pub pace: Pace,
    /// The headers by which it names itself.
    pub identity: BTreeMap<String, String>,
    agents: Agents,
    scripts: scripts::Cache,
    /// The origins that have asked for the host's credentials.
    challengers: BTreeSet<String>,
}

/// How a request is sent.
#[derive(Clone, Copy)]
pub(super) struct Sending<'a> {
    pub settings: &'a Arc<Settings>,
    pub deadline: Deadline,
    pub referer: Option<&'a Url>,
    pub is_page: bool,
    /// It changes nothing, so it may be sent again.
    pub is_read: bool,
}

struct Response {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Response {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).and_then(|value| std::str::from_utf8(value.as_bytes()).ok())
    }

    fn text(&self) -> String {
        decode_body(&self.body, self.header("content-type").unwrap_or_default(), false).unwrap_or_default()
    }

    /// How long the site asks to be left alone.
    fn retry_after(&self) -> Option<Duration> {
        let asked = self.header("retry-after").filter(|_| matches!(self.status, 429 | 503))?.trim();
        let until = || {
            httpdate::parse_http_date(asked)
                .ok()
                .map(|it| it.duration_since(SystemTime::now()).unwrap_or_default())
        };
        asked.parse().ok().map(Duration::from_secs).or_else(until)
    }
}

impl Client {
    /// Refuses what could be known beforehand, so that any failure of [`Self::send`] may have reached the site.
    pub fn check(request: &Request, settings: &Settings) -> Walked<()> {
        settings.policy.check_url(request.url.as_str())?;
        body::check(&request.payload, &settings.policy)?;
        match request.headers.iter().find(|(_, value)| http::HeaderValue::from_str(value).is_err()) {
            Some((name, _)) => surprise(format!("the header {name} cannot have its value")),
            None => Ok(()),
        }
    }

    /// Follows redirects. `first_status` is set as soon as the request itself is answered.
    pub fn send(&mut self, request: &Request, how: Sending, first_status: &mut Option<u16>) -> Walked<Reply> {
        let (mut request, mut how) = (request.clone(), how);
        for _ in 0..MOST_REDIRECTS {
            let response = self.exchange(&request, how)?;
            let (status, first) = (response.status, *first_status.get_or_insert(response.status));
            let location = response.header("location").filter(|_| matches!(status, 301..=303 | 307 | 308));
            let Some(mut url) = location.and_then(|it| request.url.join(it).ok()) else {
                let kind = response.header("content-type").unwrap_or_default();
                return Ok(Reply::new(request.url, first, status, kind, response.text()));
            };
            url.set_fragment(None);
            how.settings.policy.check_url(url.as_str())?;
            let is_elsewhere = url.origin() != request.url.origin();
            if status < 307 {
                (request.method, request.payload, how.is_read) = ("GET".to_owned(), Payload::None, true);
                request.headers.remove("content-type");
            } else if is_elsewhere && !matches!(request.payload, Payload::None) {
                return surprise(format!(
                    "the site wants the request sent on to {}",
                    short_url(url.as_str())
                ));
            }
            request.headers.retain(|_, _| !is_elsewhere);
            request.url = url;
        }
        surprise(format!("{} redirects without end", short_url(request.url.as_str())))
    }

    /// One request. Only a read is ever sent twice.
    fn exchange(&mut self, request: &Request, how: Sending) -> Walked<Response> {
        let (name, origin) = (super::foretell::name(request), request.url.origin().ascii_serialization());
        for tries in 0.. {
            self.pace.wait(how.deadline);
            if how.deadline.passed() {
                break;
            }
            let response = match self.transmit(request, how)? {
                Ok(response) => response,
                // A connection that was kept may have been closed at the other end.
                Err(ureq::Error::Io(_)) if how.is_read && tries == 0 => continue,
                Err(error) => return surprise(format!("{name} got no answer ({error})")),
            };
            self.jar.store(
                response.headers.get_all("set-cookie").iter().filter_map(|it| it.to_str().ok()),
                &request.url,
            );
            let is_challenged = response.status == 401
                && response
                    .header("www-authenticate")
                    .is_some_and(|it| it.to_lowercase().starts_with("basic"))
                && how.settings.credentials_for(&origin).is_some();
            let pause = response.retry_after().inspect(|pause| self.pace.hold((*pause).min(LONGEST_PAUSE)));
            match pause.filter(|_| how.is_read) {
                _ if is_challenged && self.challengers.insert(origin.clone()) && how.is_read => {}
                Some(pause) if tries < MOST_RETRIES && pause <= LONGEST_PAUSE => {}
                Some(pause) => {
                    let (status, seconds) = (response.status, pause.as_secs());
                    let message = format!(
                        "{name} is answered with {status}, and asks for {seconds} s of rest. Try later."
                    );
                    return Err(Error::new(Code::Timeout, message).into());
                }
                None => return Ok(response),
            }
        }
        Err(out_of_time(how.deadline, &name))
    }

    fn transmit(&mut self, request: &Request, how: Sending) -> Walked<Result<Response, ureq::Error>> {
        let agent = self.agents.reaching(&request.url, how.settings)?;
        let mut head = http::Request::builder().method(request.method.as_str()).uri(request.url.as_str());
        for (name, value) in self.headers(request, how) {
            head = head.header(name, value);
        }
        let (payload, settings, (sender, answer)) =
            (request.payload.clone(), how.settings.clone(), mpsc::channel());
        // The call must end when it is cancelled, and the library cannot be interrupted.
        std::thread::spawn(move || {
            let _ = sender.send(body::send(&agent, head, &payload, &settings.policy).and_then(|response| {
                let (head, mut body) = response.into_parts();
                let mut bytes = Vec::new();
                std::io::Read::read_to_end(
                    &mut std::io::Read::take(body.as_reader(), LARGEST_ANSWER + 1),
                    &mut bytes,
                )?;
                match bytes.len() as u64 > LARGEST_ANSWER {
                    true => Err(ureq::Error::BodyExceedsLimit(LARGEST_ANSWER)),
                    false => {
                        Ok(Response { status: head.status.as_u16(), headers: head.headers, body: bytes })
                    }
                }
            }));
        });
        loop {
            match answer.recv_timeout(GLANCE) {
                Ok(response) => return Ok(response),
                Err(mpsc::RecvTimeoutError::Timeout) if !how.deadline.passed() => {}
                Err(_) => return Err(out_of_time(how.deadline, &super::foretell::name(request))),
            }
        }
    }

    /// A browser's own, then the plan's, then the host's.
    fn headers(
        &self,
        Request { method, url, headers: own, .. }: &Request,
        how: Sending,
    ) -> BTreeMap<String, String> {
        let (mut headers, origin) = (self.identity.clone(), url.origin().ascii_serialization());
        let mut set = |name: &str, value: Option<String>| {
            headers.extend(value.map(|value| (name.to_lowercase(), value)))
        };
        set("user-agent", how.settings.page.user_agent.clone());
        set("accept-language", how.settings.page.locale.clone());
        set(
            "accept",
            Some(if how.is_page { "text/html,application/xhtml+xml,*/*;q=0.8" } else { "*/*" }.to_owned()),
        );
        set("cookie", self.jar.header(url));
        if let Some(page) = how.referer {
            let (is_own, its_origin) = (page.origin() == url.origin(), page.origin().ascii_serialization());
            set("referer", Some(if is_own { page.to_string() } else { format!("{its_origin}/") }));
            set("origin", (method != "GET" || (!is_own && !how.is_page)).then_some(its_origin));
        }
        let credentials =
            how.settings.credentials_for(&origin).filter(|_| self.challengers.contains(&origin));
        set("authorization", credentials.map(|it| crate::net::basic(&it.username, &it.password)));
        own.iter()
            .chain(how.settings.headers_for(url.as_str()).flatten())
            .for_each(|(name, it)| set(name, Some(it.clone())));
        headers
    }
}

fn out_of_time(deadline: Deadline, request: &str) -> Stop {
    Stop::Error(match deadline.is_cancelled() {
        true => Error::new(Code::Cancelled, format!("it was cancelled at {request}.")),
        false => Error::new(Code::Timeout, format!("time ran out at {request}. Raise timeoutMs.")),
    })
}
