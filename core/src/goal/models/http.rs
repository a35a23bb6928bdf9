//! Posts JSON to a model's endpoint, retrying as its makers' library does. Asking again never repeats an action.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{HeaderMap, Response};
use url::Url;

use crate::cdp::Signal;
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::config::Endpoint;
use crate::model::text::{plain, quote};

const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);
/// A shorter key is a stand-in for a local server, such as "ollama", and may well be a word on a page.
const SHORTEST_KEY: usize = 8;

/// What differs between the makers.
pub(super) struct Maker {
    /// What its environment variables start with.
    pub prefix: &'static str,
    pub base_url: &'static str,
    pub path: &'static str,
    pub timeout: Duration,
    /// Besides every 5xx.
    pub retried_statuses: &'static [u16],
    /// No retry starts later than this after the first try.
    pub retry_budget: Duration,
    /// The header that carries the key, and what stands before the key there.
    pub key_header: (&'static str, &'static str),
    pub headers: &'static [(&'static str, &'static str)],
}

pub(super) const BEARER: (&str, &str) = ("Authorization", "Bearer ");

pub(super) struct Service {
    maker: &'static Maker,
    url: Url,
    key: Option<String>,
    agent: ureq::Agent,
    deadline: Deadline,
}

pub(super) struct Refusal {
    pub status: Option<u16>,
    pub message: String,
    may_retry: bool,
    retry_after: Option<Duration>,
}

impl Refusal {
    fn passing(message: String) -> Self {
        Self { status: None, message, may_retry: true, retry_after: None }
    }
}

impl Service {
    pub fn new(maker: &'static Maker, endpoint: &Endpoint, deadline: Deadline) -> Result<Self> {
        let wrong =
            |name: &str, rule: &str| Error::bad_input(format!("{}_{name} must be {rule}.", maker.prefix));
        let url = Url::parse(endpoint.base_url.as_deref().unwrap_or(maker.base_url)).ok();
        let mut url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| wrong("BASE_URL", "a whole URL that starts with https:// or http://"))?;
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), maker.path));
        if endpoint.api_key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(wrong("API_KEY", "printable ASCII with no spaces"));
        }
        let agent = crate::net::client_for(&url)
            .http_status_as_error(false)
            // A redirect would take the page's text to a place that the host did not choose.
            .max_redirects(0)
            .user_agent(concat!("wellworn/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(5)))
            .timeout_global(Some(Deadline::after(endpoint.timeout.unwrap_or(maker.timeout)).remaining()))
            .build()
            .new_agent();
        Ok(Self { maker, url, key: endpoint.api_key.clone(), agent, deadline })
    }

    pub fn host(&self) -> Option<&str> {
        self.url.host_str()
    }

    pub fn post<T: DeserializeOwned>(&self, body: &Value) -> Result<T, Refusal> {
        let (body, started) = (self.without_key(&body.to_string()), Instant::now());
        let mut retries = 0;
        loop {
            let mut refusal = match self.send(body.clone()).and_then(|response| self.read(&response)) {
                Ok(answer) => return Ok(answer),
                Err(refusal) => refusal,
            };
            let wait = refusal.retry_after.unwrap_or_else(|| backoff(retries));
            let has_time = wait <= LONGEST_RETRY_AFTER && started.elapsed() + wait < self.maker.retry_budget;
            if !refusal.may_retry || retries == RETRIES || !has_time || self.deadline.passed() {
                // Its path or its query may carry a token.
                refusal.message = format!("{} {}", self.url.origin().ascii_serialization(), refusal.message);
                return Err(refusal);
            }
            retries += 1;
            Signal::default().wait_for(self.deadline.within(wait), || None::<()>);
        }
    }

    /// A socket cannot be woken by a cancellation, so it blocks a thread of its own, which ends at its time-out.
    fn send(&self, body: String) -> Result<Response<String>, Refusal> {
        if self.deadline.passed() {
            return Err(Refusal::passing("was not asked, as the time had run out".to_owned()));
        }
        let mut request = self.agent.post(self.url.as_str()).content_type("application/json");
        request = request.header("Accept", "application/json");
        let Maker { key_header: (name, scheme), headers, .. } = self.maker;
        request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        if let Some(key) = &self.key {
            request = request.header(*name, format!("{scheme}{key}"));
        }
        let shared = Arc::new((Signal::default(), Mutex::new(None)));
        let theirs = shared.clone();
        let exchange = move || {
            let response = request.send(body).and_then(|response| {
                let (head, mut body) = response.into_parts();
                Ok(Response::from_parts(head, body.read_to_string()?))
            });
            *theirs.1.lock() = Some(response);
            theirs.0.notify();
        };
        let failed = |cause: &dyn ToString| {
            Refusal::passing(format!("gave no whole answer: {}", self.without_key(&cause.to_string())))
        };
        std::thread::Builder::new()
            .name("wellworn-model".to_owned())
            .spawn(exchange)
            .map_err(|it| failed(&it))?;
        let response = shared.0.wait_for(self.deadline, || shared.1.lock().take());
        response.ok_or_else(|| failed(&"the time ran out"))?.map_err(|error| failed(&error))
    }

    fn read<T: DeserializeOwned>(&self, response: &Response<String>) -> Result<T, Refusal> {
        let (status, headers) = (response.status().as_u16(), response.headers());
        let body = self.without_key(response.body());
        if response.status().is_success() {
            // A gateway has sent its status by the time that the model behind it fails.
            let json: Value = serde_json::from_str(&body).unwrap_or_default();
            if let Some(error) = [&json, &json["choices"][0]].into_iter().find(|it| !it["error"].is_null()) {
                let message = format!("answered {status} with an error: {}.", complaint(&error.to_string()));
                return Err(Refusal { may_retry: false, ..Refusal::passing(message) });
            }
            let unreadable =
                |_| Refusal::passing(format!("gave an answer of the wrong form: {}", complaint(&body)));
            return serde_json::from_str(&body).map_err(unreadable);
        }
        let (prefix, retry_after) = (self.maker.prefix, retry_after(headers, SystemTime::now()));
        let advice = match (status, retry_after) {
            (401 | 403, _) => format!(" Check {prefix}_API_KEY."),
            (300..=399 | 404, _) => format!(" Check {prefix}_BASE_URL and {prefix}_MODEL."),
            (_, Some(wait)) => format!(" It asks for a wait of {} s.", wait.as_secs()),
            _ => String::new(),
        };
        let told = header(headers, "x-should-retry").and_then(|value| value.parse().ok());
        Err(Refusal {
            status: Some(status),
            message: format!("answered {status}: {}.{advice}", complaint(&body)),
            may_retry: told.unwrap_or(status >= 500 || self.maker.retried_statuses.contains(&status)),
            retry_after,
        })
    }

    /// Some servers repeat a key that they refuse.
    fn without_key(&self, text: &str) -> String {
        let key = self.key.as_deref().filter(|key| key.len() >= SHORTEST_KEY);
        key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

fn complaint(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = ["/error/message", "/error", "/detail", "/message"].iter().find_map(|at| json.pointer(at));
    quote(&message.map_or_else(|| body.to_owned(), plain), 300)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// Milliseconds, or else seconds, or else a date.
fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let number = |name, per_second: f64| {
        let seconds = header(headers, name)?.parse::<f64>().ok().filter(|it| *it > 0.0)? / per_second;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    let date = || httpdate::parse_http_date(header(headers, "retry-after")?).ok()?.duration_since(now).ok();
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(date)
}

/// It doubles, less up to a quarter at random.
fn backoff(retries: u32) -> Duration {
    let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
    (FIRST_BACKOFF * 2u32.pow(retries)).mul_f64(1.0 - jitter / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_each_of_its_forms() {
        let now = httpdate::parse_http_date("Wed, 21 Oct 2026 07:28:00 GMT").unwrap();
        let millis = |given: &[(&'static str, &str)]| {
            let headers = given.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            retry_after(&headers.collect(), now).map(|wait| wait.as_millis())
        };
        assert_eq!(millis(&[("retry-after", "1.5")]), Some(1500));
        assert_eq!(millis(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(250));
        assert_eq!(millis(&[("retry-after", "Wed, 21 Oct 2026 07:28:07 GMT")]), Some(7000));
        assert_eq!(millis(&[("retry-after", "1e999")]), Some(Duration::MAX.as_millis()));
        for useless in ["-1", "NaN", "soon", "Wed, 21 Oct 2026 07:00:00 GMT"] {
            assert_eq!(millis(&[("retry-after", useless)]), None, "{useless}");
        }
    }
}
