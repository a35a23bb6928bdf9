//! `fetch`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cut;
use crate::error::{Error, Result};
use crate::model::config::{Policy, is_header};
use crate::model::limits::SHOWN_BODY;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::text::{fitting, quote, short_url, tokens};
use crate::page::network::{Fetched, Header, Outgoing};
use crate::steps::tools::paging::Budget;
use crate::steps::{Context, Tool};

/// Read beyond the cut, so that a secret which lies across it is seen whole.
const MARGIN: usize = 64 << 10;
/// The browser sets these itself, as it does for a script.
const RESERVED: [&str; 17] = [
    "accept-charset",
    "accept-encoding",
    "connection",
    "content-length",
    "cookie",
    "date",
    "dnt",
    "expect",
    "host",
    "keep-alive",
    "origin",
    "referer",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "user-agent",
];

/// Send a request with the session's cookies, and read the answer. The page stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Fetch {
    /// Whole, or relative to the page.
    url: String,
    /// Default: GET.
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// Text is sent as it is, and anything else as JSON.
    body: Option<Value>,
    /// Leave credential headers in. Needs `confirm`, and the host's permission.
    #[serde(default)]
    show_sensitive: bool,
    #[serde(default)]
    confirm: bool,
    /// For `text`. Default: 4000.
    max_tokens: Option<Budget>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Answer {
    text: String,
    status: u16,
    /// Where redirects led.
    url: String,
    /// By name, in lower case.
    headers: BTreeMap<String, String>,
    /// Its first 256 KB.
    body: String,
    /// The body is not text, so `body` is its base64.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    base64: bool,
    truncated: bool,
}

impl Fetch {
    fn method(&self) -> String {
        self.method.as_deref().unwrap_or("GET").to_ascii_uppercase()
    }
}

impl Tool for Fetch {
    const NAME: &str = "fetch";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Request;
    const PARAMS: Parameters = &[("url", Param::Url), ("method", Param::Word)];
    type Output = Answer;

    fn check(&self, policy: &Policy) -> Result<()> {
        if self.show_sensitive {
            policy.check_cookies(self.confirm)?;
        }
        if url::Url::parse(&self.url).is_ok() {
            policy.check_url(&self.url)?;
        }
        let method = self.method();
        if !is_header(&method, "") || ["CONNECT", "TRACE", "TRACK"].contains(&method.as_str()) {
            return Err(Error::bad_input(format!(
                "a browser cannot send the method {}. Use one such as POST.",
                quote(&method, 40)
            )));
        }
        if self.body.is_some() && matches!(method.as_str(), "GET" | "HEAD") {
            return Err(Error::bad_input(format!(
                "a {method} request has no body. Set method, or drop body."
            )));
        }
        for (name, value) in &self.headers {
            let lower = name.to_ascii_lowercase();
            let problem = if !is_header(name, value) {
                "is malformed. A name is one word, and a value one line"
            } else if RESERVED.contains(&lower.as_str())
                || lower.starts_with("sec-")
                || lower.starts_with("proxy-")
            {
                "is the browser's to set. Drop it"
            } else {
                continue;
            };
            return Err(Error::bad_input(format!("header {} {problem}.", quote(name, usize::MAX))));
        }
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Answer> {
        let (scrubber, method) = (cx.scrubber(self.show_sensitive), self.method());
        let mut headers = self.headers;
        let body = self.body.map(|body| {
            let (kind, text) = match body {
                Value::String(text) => ("text/plain;charset=UTF-8", text),
                json => ("application/json", json.to_string()),
            };
            if !headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
                headers.insert("Content-Type".to_owned(), kind.to_owned());
            }
            text
        });
        let fetched =
            cx.page()?.fetch(Outgoing { url: self.url, method, headers, body }, SHOWN_BODY + MARGIN);

        let Fetched { url, status, headers: mut listed, body, binary, cut: was_cut } = fetched?;
        let (url, mut body) = (scrubber.fields(&url), scrubber.secrets(&body));
        let size = |bytes: usize| if binary { bytes / 3 * 4 } else { bytes };
        let trusted = if was_cut { body.len().saturating_sub(size(MARGIN)) } else { usize::MAX };
        let truncated = cut(&mut body, trusted.min(size(SHOWN_BODY))) || was_cut;
        scrubber.headers(&mut listed);
        let mut headers = BTreeMap::<String, String>::new();
        for Header { name, value } in listed {
            let values = headers.entry(name.to_ascii_lowercase()).or_default();
            values.extend([if values.is_empty() { "" } else { "\n" }, &value]);
        }

        let mut text = format!("{status} {}", short_url(&url));
        text.extend(headers.get("content-type").map(|kind| format!(" {}", quote(kind, 60))));
        text.extend(truncated.then_some(", body cut at 256 KB"));
        if self.show_sensitive {
            text.extend(headers.iter().map(|(name, value)| format!("\n{name}: {}", quote(value, 1000))));
        }
        // No cursor: the rest could only be had by sending the request again.
        let Budget(budget) = self.max_tokens.unwrap_or(Budget(4000));
        let (shown, left) = body.split_at(fitting(&body, budget.saturating_sub(tokens(&text) + 24)));
        if binary {
            text += "\n[a binary body, in base64 in the body field]";
        } else {
            text.extend((!shown.is_empty()).then(|| format!("\n{shown}")));
            text.extend(
                (!left.is_empty())
                    .then(|| format!("\n[about {} more tokens, in the body field]", tokens(left))),
            );
        }
        Ok(Answer { text, status, url, headers, body, base64: binary, truncated })
    }
}
