use super::Lifts;
use crate::model::memory::recording::Facts;
use crate::model::text::address::components;
use crate::model::text::template::{Syntax, escape, slots};

/// Typed values, a line each, and then an address or a name that they may recur in.
pub(crate) fn address(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (values, text) = input.rsplit_once('\n').unwrap_or(("", &input));
    let mut lifts = Lifts::default();
    for value in values.split('\n').take(4) {
        lifts.typed(value, &Facts::default());
    }
    assert!(components(text).is_sorted_by(|one, next| one.range.end < next.range.start));
    for syntax in [Syntax::Text, Syntax::Url, Syntax::Css] {
        let template = lifts.apply(&escape(text), syntax);
        // No text of the page's has become a slot.
        assert!(slots(&template).all(|slot| lifts.args.contains_key(slot.name)));
    }
}
