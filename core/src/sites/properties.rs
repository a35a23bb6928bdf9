//! What holds for the path pattern of any address.

use proptest::prelude::*;
use proptest::sample::select;
use url::Url;

use super::pattern::pattern_of;
use super::words::Values;
use crate::model::properties::{awkward_text, seeded};
use crate::model::text::pattern::percent_encode;

fn id() -> impl Strategy<Value = String> {
    prop_oneof![
        "[0-9]{1,9}",
        "[0-9][0-9a-f]{7}-[0-9a-f]{4}",
        "[a-z]{2,6}%40[a-z]{4}\\.test",
        "[A-Z]{3}[a-zA-Z]{9}7"
    ]
}

fn pattern(address: &str) -> String {
    pattern_of(&Url::parse(&format!("https://shop.test{address}")).unwrap(), &Values::default(), &[])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ids_leave_an_address_and_routes_stay(
        segments in prop::collection::vec((select(&["admin", "orders", "edit", "new", "v2"][..]), prop::option::of(id())), 1..8),
        query in awkward_text(),
        is_in_fragment in any::<bool>(),
    ) {
        let start = if is_in_fragment { "/app/#" } else { "" };
        let path: String = segments.iter().flat_map(|(word, id)| ["/", id.as_deref().unwrap_or(word)]).collect();
        let shape: String = segments.iter().flat_map(|(word, id)| ["/", id.as_ref().map_or(*word, |_| ":id")]).collect();
        prop_assert_eq!(pattern(&format!("{start}{path}?{}", percent_encode(&query))), format!("{start}{shape}"));
    }

    /// Patterns are stored, and shown to a model outside quotes.
    #[test]
    fn a_pattern_holds_only_plain_words(segments in prop::collection::vec(awkward_text(), 0..14)) {
        let found = pattern(&segments.iter().map(|it| format!("/{}", percent_encode(it))).collect::<String>());
        prop_assert!(found.matches('/').count() <= 10, "{}", found);
        prop_assert!(found.chars().all(|c| c.is_ascii_alphanumeric() || "/:#-_.".contains(c)), "{}", found);
    }
}
