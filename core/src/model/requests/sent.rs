//! One request as it leaves the browser.

use std::sync::OnceLock;

use super::acting::acts_by_get;
use super::fields::{self, Field};
use super::is_safe_method;
use super::{RequestPattern, graphql};
use crate::model::text::meaning::{is_irreversible, listed};
use crate::model::text::pattern::after_host;

/// Parameters by which one address is told which of several things to do.
pub(super) const OPERATION_KEYS: &str = "action do op operation cmd command intent method _method _action";

#[derive(Debug, Default)]
pub(crate) struct Body {
    /// Without the bytes of any file.
    pub text: String,
    /// The browser withheld a part: a file, a stream, or all of a very large body.
    pub is_partial: bool,
}

#[derive(Debug)]
pub(crate) struct Sent {
    pub method: String,
    pub url: String,
    content_type: String,
    pub body: Body,
    fields: OnceLock<Vec<Field>>,
}

impl Sent {
    pub fn new(method: &str, url: &str, content_type: &str, body: Body) -> Self {
        let (method, url, content_type) = (method.to_owned(), url.to_owned(), content_type.to_owned());
        Self { method, url, content_type, body, fields: OnceLock::new() }
    }

    pub fn fields(&self) -> &[Field] {
        self.fields.get_or_init(|| fields::of_request(&self.url, &self.content_type, &self.body.text))
    }

    /// `known_reads` is the host's list. In doubt, it may change something.
    pub fn only_reads(&self, known_reads: &[RequestPattern]) -> bool {
        (is_safe_method(&self.method) && !(self.method == "GET" && acts_by_get(&self.url)))
            || known_reads.iter().any(|pattern| pattern.matches(self))
            || (self.method == "POST" && graphql::only_queries(&self.content_type, &self.body.text))
    }

    /// Whether it trades a refresh token for a new access token, as in RFC 6749, section 6, or with nothing else in it.
    pub fn renews_token(&self) -> bool {
        let body = || self.fields().iter().filter(|field| field.at != "path");
        let is_token =
            |field: &Field| field.key().replace(['_', '-'], "").eq_ignore_ascii_case("refreshtoken");
        let is_grant = body().any(|field| field.key() == "grant_type" && field.value == "refresh_token");
        self.method == "POST"
            && (is_grant || (body().count() == 1 && body().all(is_token)))
            && !is_irreversible(after_host(&self.url).unwrap_or_default())
    }

    /// What its query or its body asks the server to do: `action=save`, or the fields of a GraphQL mutation. Stored
    /// flows hold this, so its recipe must never change.
    pub fn operation(&self) -> Option<String> {
        let body = self.body.text.as_str();
        let json = serde_json::from_str::<serde_json::Map<_, _>>(body).ok();
        if let Some(fields) =
            json.as_ref().and_then(|json| graphql::mutated_fields(json.get("query")?.as_str()?))
        {
            return Some(fields);
        }
        let query = self.url.split('#').next()?.split_once('?').map_or("", |(_, query)| query);
        let form = if json.is_none() && self.content_type.contains("urlencoded") { body } else { "" };
        let pairs = [query, form].map(|text| url::form_urlencoded::parse(text.as_bytes()).into_owned());
        let texts =
            json.into_iter().flatten().filter_map(|(key, value)| Some((key, value.as_str()?.to_owned())));
        let is_word = |value: &str| {
            (1..40).contains(&value.len())
                && value.chars().all(|c| c.is_ascii_alphabetic() || "_-.".contains(c))
        };
        let named = pairs
            .into_iter()
            .flatten()
            .chain(texts)
            .filter(|(key, value)| listed(OPERATION_KEYS, key) && is_word(value));
        Some(named.map(|(_, value)| value).collect::<Vec<_>>().join(","))
            .filter(|operation| !operation.is_empty())
    }
}

impl From<&str> for Body {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), is_partial: false }
    }
}
