//! Tells a GET that does something from one that shows a page about it. The verbs are English.

use super::Field;
use super::sent::OPERATION_KEYS;
use crate::model::text::address::{Component, components, looks_like_id};
use crate::model::text::meaning::{IRREVERSIBLE, listed, says, words};
use crate::model::text::pattern::percent_decode;

/// As the value of `action=`, these act too. In a path they are as often the name of a list.
const OPERATIONS: &str = "trash untrash purge publish unpublish unapprove reject cancel activate deactivate \
    enable disable ban block reset restore archive spam";

/// Whether the address itself gives an order: `?action=trash`, `?delete=7`, `/users/7/delete` or `/remove_item?id=7`.
pub(crate) fn acts_by_get(url: &str) -> bool {
    let parts = components(url.split('#').next().unwrap_or_default());
    let (query, path): (Vec<&Component>, Vec<&Component>) = parts.iter().partition(|it| it.key.is_some());
    let is_verb = |word: &str| IRREVERSIBLE.contains(&word);
    let by_query = query.iter().any(|Component { key, value, .. }| {
        let key = percent_decode(key.as_deref().unwrap_or_default());
        // A list with its controls above and below has `action` and `action2`.
        let key = key.trim_matches(|c: char| !c.is_alphabetic());
        let is_order = || says(value, &IRREVERSIBLE) || words(value).iter().any(|it| listed(OPERATIONS, it));
        is_verb(key) || (listed(OPERATION_KEYS, key) && is_order())
    });
    let Some(last) = path.iter().rposition(|it| !looks_like_id(&it.value)) else { return by_query };
    let name = path[last].value.split('.').next().unwrap_or_default();
    // A capital starts a title, such as "Pay" in a wiki. Inside a name it starts the next word.
    let first = name.split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or_default();
    let names_a_record =
        last + 1 < path.len() || query.iter().any(|it| !it.is_paging() && looks_like_id(&it.value));
    let is_slug = name.split(['-', '_']).count() > 3;
    by_query || is_verb(&name.replace(['-', '_'], "")) || (is_verb(first) && names_a_record && !is_slug)
}

/// Whether it names an operation and guards that with a token against forgery, which a mere view does not need.
pub(crate) fn is_token_operation(fields: &[Field]) -> bool {
    let is_token = |field: &Field| {
        let key = field.key().to_lowercase();
        ["nonce", "csrf", "xsrf", "sesskey", "token"].iter().any(|word| key.contains(word))
    };
    fields.iter().any(is_token) && fields.iter().any(|it| listed(OPERATION_KEYS, it.key()) && it.is_word())
}

#[cfg(test)]
mod tests {
    use super::acts_by_get;

    #[test]
    fn an_order_acts_and_a_mention_does_not() {
        for path in [
            "/users/7/delete/",
            "/delete/7",
            "/log-out",
            "/remove.php?id=3",
            "/deleteUser?id=3",
            "/edit.php?s=x&action=trash",
            "/?delete=7",
        ] {
            assert!(acts_by_get(&format!("http://pay.test{path}")), "{path}");
        }
        for path in [
            "/",
            "/wiki/Apple_Pay",
            "/wiki/Pay",
            "/search?q=remove+stains",
            "/blog/remove-stains",
            "/blog/remove-old-stains-from-wool/1042",
            "/pay/rates",
            "/edit.php?action=-1&post_status=trash&trashed=1",
            "/#/delete",
        ] {
            assert!(!acts_by_get(&format!("http://pay.test{path}")), "{path}");
        }
    }
}
