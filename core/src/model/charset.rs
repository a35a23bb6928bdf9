//! Text from sites that are not in UTF-8.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use once_cell::sync::Lazy;
use regex::bytes::Regex;

/// How far into a document a browser looks for its encoding.
const PRESCAN: usize = 1024;

/// The body as text, or `None` if it is not text. `is_cut` says that it may end inside a character.
pub(crate) fn decode_body(bytes: &[u8], content_type: &str, is_cut: bool) -> Option<String> {
    static DECLARATION: Lazy<Option<Regex>> = Lazy::new(|| {
        Regex::new(r#"(?i-u)<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*["']?([\w.:-]+)"#).ok()
    });

    let kind = content_type.to_ascii_lowercase();
    let label = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let in_header = label.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let in_markup = || {
        let declaration = DECLARATION.as_ref().filter(|_| kind.contains("html") || kind.contains("xml"))?;
        let found = declaration.captures(&bytes[..bytes.len().min(PRESCAN)])?;
        // What could be read as ASCII is not the UTF-16 that it may claim to be.
        Encoding::for_label(&found[1]).map(Encoding::output_encoding)
    };
    let is_utf8 = std::str::from_utf8(bytes).err().is_none_or(|error| is_cut && error.error_len().is_none());
    let is_text = kind.starts_with("text/");
    let encoding =
        in_header.or_else(in_markup).or(is_utf8.then_some(UTF_8)).or(is_text.then_some(WINDOWS_1252));
    // A byte order mark overrules all of these.
    Some(encoding?.decode(bytes).0.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_read_in_the_encoding_that_it_declares() {
        for (bytes, kind, end) in [
            (&b"\x95\x5c"[..], "text/plain; Charset=\"Shift_JIS\"", Some("表")),
            (
                b"<META http-equiv=content-type content='text/html; charset=sjis'>\x95\x5c",
                "text/html",
                Some("表"),
            ),
            (b"<?xml version='1.0' encoding='koi8-r'?>\xc4\xc1", "application/xml", Some("да")),
            (b"<meta charset=utf-16>\xc3\xa9", "text/html", Some("é")),
            (b"<meta charset=sjis>\xc3\xa9", "application/json", Some("é")),
            (b"\xff\xfe\xe9\x00", "text/csv", Some("é")),
            (b"\x80", "text/csv", Some("€")),
            (b"\x89PNG", "image/png", None),
        ] {
            let text = decode_body(bytes, kind, false);
            assert_eq!(text.as_ref().map(|text| text.ends_with(end.unwrap())), end.map(|_| true), "{text:?}");
        }
    }
}
