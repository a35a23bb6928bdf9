//! URL globs, regular expressions and origins.

use regex::{Regex, RegexBuilder};
use url::Url;

use super::quote;
use crate::error::{Error, Result};
use crate::model::limits::{COMPILED_PATTERN, PATTERN};

/// A caller's regular expression. The engine never backtracks: its time is linear in the text.
pub(crate) fn regex(pattern: &str) -> Result<Regex> {
    PATTERN.check(pattern.len())?;
    compile(pattern)
}

fn compile(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).size_limit(COMPILED_PATTERN.most as usize).build().map_err(|error| {
        if matches!(error, regex::Error::CompiledTooBig(_)) {
            return COMPILED_PATTERN.refusal();
        }
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::bad_input(format!("{} is not a regular expression: {cause}", quote(pattern, 80)))
    })
}

/// A URL pattern: `*` stays within a path segment and `**` does not. One that starts with `/` is matched
/// against the path. The query counts only if the pattern has a `?`.
#[derive(Clone)]
pub(crate) struct UrlGlob {
    regex: Regex,
    with_query: bool,
}

impl UrlGlob {
    pub fn new(glob: &str) -> Result<Self> {
        PATTERN.check(glob.len())?;
        let any_segment = |part: &str| part.split('*').map(regex::escape).collect::<Vec<_>>().join("[^/]*");
        let body = glob.split("**").map(any_segment).collect::<Vec<_>>().join(".*");
        let start = match glob {
            _ if glob.starts_with('/') => "[^/]*//[^/]*",
            _ if glob.contains("://") => "",
            _ => ".*",
        };
        Ok(Self { regex: compile(&format!("^{start}{body}$"))?, with_query: glob.contains('?') })
    }

    pub fn matches(&self, url: &str) -> bool {
        let ends: &[char] = if self.with_query { &['#'] } else { &['?', '#'] };
        let url = url.split(ends).next().unwrap_or_default();
        self.regex.is_match(url) || self.regex.is_match(&percent_decode(url))
    }
}

/// Whether `text` fits a pattern in which `*` is anything but a slash.
pub(crate) fn fits_glob(glob: &str, text: &str) -> bool {
    let fits = |(glob, text): (&str, &str)| {
        let mut pieces = glob.split('*');
        let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back());
        let Some(rest) = text.strip_prefix(first) else { return false };
        let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
        rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
    };
    glob.split('/').count() == text.split('/').count() && glob.split('/').zip(text.split('/')).all(fits)
}

pub(crate) fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Encodes everything but the characters that mean nothing anywhere in a URL.
pub(crate) fn percent_encode(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}

/// `https://shop.test:8443` for any URL on that site, and `None` for one with no site, such as `about:blank`.
pub(crate) fn origin_of(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

/// What follows the slash after the host. It takes templates too, whose slots a URL parser would encode.
pub(crate) fn after_host(url: &str) -> Option<&str> {
    url.splitn(4, '/').nth(3)
}

/// An origin as a caller gave it, in its one spelling.
pub(crate) fn parse_origin(text: &str) -> Result<String> {
    origin_of(text).ok_or_else(|| {
        Error::bad_input(format!("{} is not an origin such as \"https://shop.test\"", quote(text, 80)))
    })
}

/// Whether `origin` is `allowed`, which may stand for subdomains: `https://*.shop.test`.
pub(crate) fn origin_matches(allowed: &str, origin: &str) -> bool {
    let Some(allowed) = origin_of(allowed) else { return false };
    match allowed.split_once("*.") {
        Some((scheme, domain)) => origin
            .strip_prefix(scheme)
            .and_then(|host| host.strip_suffix(domain))
            .is_some_and(|sub| sub.ends_with('.')),
        None => allowed == origin,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_respect_segments_and_queries() {
        let matches = |glob, url| UrlGlob::new(glob).unwrap().matches(url);
        assert!(matches("**/login", "https://a.test/app/login?next=/x"));
        assert!(matches("/users/*/edit", "https://a.test/users/7/edit#top"));
        assert!(matches("/users/zoë", "https://a.test/users/zo%C3%AB"));
        assert!(matches("**/find?q=*", "https://a.test/find?q=1"));
        assert!(!matches("/users/*", "https://a.test/users/7/edit"));
        assert!(!matches("/login", "https://a.test/app/login"));
        assert!(!matches("**/login", "https://a.test/home?next=/login"));
        assert!(!matches("**/a.b", "https://a.test/axb"));
    }

    #[test]
    fn a_wildcard_origin_covers_subdomains_only() {
        assert!(origin_matches("https://*.shop.test", "https://pay.shop.test"));
        assert!(origin_matches("HTTPS://Shop.test:443/", "https://shop.test"));
        assert!(!origin_matches("https://*.shop.test", "https://evilshop.test"));
        assert!(!origin_matches("https://*.shop.test", "http://pay.shop.test"));
        assert!(!origin_matches("https://shop.test", "https://shop.test.evil.test"));
    }
}
