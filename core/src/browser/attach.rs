//! Connects to a browser that is already running, on this machine or at a service.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use tungstenite::client::{ClientRequestBuilder, IntoClientRequest};
use url::{Position, Url};

use crate::cdp::Wire;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::text::pattern::{origin_of, percent_decode};
use crate::model::text::quote;
use crate::net;

const DISCOVERY: &str = "/json/version";
const CHECK_THE_ADDRESS: &str = "Start Chrome with --remote-debugging-port, or check the address";

/// Where a running browser is. Any part of it may carry a token.
#[derive(PartialEq)]
pub(super) struct Remote {
    /// A URL, `host:port`, a `DevToolsActivePort` file, or the profile folder that holds one.
    pub address: String,
    pub headers: BTreeMap<String, String>,
}

enum Failure {
    Answered { status: u16, body: String, is_discovery: bool },
    Other(String),
}

fn other(cause: impl ToString) -> Failure {
    Failure::Other(cause.to_string())
}

impl Remote {
    pub fn connect(&self, deadline: Deadline) -> Result<Wire> {
        let (patience, url) = (deadline.remaining().max(Duration::from_millis(1)), self.url());
        let wire = match &url {
            Some(url) if matches!(url.scheme(), "ws" | "wss") => open(url, &self.headers_for(url), patience),
            Some(url) if matches!(url.scheme(), "http" | "https") => self.discover(url, patience),
            Some(url) => {
                let scheme = url.scheme();
                return Err(Error::bad_input(format!(
                    "cannot attach over {scheme}://. Use ws://, wss://, http:// or https://."
                )));
            }
            // It may hold a token, so it is not repeated as a file's path would be.
            None if self.address.contains("://")
                || (self.address.contains(['?', '@']) && !Path::new(&self.address).exists()) =>
            {
                return Err(Error::bad_input(
                    "browser.cdp is not a valid address. Start it with wss://, ws://, https:// or http://.",
                ));
            }
            None => {
                from_port_file(Path::new(&self.address)).and_then(|url| open(&url, &self.headers, patience))
            }
        };
        wire.map_err(|failure| {
            let place = url.as_ref().and_then(|url| origin_of(url.as_str())).unwrap_or(self.address.clone());
            Error::new(Code::NoBrowser, format!("cannot attach to {place}: {}.", self.explain(failure)))
        })
    }

    fn url(&self) -> Option<Url> {
        let has_port =
            |(host, port): (&str, &str)| !host.contains(['/', '\\']) && port.parse::<u16>().is_ok();
        let scheme = if self.address.rsplit_once(':').is_some_and(has_port) { "http://" } else { "" };
        Url::parse(&format!("{scheme}{}", self.address)).ok().filter(Url::has_host)
    }

    /// The host's own, and the user name and password in `url`.
    fn headers_for(&self, url: &Url) -> BTreeMap<String, String> {
        let (user, password) = (percent_decode(url.username()), percent_decode(url.password().unwrap_or("")));
        let basic = (!user.is_empty() || !password.is_empty()).then(|| net::basic(&user, &password));
        let own = self.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone()));
        basic.map(|value| ("authorization".to_owned(), value)).into_iter().chain(own).collect()
    }

    /// Asks for the socket's address, and opens it.
    fn discover(&self, given: &Url, patience: Duration) -> Result<Wire, Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            web_socket_debugger_url: String,
        }

        let (mut asked, mut headers) = (without_user(given), self.headers_for(given));
        asked.set_path(&format!("{}{DISCOVERY}", prefix_of(given)));
        let proxy = net::proxy_for(&asked).filter(|_| asked.scheme() == "https");
        // A redirect would take the token elsewhere.
        let client = net::client_for(&asked).proxy(proxy).max_redirects(0).http_status_as_error(false);
        let request = client.timeout_global(Some(patience)).build().new_agent().get(asked.as_str());
        let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let mut answer = request.call().map_err(other)?;
        let (status, body) =
            (answer.status().as_u16(), answer.body_mut().read_to_string().unwrap_or_default());
        if status != 200 {
            return Err(Failure::Answered { status, body, is_discovery: true });
        }
        let socket = serde_json::from_str(&body)
            .ok()
            .and_then(|it: Version| reach(it.web_socket_debugger_url.parse().ok()?, given));
        let socket = socket.ok_or_else(|| other("it does not answer as a browser does"))?;
        headers.retain(|_, _| socket.host() == given.host());
        open(&socket, &headers, patience)
    }

    fn explain(&self, failure: Failure) -> String {
        let (status, body, is_discovery) = match failure {
            Failure::Answered { status, body, is_discovery } => (status, body, is_discovery),
            Failure::Other(cause) if cause.contains("certificate") => {
                return format!("{cause}. If its authority is your own, name that in SSL_CERT_FILE");
            }
            Failure::Other(cause) => return format!("{cause}. {CHECK_THE_ADDRESS}"),
        };
        let advice = match status {
            _ if body.contains("Host header") => {
                "Chrome answers only to an IP address or to localhost, so give its IP address in place of its name"
            }
            401 | 403 => "Check the token, and the headers (browser.cdp_headers, or --cdp-header)",
            404 if is_discovery => {
                "If debugging was turned on at chrome://inspect, give the folder of Chrome's profile in place of its \
                 port. If this is a service, give its wss:// address"
            }
            404 => "Check the path, which changes each time that a browser starts",
            402 | 429 => "The service has no browser to spare. Try later, or check the account",
            _ => "Check the address",
        };
        let said = Some(self.without_tokens(body.trim())).filter(|it| !it.is_empty() && !it.starts_with('<'));
        let said = said.map(|text| format!(", {}", quote(&text, 160))).unwrap_or_default();
        format!("it answered {status}{said}. {advice}")
    }

    /// Some services repeat what they refuse.
    fn without_tokens(&self, text: &str) -> String {
        let (url, mut parts) = (self.url(), Vec::from_iter(self.headers.values().cloned()));
        if let Some(url) = &url {
            let written = url.as_str().split(['/', '?', '&', '=', ':', '@']).skip(1);
            parts.extend(written.flat_map(|part| [part.to_owned(), percent_decode(part)]));
            parts.extend(self.headers_for(url).into_values());
        }
        let tokens = parts.iter().flat_map(|part| part.split(' ')).filter(|word| word.len() >= 6);
        tokens.fold(text.to_owned(), |text, token| text.replace(token, "…"))
    }
}

fn without_user(url: &Url) -> Url {
    let mut url = url.clone();
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// The path under which a proxy serves the browser.
fn prefix_of(url: &Url) -> &str {
    let path = url.path().trim_end_matches('/');
    [DISCOVERY, "/json/list", "/json"].iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path)
}

/// A service that reports `wss://` knows its own address. Chrome knows nothing of the tunnel or the proxy in front of it.
fn reach(mut reported: Url, given: &Url) -> Option<Url> {
    if reported.scheme() != "wss" {
        let prefix = Some(prefix_of(given)).filter(|prefix| !reported.path().starts_with(prefix));
        let (scheme, host) =
            (given.scheme().replace("http", "ws"), &given[Position::BeforeHost..Position::AfterPort]);
        let path = &reported[Position::BeforePath..];
        reported = Url::parse(&format!("{scheme}://{host}{}{path}", prefix.unwrap_or_default())).ok()?;
    }
    for (name, value) in given.query_pairs() {
        if reported.host() == given.host() && reported.query_pairs().all(|(own, _)| own != name) {
            reported.query_pairs_mut().append_pair(&name, &value);
        }
    }
    Some(reported)
}

fn open(url: &Url, headers: &BTreeMap<String, String>, patience: Duration) -> Result<Wire, Failure> {
    let request = ClientRequestBuilder::new(without_user(url).as_str().parse().map_err(other)?);
    let request = headers.iter().fold(request, |request, (name, value)| request.with_header(name, value));
    Wire::websocket(url, request.into_client_request().map_err(other)?, patience).map_err(
        |error| match *error {
            tungstenite::Error::Http(answer) => Failure::Answered {
                status: answer.status().as_u16(),
                body: String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default()).into_owned(),
                is_discovery: false,
            },
            tungstenite::Error::Io(error) => other(error),
            error => other(error),
        },
    )
}

fn from_port_file(path: &Path) -> Result<Url, Failure> {
    let file = if path.is_dir() { path.join("DevToolsActivePort") } else { path.to_owned() };
    let text = std::fs::read_to_string(file).map_err(other)?;
    let mut words = text.trim_start_matches('\u{feff}').split_whitespace();
    let port = words.next().and_then(|port| port.parse::<u16>().ok());
    let url = port.zip(words.next().filter(|path| path.starts_with('/')));
    url.and_then(|(port, path)| Url::parse(&format!("ws://127.0.0.1:{port}{path}")).ok())
        .ok_or_else(|| other("the file does not hold a port and a path"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_socket_is_reached_the_way_that_its_address_was_asked_for() {
        for (given, reported, reached) in [
            (
                "http://10.0.0.2:9000",
                "ws://127.0.0.1:9222/devtools/browser/1",
                "ws://10.0.0.2:9000/devtools/browser/1",
            ),
            ("http://10.0.0.2:9000/json/version", "ws://localhost/d/1", "ws://10.0.0.2:9000/d/1"),
            ("https://a.test/b/?token=t", "ws://0.0.0.0:3000/d/1", "wss://a.test/b/d/1?token=t"),
            ("https://a.test/b?token=t", "ws://0.0.0.0:3000/b/d/1?token=u", "wss://a.test/b/d/1?token=u"),
            ("https://a.test/?token=t", "wss://a.test/e/7", "wss://a.test/e/7?token=t"),
            ("https://a.test/?token=t", "wss://other.test/e/7", "wss://other.test/e/7"),
        ] {
            assert_eq!(reach(reported.parse().unwrap(), &given.parse().unwrap()).unwrap().as_str(), reached);
        }
    }
}
