//! The small languages. An input of several parts has one on each line.

use crate::flows::Intent;
use crate::model::requests::{Answer, Exchange, RequestPattern, Sent, find_value};
use crate::model::text::naming::{identifier, slug};
use crate::model::text::pattern::{UrlGlob, origin_matches, regex};
use crate::model::text::template::{Part, Syntax, Writer, escape, fill, literal, parts};
use crate::model::text::{fitting, quote};
use crate::page::Chord;

pub(super) fn template(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert_eq!(literal(&escape(&text)).as_deref(), Some(&*text));
    let mut written = Writer::default();
    for part in parts(&text) {
        match part {
            Part::Text(text) => written.text(text),
            Part::Slot(slot) => written.slot(slot),
        }
    }
    for syntax in [Syntax::Text, Syntax::Url, Syntax::Css, Syntax::Script, Syntax::Regex] {
        let filled = |template| fill(template, syntax, &mut |slot| Ok(format!("<{slot}>"))).unwrap();
        assert_eq!(filled(&written.0), filled(&text));
    }
}

pub(super) fn pattern(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (pattern, url) = text.split_once('\n').unwrap_or((&text, ""));
    _ = (
        regex(pattern).map(|regex| regex.is_match(url)),
        RequestPattern::parse(pattern),
        origin_matches(pattern, url),
    );
    if let Ok(glob) = UrlGlob::new(pattern) {
        let is_plain = pattern.starts_with("http://") && !pattern.contains('#');
        assert!(glob.matches(pattern) || !is_plain, "an address matches itself");
        glob.matches(url);
    }
}

pub(super) fn request(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (content_type, body) = text.split_once('\n').unwrap_or(("", &text));
    let sent = Sent::new("POST", "https://a.test/", content_type, body.into());
    _ = (Exchange::of(&sent).kind(), find_value(sent.fields(), content_type), Answer::read(body));
    assert!(!sent.only_reads(&[]) || body.contains('{'), "only a GraphQL query reads");
}

pub(super) fn key(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let chord = Chord::parse(&text);
    assert!(chord.is_ok() || text.chars().count() != 1, "each character is a key");
}

pub(super) fn page_text(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert!(!quote(&text, 40).contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')));
    let end = fitting(&text, 10);
    assert!(text.is_char_boundary(end) && (end > 0 || text.is_empty()));
    assert!(!identifier(&text, "value").contains(['}', '.']) && !slug(&text).contains(['/', '.', ' ']));
    let (asked, stored) = text.split_once('\n').unwrap_or((&text, &text));
    let closeness = Intent::of(asked).closeness(&Intent::of(stored));
    assert!(closeness.is_none_or(|closeness| closeness.score.is_finite()));
}
