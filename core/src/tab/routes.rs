//! The requests that the host has chosen to block, or to answer in the site's place.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::cdp::protocol::fetch::{FulfillRequest, Header};
use crate::error::{Error, Result};
use crate::model::text::pattern::UrlGlob;
use crate::model::text::{plain, quote};

/// An answer that stands in for the site's.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Mock")]
pub(crate) struct Mock {
    /// Default: 200.
    status: Option<u16>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// Text is sent as it is, and anything else as JSON.
    body: Option<Value>,
}

struct Route {
    pattern: String,
    method: Option<String>,
    url: UrlGlob,
    mock: Option<Mock>,
}

/// A copy shares them, so that the jobs of a file of rows have their session's.
#[derive(Clone, Default)]
pub(crate) struct Routes(Arc<Mutex<Vec<Route>>>);

impl Routes {
    /// With no mock, it blocks.
    pub fn add(&self, pattern: &str, mock: Option<Mock>) -> Result<()> {
        let named =
            pattern.split_once(' ').filter(|(method, _)| method.chars().all(|c| c.is_ascii_alphabetic()));
        let (method, url) = named.map_or((None, pattern), |(method, url)| (Some(method.to_uppercase()), url));
        if url.trim().is_empty() {
            return Err(Error::bad_input(
                "the pattern is empty. Give one such as \"POST /api/track\" or \"**/*.png\".",
            ));
        }
        mock.iter().try_for_each(Mock::check)?;
        let route = Route { pattern: pattern.to_owned(), method, url: UrlGlob::new(url.trim())?, mock };
        self.0.lock().push(route);
        Ok(())
    }

    /// With no pattern, all of them.
    pub fn remove(&self, pattern: Option<&str>) {
        self.0.lock().retain(|route| pattern.is_some_and(|pattern| pattern != route.pattern));
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// The mock, or the lack of one, of the latest route that matches.
    pub(super) fn find(&self, method: &str, url: &str) -> Option<Option<Mock>> {
        let fits =
            |route: &&Route| route.method.as_ref().is_none_or(|it| it == method) && route.url.matches(url);
        self.0.lock().iter().rfind(fits).map(|route| route.mock.clone())
    }
}

impl Mock {
    /// The browser would refuse it, and hold the request for ever.
    fn check(&self) -> Result<()> {
        use ureq::http::{HeaderName, HeaderValue, StatusCode};
        let is_known = |status| {
            StatusCode::from_u16(status).is_ok_and(|it| status >= 200 && it.canonical_reason().is_some())
        };
        if let Some(status) = self.status.filter(|status| !is_known(*status)) {
            return Err(Error::bad_input(format!("{status} is not a status that an answer can have.")));
        }
        let is_bad = |(name, value): &(&String, &String)| {
            name.parse::<HeaderName>().is_err() || value.parse::<HeaderValue>().is_err()
        };
        self.headers.iter().find(is_bad).map_or(Ok(()), |(name, _)| {
            Err(Error::bad_input(format!(
                "the header {} has a character that no header may have.",
                quote(name, 40)
            )))
        })
    }

    pub(super) fn answer(mut self, request_id: String) -> FulfillRequest {
        let body = self.body.unwrap_or_else(|| "".into());
        if !self.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
            let kind = if body.is_string() { "text/html" } else { "application/json" };
            self.headers.insert("Content-Type".to_owned(), format!("{kind}; charset=utf-8"));
        }
        FulfillRequest {
            request_id,
            response_code: self.status.unwrap_or(200),
            response_headers: self.headers.into_iter().map(|(name, value)| Header { name, value }).collect(),
            body: BASE64_STANDARD.encode(plain(&body)),
        }
    }
}
