use proptest::prelude::*;
use proptest::sample::select;

use super::{awkward_text, made_of, seeded};
use crate::model::requests::{RequestPattern, Sent};
use crate::model::text::pattern::{UrlGlob, origin_matches, origin_of, percent_decode, percent_encode};

/// The rule as the docs give it, by trying every split.
fn fits(glob: &[u8], text: &[u8]) -> bool {
    match glob {
        [] => text.is_empty(),
        [b'*', b'*', rest @ ..] => (0..=text.len()).any(|at| fits(rest, &text[at..])),
        [b'*', rest @ ..] => {
            (0..=text.len()).any(|at| !text[..at].contains(&b'/') && fits(rest, &text[at..]))
        }
        [byte, rest @ ..] => text.first() == Some(byte) && fits(rest, &text[1..]),
    }
}

const PATH: &[&str] = &["/", "/", "a", "b", ".", "+", "(", "$", "é"];

/// A path, and a glob that was made from it and so often matches.
fn path_and_glob() -> impl Strategy<Value = (String, String)> {
    let stand_in = prop::option::weighted(0.4, select(&["*", "*", "**", "", ".", "a"][..]));
    prop::collection::vec((select(PATH), stand_in), 0..8).prop_map(|pieces| {
        let both = pieces.into_iter().map(|(piece, other)| (piece, other.unwrap_or(piece)));
        [("/", "/")].into_iter().chain(both).unzip()
    })
}

fn host() -> impl Strategy<Value = String> {
    made_of(&["shop", "shop.", "pay.", "evil", "a-"], 1..4)
        .prop_map(|name| format!("{}.test", name.trim_matches('.')))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_glob_matches_as_its_rule_says((path, glob) in path_and_glob(), tail in made_of(&["?", "#", "/a"], 0..3)) {
        let tail = if tail.is_empty() { tail } else { format!("?{tail}") };
        let url = format!("https://a.test{}{tail}", path.replace('é', "%C3%A9"));
        let is_match = [&path, &path.replace('é', "%C3%A9")].iter().any(|it| fits(glob.as_bytes(), it.as_bytes()));
        prop_assert_eq!(UrlGlob::new(&glob)?.matches(&url), is_match);
        prop_assert_eq!(UrlGlob::new(&format!("https://a.test{glob}"))?.matches(&url), is_match);
        let elsewhere = UrlGlob::new(&format!("https://b.test{glob}"))?;
        prop_assert!(!elsewhere.matches(&url));
    }

    #[test]
    fn an_encoded_value_is_one_segment_and_never_a_wildcard(value in awkward_text(), other in awkward_text()) {
        let address = |value| format!("https://a.test/users/{}/edit", percent_encode(value));
        prop_assert_eq!(&percent_decode(&percent_encode(&value)), &value);
        prop_assert!(UrlGlob::new("/users/*/edit")?.matches(&address(&value)));
        let is_same = value == other || percent_encode(&value) == other;
        prop_assert_eq!(UrlGlob::new(&address(&value))?.matches(&address(&other)), is_same);
    }

    #[test]
    fn a_request_pattern_needs_its_method_and_its_path((path, glob) in path_and_glob(), method in "GET|POST|PUT") {
        let url = format!("https://a.test{path}?to=/a");
        let sent = Sent::new(&method, &url, "", "".into());
        let is_match = method == "POST" && fits(glob.as_bytes(), path.as_bytes());
        prop_assert_eq!(RequestPattern::parse(&format!("post {glob}"))?.matches(&sent), is_match);
    }

    #[test]
    fn a_wildcard_origin_covers_exactly_the_subdomains(
        domain in host(),
        before in made_of(&["pay", "pay.", "-"], 0..3),
        other in prop::option::weighted(0.3, host()),
        (scheme, port) in ("https?", "|:443|:8443"),
    ) {
        let name = format!("{before}{}", other.as_ref().unwrap_or(&domain));
        let origin = origin_of(&format!("{scheme}://{name}{port}/a")).unwrap();
        let is_usual = scheme == "https" && port != ":8443";
        let is_below = name.ends_with(&format!(".{domain}"));
        prop_assert_eq!(origin_matches(&format!("https://*.{domain}"), &origin), is_usual && is_below);
        prop_assert_eq!(origin_matches(&format!("https://{domain}"), &origin), is_usual && name == domain);
    }
}
