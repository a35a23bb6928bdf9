//! What holds for redaction, whatever the secret is.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use proptest::prelude::*;

use super::spellings::KnownSecrets;
use crate::model::properties::{made_of, seeded};
use crate::model::text::pattern::percent_encode;

const SLOT: &str = "${SECRET:pass}";

fn secret() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "a", "Z", "7", " ", "%", "+", "&", "/", "\\", "\"", "'", "<", ">", "$", "{", ".", "*", "\n", "\r",
        "\t", "\u{8}", "\u{c}", "\u{a0}", "é", "ß", "😀",
    ];
    made_of(PIECES, 6..10)
}

/// It shares no character with any secret, or with any spelling of one.
fn noise() -> impl Strategy<Value = String> {
    made_of(&["Ж", "|", "語", "~"], 0..4)
}

fn knowing(secret: &str) -> KnownSecrets {
    let mut redactor = KnownSecrets::default();
    redactor.add("pass", secret);
    redactor
}

/// As browsers, servers and JSON write it.
fn spellings(secret: &str) -> Vec<String> {
    let in_json = |text: &str| {
        let quoted = serde_json::to_string(text).unwrap();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let in_html = |apostrophe| {
        let marks = [
            ("&", "&amp;"),
            ("<", "&lt;"),
            (">", "&gt;"),
            ("\"", "&quot;"),
            ("'", apostrophe),
            ("\u{a0}", "&nbsp;"),
        ];
        marks.iter().fold(secret.to_owned(), |text, (mark, name)| text.replace(mark, name))
    };
    let in_ascii =
        |unit: u16| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04X}") };
    vec![
        secret.to_owned(),
        percent_encode(secret),
        percent_encode(&percent_encode(secret)),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        percent_encode(&secret.replace("\r\n", "\n").replace('\n', "\r\n")),
        in_json(secret),
        in_json(&in_json(secret)),
        in_json(secret).encode_utf16().map(in_ascii).collect(),
        in_html("&#39;"),
        in_html("&#x27;"),
        in_html("&apos;"),
    ]
}

proptest! {
    // Each secret is compiled into a large pattern.
    #![proptest_config(ProptestConfig { cases: seeded().cases / 2, ..seeded() })]

    #[test]
    fn each_spelling_becomes_the_slot_and_nothing_else_changes(secret in secret(), before in noise(), after in noise()) {
        let redactor = knowing(&secret);
        let redacted = format!("{before}{SLOT}{after}|{SLOT}");
        for spelling in spellings(&secret) {
            prop_assert_eq!(&redactor.redact(&format!("{before}{spelling}{after}|{spelling}")), &redacted, "{:?}", spelling);
        }
        prop_assert_eq!(&redactor.redact(&redacted), &redacted);
    }

    #[test]
    fn at_most_a_byte_at_each_end_is_left_in_base64(secret in secret(), user in "[a-z]{0,5}") {
        let redactor = knowing(&secret);
        for alphabet in [BASE64_STANDARD, BASE64_URL_SAFE] {
            let redacted = redactor.redact(&alphabet.encode(format!("{user}:{secret}")));
            let (before, after) = redacted.split_once(SLOT).ok_or_else(|| TestCaseError::fail(redacted.clone()))?;
            prop_assert!(before.len() <= ((user.len() + 1) * 8).div_ceil(6) && after.trim_end_matches('=').len() <= 1);
        }
    }

    #[test]
    fn a_secret_that_holds_or_overlaps_another_leaves_no_part((start, shared, end) in ("[a-f]{3,6}", "[g-m]{6}", "[n-z]{3,6}")) {
        let mut redactor = knowing(&shared);
        redactor.add("one", &format!("{start}{shared}"));
        redactor.add("two", &format!("{shared}{end}"));
        prop_assert_eq!(redactor.redact(&format!("<{start}{shared}{end}>")), "<${SECRET:one}${SECRET:two}>");
    }
}
