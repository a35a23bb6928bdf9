//! Sends the caller's own request with the session's cookies, and rules on each hop of a redirect.

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use crate::cdp::protocol::fetch::{Header, RequestPaused, header};
use crate::error::{Code, Error, Result};
use crate::model::requests::{Cause, Exchange, is_safe_method};
use crate::model::text::charset::decode_body;
use crate::model::text::short_url;
use crate::page::Page;
use crate::tab::{HiddenTab, Outgoing, Ruling};

const MOST_HOPS: usize = 20;

pub(crate) struct Fetched {
    pub url: String,
    pub status: u16,
    pub headers: Vec<Header>,
    pub body: String,
    /// The body is in base64.
    pub binary: bool,
    pub cut: bool,
}

impl Fetched {
    fn new(url: String, status: u16, headers: Vec<Header>, bytes: &[u8], most: usize) -> Self {
        let (cut, bytes) = (bytes.len() > most, &bytes[..most.min(bytes.len())]);
        let text = decode_body(bytes, header(&headers, "content-type").unwrap_or_default(), cut);
        let (binary, body) = (text.is_none(), text.unwrap_or_else(|| BASE64_STANDARD.encode(bytes)));
        Self { url, status, headers, body, binary, cut }
    }
}

impl Page {
    /// Reads at most `most` bytes of the answer.
    pub fn fetch(&mut self, mut request: Outgoing, most: usize) -> Result<Fetched> {
        let whole = Url::parse(&request.url).or_else(|_| Url::parse(&self.url())?.join(&request.url));
        let mut url = self.fetchable(whole.as_ref().map_or(&request.url, Url::as_str))?;
        self.admit_to(Some(&url.origin().ascii_serialization()), None)?;
        let hidden = self.tabs.open_hidden(self.deadline())?;
        for _ in 0..=MOST_HOPS {
            let (response, body) = self.send_hop(&hidden, &url, request.clone(), most)?;
            let status = response.response_status_code.unwrap_or_default();
            let Some(location) = response.location() else {
                return Ok(Fetched::new(url.into(), status, response.response_headers, &body, most));
            };
            let after_sending = |error: Error| error.within("it was sent, but its redirect was not followed");
            let next = self
                .fetchable(url.join(location).as_ref().map_or(location, Url::as_str))
                .map_err(after_sending)?;
            if (status == 303 && request.method != "HEAD") || (status < 303 && request.method == "POST") {
                (request.method, request.body) = ("GET".to_owned(), None);
                request.headers.retain(|name, _| !name.to_ascii_lowercase().starts_with("content-"));
            }
            if next.origin() != url.origin() {
                // Any of the caller's other headers may be a key that is meant for the first origin.
                request.headers.retain(|name, _| {
                    ["accept", "content-type"].iter().any(|it| name.eq_ignore_ascii_case(it))
                });
                let kept: String = request.headers.values().map(String::as_str).collect();
                // A body may spell a secret in other ways, so with one, every secret of the step counts.
                let carried = request.body.is_none().then_some(kept.as_str());
                self.admit_to(Some(&next.origin().ascii_serialization()), carried).map_err(after_sending)?;
            }
            url = next;
        }
        Err(Error::new(
            Code::NavigationFailed,
            format!("it was redirected more than {MOST_HOPS} times. Check the address."),
        ))
    }

    fn fetchable(&self, url: &str) -> Result<Url> {
        let url = self.tabs.settings.policy.check_url(url)?;
        match matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
        {
            true => Ok(url),
            false => Err(Error::bad_input("use an http or https URL, with no user name or password in it.")),
        }
    }

    fn send_hop(
        &mut self,
        hidden: &HiddenTab,
        url: &Url,
        mut request: Outgoing,
        most: usize,
    ) -> Result<(RequestPaused, Vec<u8>)> {
        let method = request.method.clone();
        // With a fragment, it could be taken for a move within the last document.
        request.url = url[..url::Position::AfterQuery].to_owned();
        // A site's CSRF check asks where a write comes from, and it is told the truth: from the page.
        let page = Url::parse(&self.url()).ok().filter(|page| page.origin().is_tuple());
        if let Some(page) = page.as_ref().filter(|_| !matches!(method.as_str(), "GET" | "HEAD")) {
            request.headers.insert("Origin".to_owned(), page.origin().ascii_serialization());
        }
        let referrer = page.filter(|page| page.origin() == url.origin());
        let sent = request.sent();
        let mut exchange = Exchange {
            cause: Cause::Input,
            may_change: !self.tabs.barrier.only_reads(&sent),
            ..Exchange::of(&sent)
        };
        exchange.line.reads = !is_safe_method(&method) && !exchange.may_change;
        match self.tabs.barrier.rule(&sent) {
            Some(Ruling::Stop(stop)) => {
                (exchange.line.stopped, exchange.stop) = (true, Some(stop));
                self.trace.ledger.add(exchange);
                return Err(Error::new(Code::WriteBlocked, "it may not write."));
            }
            Some(Ruling::Let { role, permit }) => {
                (exchange.line.role, exchange.permit) = (Some(role), permit)
            }
            None => {}
        }
        self.trace.ledger.send();
        let answer = hidden.request(request, referrer.map_or_else(String::new, String::from), most);
        exchange.line.status = answer.as_ref().ok().and_then(|(response, _)| response.response_status_code);
        self.trace.ledger.add(exchange);
        self.trace.ledger.settle(true);
        answer.map_err(|error| {
            let cause = if error.code() == Code::Timeout {
                "it did not finish in time".to_owned()
            } else {
                error.to_string()
            };
            let advice = match is_safe_method(&method) {
                true => "Check the address, and that the site is up",
                false => "The server may have acted on it: check before repeating it",
            };
            Error::new(
                error.code(),
                format!("{method} {} failed: {cause}. {advice}.", short_url(url.as_str())),
            )
        })
    }
}
