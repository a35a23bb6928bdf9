//! Names a kind of request, in a form that a person can read and a flow can store.

use super::sent::OPERATION_KEYS;
use super::{Exchange, Field, Sent};
use crate::error::{Error, Result};
use crate::model::text::address::{Component, looks_like_id, replace_components, without_query};
use crate::model::text::meaning::listed;
use crate::model::text::pattern::{UrlGlob, after_host, fits_glob};
use crate::model::text::quote;

const WITH: &str = " with ";

/// A method, a URL glob, perhaps an operation, and perhaps marks: fields that it must have, with or without a value.
/// `POST /api/search`, `POST /account#save`, `POST /index.php with query:route=/posts/*, json:/status`.
#[derive(Clone)]
pub(crate) struct RequestPattern {
    method: String,
    glob: UrlGlob,
    operation: Option<String>,
    marks: Vec<(String, Option<String>)>,
}

impl RequestPattern {
    pub fn parse(text: &str) -> Result<Self> {
        let (request, marks) = text.trim().split_once(WITH).unwrap_or((text.trim(), ""));
        let is_method = |(method, _): &(&str, &str)| method.bytes().all(|byte| byte.is_ascii_alphabetic());
        let Some((method, glob)) = request.split_once(' ').filter(is_method) else {
            return Err(Error::bad_input(format!(
                "{} is not a method and a URL pattern, such as \"POST /api/search\"",
                quote(text, 80)
            )));
        };
        let split = |text: &str, at| match text.trim().split_once(at) {
            Some((before, after)) => (before.to_owned(), Some(after.to_owned())),
            None => (text.trim().to_owned(), None),
        };
        let (glob, operation) = split(glob, '#');
        let marks = marks.split(", ").filter(|mark| !mark.is_empty()).map(|mark| split(mark, '=')).collect();
        Ok(Self { method: method.to_ascii_uppercase(), glob: UrlGlob::new(&glob)?, operation, marks })
    }

    pub fn method(&self) -> &str {
        &self.method
    }

    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    pub fn is_for(&self, method: &str, url: &str) -> bool {
        self.method == method && self.glob.matches(url)
    }

    pub fn matches(&self, request: &Sent) -> bool {
        self.is_for(&request.method, &request.url)
            && self.is_met_by(|| request.operation(), || request.fields())
    }

    /// Reading a body takes time, so each part of it is asked for only if the pattern needs it.
    pub(super) fn is_met_by<'a>(
        &self,
        operation: impl FnOnce() -> Option<String>,
        fields: impl Fn() -> &'a [Field],
    ) -> bool {
        let has = |(at, value): &(String, Option<String>)| {
            fields().iter().any(|field| {
                fits_glob(at, &field.at) && value.as_ref().is_none_or(|value| fits_glob(value, &field.value))
            })
        };
        (self.operation.is_none() || self.operation == operation()) && self.marks.iter().all(has)
    }
}

/// The pattern of requests like this one. `varies` picks the parts, besides ids, that another run may have otherwise.
pub(crate) fn pattern_of(exchange: &Exchange, path: &str, varies: impl Fn(&str) -> bool) -> String {
    let operation = exchange.line.operation.as_deref();
    let named = operation.filter(|it| !varies(it)).map(|it| format!("#{it}")).unwrap_or_default();
    let is_named = |field: &Field| operation.is_some_and(|it| it.split(',').any(|it| it == field.value));
    let wild = |it: &Component| (looks_like_id(&it.value) || varies(&it.value)).then(|| "*".to_owned());
    let routes =
        exchange.fields.iter().filter(|field| field.is_route() && !is_named(field) && !varies(&field.value));
    let marks = routes.map(|Field { at, value }| format!("{at}={}", replace_components(value, wild)));
    with_marks(&format!("{} {path}{named}", exchange.line.method), marks.take(2))
}

pub(crate) fn with_marks(pattern: &str, marks: impl IntoIterator<Item = String>) -> String {
    marks.into_iter().fold(pattern.to_owned(), |pattern, mark| {
        let joint = if pattern.contains(WITH) { ", " } else { WITH };
        pattern + joint + &mark
    })
}

impl Field {
    /// Whether it tells one address which of its jobs is meant.
    pub fn is_route(&self) -> bool {
        let key = self.key().trim_start_matches('@');
        let is_outermost = self.at.matches(['/', '[']).count() <= usize::from(self.at.starts_with("json:"));
        let is_path = self.value.starts_with('/') && !self.value.contains([' ', ',', '?', '$']);
        let routes = key.ends_with("route") || listed("controller endpoint operationName", key);
        is_outermost && ((routes && is_path) || ((routes || listed(OPERATION_KEYS, key)) && self.is_word()))
    }
}

impl Exchange {
    /// Its pattern with the host, as far as the request alone tells.
    pub fn kind(&self) -> String {
        let url = without_query(&self.line.url);
        let path = format!("/{}", after_host(url).unwrap_or_default());
        let host = url.strip_suffix(&path).unwrap_or(url);
        let path = replace_components(&path, |it| looks_like_id(&it.value).then(|| "*".to_owned()));
        pattern_of(self, &format!("{host}{path}"), |_| false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_tell_apart_the_jobs_of_one_address() {
        let sent =
            |query: &str, body: &str| Sent::new("POST", &format!("http://a/i.php?{query}"), "", body.into());
        let post = sent("rest_route=%2Fposts%2F34", r#"{"status": "live"}"#);
        let text = pattern_of(&Exchange::of(&post), "/i.php", |_| false);
        assert_eq!(text, "POST /i.php with query:rest_route=/posts/*");
        let pattern = RequestPattern::parse(&with_marks(&text, ["json:/status".to_owned()])).unwrap();
        assert!(pattern.matches(&sent("rest_route=/posts/9", r#"{"status": "draft"}"#)));
        assert!(!pattern.matches(&sent("rest_route=/posts/9/autosaves", r#"{"status": "draft"}"#)));
        assert!(!pattern.matches(&sent("rest_route=/posts/9", "{}")));
    }
}
