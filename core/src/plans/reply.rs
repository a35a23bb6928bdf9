//! A request and its answer, the same whether a browser made it or Wellworn did.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use scraper::Html;
use serde_json::Value;
use url::Url;

use super::plan::Encoding;

#[derive(Clone)]
pub(super) struct Request {
    pub method: String,
    pub url: Url,
    /// In lower case, and without those that a browser adds by itself.
    pub headers: BTreeMap<String, String>,
    pub payload: Payload,
}

#[derive(Clone)]
pub(super) enum Payload {
    None,
    Fields(Encoding, Vec<Entry>),
    Json(Value),
    Text(String),
}

/// One field of a form, as it is sent.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub name: String,
    /// For a file: its path or its name, or nothing if none was chosen.
    pub value: String,
    pub is_file: bool,
}

impl Entry {
    pub fn text(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), value: value.to_owned(), is_file: false }
    }
}

pub(super) fn file_name(path: &str) -> &str {
    std::path::Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self { method: "GET".to_owned(), url, headers: BTreeMap::new(), payload: Payload::None }
    }

    /// The fields of its query.
    pub fn query(&self) -> Vec<Entry> {
        self.url.query_pairs().map(|(name, value)| Entry::text(&name, &value)).collect()
    }
}

/// The answer at the end of any redirects.
pub(super) struct Reply {
    pub url: Url,
    /// That of the request itself, which may be a redirect.
    pub first_status: u16,
    pub status: u16,
    pub content_type: String,
    pub body: String,
    html: OnceCell<Option<Html>>,
    json: OnceCell<Option<Value>>,
}

impl Reply {
    pub fn new(url: Url, first_status: u16, status: u16, content_type: &str, body: String) -> Self {
        let (content_type, html, json) =
            (content_type.to_ascii_lowercase(), OnceCell::new(), OnceCell::new());
        Self { url, first_status, status, content_type, body, html, json }
    }

    pub fn was_redirected(&self) -> bool {
        (300..400).contains(&self.first_status) && self.first_status != 304
    }

    pub fn html(&self) -> Option<&Html> {
        let is_html = || self.content_type.contains("html") && self.json().is_none();
        self.html.get_or_init(|| is_html().then(|| Html::parse_document(&self.body))).as_ref()
    }

    pub fn json(&self) -> Option<&Value> {
        let is_whole = |value: &Value| value.is_object() || value.is_array();
        self.json.get_or_init(|| serde_json::from_str(&self.body).ok().filter(is_whole)).as_ref()
    }
}
