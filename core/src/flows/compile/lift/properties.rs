//! What holds for lifting, whatever was typed and wherever it recurs.

use proptest::prelude::*;
use proptest::sample::select;

use super::Lifts;
use crate::model::memory::recording::Facts;
use crate::model::properties::{awkward_text, made_of, seeded};
use crate::model::text::address::components;
use crate::model::text::pattern::percent_encode;
use crate::model::text::template::{Syntax, escape, fill, slots};

fn after_typing(values: &[String]) -> Lifts {
    let mut lifts = Lifts::default();
    for value in values {
        lifts.typed(value, &Facts { label: Some("Field".to_owned()), ..Facts::default() });
    }
    lifts
}

/// The template with each argument as it was recorded.
fn replayed(lifts: &Lifts, template: &str, syntax: Syntax) -> String {
    fill(template, syntax, &mut |slot| Ok(lifts.args[slot.name].example.clone())).unwrap()
}

fn values() -> impl Strategy<Value = Vec<String>> {
    const VALUES: &[&str] =
        &["ann", "lee", "ann lee", "250", "7", "*", "a$", "{b}", "${x}", "c++", "arg", "zoë"];
    prop::collection::vec(select(VALUES).prop_map(str::to_owned), 1..4)
}

/// The values, among what pages put around them.
fn values_and_text() -> impl Strategy<Value = (Vec<String>, String)> {
    values().prop_flat_map(|values| {
        let around = made_of(&[" ", " ", "$", "{", ":", "*", ", ", "x", "\"", "${"], 0..3);
        let pieces = prop::collection::vec((around, select(values.clone())), 1..4);
        let text =
            pieces.prop_map(|pieces| pieces.into_iter().flat_map(<[String; 2]>::from).collect::<String>());
        (Just(values), text.prop_map(|text| format!("Pay{text}")), any::<bool>()).prop_map(
            |(values, text, is_bare)| (values, if is_bare { text[3..].trim().to_owned() } else { text }),
        )
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_recorded_values_give_the_recorded_text((values, text) in values_and_text()) {
        let lifts = after_typing(&values);
        let template = lifts.apply(&escape(&text), Syntax::Text);
        // A name matches whatever marks it ends in.
        let name = |text: &str| text.trim_end_matches([':', '*', ' ']).to_owned();
        prop_assert_eq!(name(&replayed(&lifts, &template, Syntax::Text)), name(&text), "{}", template);
    }

    #[test]
    fn a_value_is_lifted_where_it_stands_whole_and_nowhere_else(
        value in "[a-z0-9]{3,8}( [a-z]{2,4})?",
        (before, after) in (select(&[" ", " $", " (", " “"][..]), select(&[" ", ". ", ")", "”", ": "][..])),
    ) {
        let lifts = after_typing(std::slice::from_ref(&value));
        let text = |value: &str, longer: &str| format!("Ж{before}{value}{after} Ж{longer} {longer}@Ж");
        let template = lifts.apply(&text(&value, &value), Syntax::Text);
        prop_assert_eq!(fill(&template, Syntax::Text, &mut |_| Ok("new".to_owned()))?, text("new", &value));
    }

    #[test]
    fn an_address_is_lifted_in_its_path_and_query_but_not_where_the_value_stood(value in awkward_text()) {
        let value = format!("a{value}a");
        let encoded = percent_encode(&value);
        let mut lifts = Lifts::default();
        lifts.meet_url(&format!("https://a.test/{encoded}/"));
        lifts.typed(&value, &Facts::default());
        let url = format!("https://a.test/{encoded}/of/{encoded}?q={}&r=x{encoded}", encoded.replace("%20", "+"));
        let template = lifts.apply(&url, Syntax::Url);
        prop_assert_eq!(slots(&template).count(), 2, "{}", template);
        let parts = |url: &str| Vec::from_iter(components(url).into_iter().map(|it| (it.key, it.value)));
        prop_assert_eq!(parts(&replayed(&lifts, &template, Syntax::Url)), parts(&url));
    }

    #[test]
    fn fields_share_an_argument_only_if_they_share_a_value(values in values()) {
        let distinct: std::collections::BTreeSet<&String> = values.iter().collect();
        let lifts = after_typing(&values);
        prop_assert_eq!(lifts.args.len(), distinct.len());
        for value in &values {
            prop_assert_eq!(&replayed(&lifts, lifts.slot_of(value).unwrap(), Syntax::Text), value);
        }
    }
}
