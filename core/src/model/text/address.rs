//! The parts of an address that can hold a value.

use super::pattern::percent_decode;

/// A path segment or a query value, in the address or in its fragment.
pub(crate) struct Component {
    pub range: std::ops::Range<usize>,
    /// Decoded.
    pub value: String,
    /// For a query value.
    pub key: Option<String>,
}

/// Query keys whose numbers say how to show a list, and name no record.
const PAGING: [&str; 10] = ["page", "p", "limit", "offset", "size", "per_page", "pagesize", "o", "sort", "v"];

impl Component {
    pub fn is_paging(&self) -> bool {
        self.value.parse::<u32>().is_ok()
            && self.key.as_ref().is_some_and(|key| PAGING.contains(&key.to_lowercase().as_str()))
    }

    /// Where it stands: the path up to it, or the path and its key, with its value.
    pub fn place(&self, url: &str) -> String {
        match &self.key {
            Some(key) => format!("{}?{key}={}", url.split('?').next().unwrap_or_default(), self.value),
            None => url[..self.range.end].to_owned(),
        }
    }
}

/// A number, or a code with digits in it. "v2" and "step3" are words.
pub(crate) fn looks_like_id(token: &str) -> bool {
    let digits = token.chars().filter(char::is_ascii_digit).count();
    let is_code = token.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_code && digits > 0 && (digits == token.len() || digits >= 3 || token.len() >= 8)
}

/// The address up to its query and its fragment.
pub(crate) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

pub(crate) fn components(url: &str) -> Vec<Component> {
    let after_scheme = url.find("://").map_or(0, |at| at + 3);
    let mut at = url[after_scheme..].find(['/', '?', '#']).map_or(url.len(), |offset| after_scheme + offset);
    let mut found = Vec::new();
    while let Some(separator) = url[at..].chars().next() {
        let in_query = matches!(separator, '?' | '&');
        let ends: &[char] = if in_query { &['&', '#'] } else { &['/', '?', '#'] };
        let end = url[at + 1..].find(ends).map_or(url.len(), |offset| at + 1 + offset);
        let text = &url[at + 1..end];
        found.push(match text.split_once('=').filter(|_| in_query) {
            Some((key, value)) => Component {
                range: end - value.len()..end,
                value: percent_decode(&value.replace('+', " ")),
                key: Some(key.to_owned()),
            },
            None => Component { range: at + 1..end, value: percent_decode(text), key: None },
        });
        at = end;
    }
    found.retain(|component| !component.value.is_empty());
    found
}

pub(crate) fn replace_components(
    url: &str,
    mut replacement: impl FnMut(&Component) -> Option<String>,
) -> String {
    let mut url = url.to_owned();
    for component in components(&url).iter().rev() {
        if let Some(text) = replacement(component) {
            url.replace_range(component.range.clone(), &text);
        }
    }
    url
}
