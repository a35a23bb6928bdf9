//! Turns an address into its path pattern: `/users/7?tab=2` into `/users/:id`.

use url::Url;

use super::words::{Values, forms, is_common, words};
use crate::model::text::pattern::percent_decode;

const ID: &str = ":id";
const MOST_SEGMENTS: usize = 10;
/// What follows one of these names a record, as what follows a plural does.
const COLLECTIONS: [&str; 18] = [
    "account", "author", "category", "company", "customer", "in", "invite", "member", "org", "p", "people",
    "product", "profile", "tag", "team", "u", "user", "wiki",
];
/// These look like plurals, and what follows them is a section.
const SECTIONS: [&str; 5] = ["settings", "docs", "preferences", "options", "tools"];

/// The parts between slashes, with those of a route in the fragment, where `#` counts as one.
pub(super) fn segments(url: &Url) -> Vec<String> {
    let route =
        url.fragment().map(|fragment| fragment.trim_start_matches('!')).filter(|it| it.starts_with('/'));
    let path = match route {
        Some(route) => {
            format!("{}/#{}", url.path().trim_end_matches('/'), route.split('?').next().unwrap_or_default())
        }
        None => url.path().to_owned(),
    };
    // What follows a semicolon is a parameter, such as a session's id.
    path.split('/').skip(1).map(|part| percent_decode(part.split(';').next().unwrap_or_default())).collect()
}

/// `known` is the origin's patterns so far, which show where its ids go.
pub(super) fn pattern_of(url: &Url, values: &Values, known: &[String]) -> String {
    let (mut pattern, mut before) = (String::new(), "");
    let all = segments(url);
    for segment in all.iter().take(MOST_SEGMENTS) {
        let has_id_here = || {
            let with_id = format!("{pattern}/{ID}");
            !pattern.is_empty() && known.iter().any(|other| other.starts_with(&with_id))
        };
        let is_id = !is_route(segment)
            && (has_id_shape(segment)
                || words(stem(segment)).any(|word| values.has_word(&word) && !is_common(&word))
                || is_collection(before)
                || has_id_here());
        before = if is_id { ID } else { segment };
        pattern.extend(["/", before]);
    }
    pattern
}

/// The segment of a row's link that names the row's record, if one does.
pub(super) fn key_of_row(link: &Url, page: &Url, row: &str) -> Option<String> {
    let (all, here) = (segments(link), segments(page));
    let key = all.iter().rfind(|segment| !is_route(segment) && !here.contains(segment))?;
    let (key_text, row_words) = (words(stem(key)).collect::<String>(), Vec::from_iter(words(row)));
    // In a list of "Widgets" and "Log entries", `widget` and `logentry` are kinds of record.
    let names_a_kind = (1..=3).flat_map(|length| row_words.windows(length)).any(|phrase| {
        let phrase = phrase.concat();
        forms(&phrase).skip(1).any(|singular| singular == key_text)
    });
    let is_menu =
        all.iter().filter(|segment| !segment.is_empty()).count() == 1 && row_words.concat() == key_text;
    (!names_a_kind && !is_menu).then(|| stem(key).to_owned())
}

/// Without an extension such as `.html`.
fn stem(segment: &str) -> &str {
    let is_extension =
        |ending: &str| ["html", "htm", "php", "asp", "aspx", "jsp", "do", "json"].contains(&ending);
    segment.rsplit_once('.').filter(|(_, ending)| is_extension(ending)).map_or(segment, |(stem, _)| stem)
}

/// Whether it is sure to be part of the site's own addresses.
fn is_route(segment: &str) -> bool {
    let stem = stem(segment);
    let is_version =
        stem.strip_prefix('v').is_some_and(|number| number.len() <= 2 && number.parse::<u8>().is_ok());
    matches!(stem, "" | "#" | "oauth2" | "2fa")
        || is_version
        || (!has_id_shape(segment) && words(stem).all(|word| is_common(&word)))
}

fn has_id_shape(segment: &str) -> bool {
    let stem = stem(segment);
    !stem.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '-' | '_'))
        || stem.len() > 24
        || words(stem).count() > 3
        || stem.chars().filter(char::is_ascii_uppercase).count() > 2
}

fn is_collection(segment: &str) -> bool {
    let word = segment.to_lowercase();
    let is_plural = word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending));
    (is_plural && !SECTIONS.contains(&word.as_str())) || COLLECTIONS.contains(&word.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse(&format!("https://shop.test{path}")).unwrap()
    }

    #[test]
    fn ids_and_names_leave_an_address() {
        let mut values = Values::default();
        ["Blue Kettle", "admin"].into_iter().for_each(|value| values.add(value));
        for (path, pattern) in [
            ("", "/"),
            ("/users/7?tab=keys#top", "/users/:id"),
            ("/users/ann/edit", "/users/:id/edit"),
            ("/users/new", "/users/new"),
            ("/admin/auth/user/251/change/", "/admin/auth/user/:id/change/"),
            ("/api/v2/o/3f2b8c1e-9d4a-4c6b-8e2f-1a2b3c4d5e6f", "/api/v2/o/:id"),
            ("/find/blue-kettle", "/find/:id"),
            ("/reset/aBcDeFgH;jsessionid=x", "/reset/:id"),
            ("/to/ann%40shop.test", "/to/:id"),
            ("/blog/why-we-left-the-cloud.html", "/blog/:id"),
            ("/app/#/orders/12?x=1", "/app/#/orders/:id"),
            ("/settings/webhooks", "/settings/webhooks"),
            ("/crew/zed/history", "/crew/:id/history"),
            ("/Account/Login.aspx", "/Account/Login.aspx"),
        ] {
            assert_eq!(pattern_of(&url(path), &values, &["/crew/:id".to_owned()]), pattern);
        }
    }

    #[test]
    fn a_row_names_its_record_unless_it_is_a_kind_or_a_menu() {
        let key = |link, row| key_of_row(&url(link), &url("/admin/"), row);
        assert_eq!(key("/crew/alee/edit", "Ann Lee Edit").as_deref(), Some("alee"));
        assert_eq!(key("/admin/shop/logentry/add/", "Log entries Add Change"), None);
        assert_eq!(key("/gizmos", "Gizmos"), None);
    }
}
