use proptest::prelude::*;
use url::Url;

use super::{awkward_text, seeded};
use crate::model::text::pattern::{percent_decode, regex};
use crate::model::text::template::{Syntax, Writer, escape, fill, literal, parts};

fn filled(template: &str, syntax: Syntax, value: &str) -> String {
    fill(template, syntax, &mut |_| Ok(value.to_owned())).unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn escaped_text_stands_for_itself(text in awkward_text()) {
        prop_assert_eq!(literal(&escape(&text)), Some(text));
    }

    #[test]
    fn written_pieces_never_join(pieces in prop::collection::vec(prop::option::of(awkward_text()), 0..8)) {
        let mut writer = Writer::default();
        for piece in &pieces {
            match piece {
                Some(text) => writer.text(text),
                None => writer.slot("${ARG:x}"),
            }
        }
        let expected: String = pieces.iter().map(|piece| piece.as_deref().unwrap_or("§")).collect();
        prop_assert_eq!(filled(&writer.0, Syntax::Text, "§"), expected);
    }

    #[test]
    fn a_value_stays_text_where_it_lands(value in awkward_text()) {
        prop_assume!(value != "." && value != "..");
        let url = Url::parse(&filled("https://a.test/${ARG:x}/?q=${ARG:x}&z", Syntax::Url, &value))?;
        let segments: Vec<String> = url.path_segments().unwrap().map(percent_decode).collect();
        prop_assert_eq!(segments, [value.as_str(), ""]);
        let query: Vec<String> = url.query_pairs().map(|(_, value)| value.into_owned()).collect();
        prop_assert_eq!(query, [value.as_str(), ""]);

        let pattern = regex(&filled("^${ARG:x}$", Syntax::Regex, &value))?;
        prop_assert!(pattern.is_match(&value) && !pattern.is_match(&(value.clone() + "a")));
        let script = filled("\"${ARG:x}\"", Syntax::Script, &value);
        prop_assert_eq!(serde_json::from_str::<String>(&script)?, value);
    }
}

/// Were each opening to look for its end, these would take hours.
#[test]
fn a_million_openings_are_text() {
    for (opening, ending) in [("${ARG:", ""), ("$${ARG:", "}")] {
        assert_eq!(parts(&(opening.repeat(1_000_000) + ending)).len(), 2_000_000);
    }
}
