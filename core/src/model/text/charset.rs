//! Text from sites that are not in UTF-8.

use std::collections::BTreeSet;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use once_cell::sync::Lazy;
use percent_encoding::percent_decode_str;
use regex::bytes::Regex;

use super::pattern::percent_encode;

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
    let is_text = ["text/", "json", "xml"].iter().any(|word| kind.contains(word));
    let guessed = || match Encoding::for_bom(bytes) {
        Some((marked, _)) if is_text => Some(marked),
        _ if is_utf8 => Some(UTF_8),
        _ => kind.starts_with("text/").then(|| if is_mostly_utf8(bytes) { UTF_8 } else { WINDOWS_1252 }),
    };
    // A byte order mark overrules what is declared, too.
    Some(in_header.or_else(in_markup).or_else(guessed)?.decode(bytes).0.into_owned())
}

/// Text in a one-byte encoding hardly ever forms a character of UTF-8 by chance.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (whole, broken) = bytes.utf8_chunks().fold((0, 0), |(whole, broken), chunk| {
        let wide = chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        (whole + wide, broken + usize::from(!chunk.invalid().is_empty()))
    });
    whole >= broken
}

/// The address as it would be had its form been sent in UTF-8, and not in the encoding with this label.
pub(crate) fn with_utf8_query(url: &str, label: &str) -> Option<String> {
    let encoding = Encoding::for_label(label.as_bytes())?.output_encoding();
    let recode = |part: &str| {
        let bytes: Vec<u8> = percent_decode_str(&part.replace('+', " ")).collect();
        percent_encode(&encoding.decode_without_bom_handling(&bytes).0)
    };
    let mut url = url::Url::parse(url).ok()?;
    let pairs = url.query()?.split('&').map(|pair| Vec::from_iter(pair.splitn(2, '=').map(recode)).join("="));
    url.set_query(Some(&Vec::from_iter(pairs).join("&")));
    Some(url.into())
}

/// The bytes that a form may send for a character, whatever its page's encoding.
pub(crate) fn in_any_encoding(c: char) -> BTreeSet<Vec<u8>> {
    const LABELS: &str = "utf-8 big5 euc-jp euc-kr gb18030 gbk shift_jis ibm866 koi8-r koi8-u macintosh \
        x-mac-cyrillic windows-874 windows-1250 windows-1251 windows-1252 windows-1253 windows-1254 windows-1255 \
        windows-1256 windows-1257 windows-1258 iso-8859-2 iso-8859-3 iso-8859-4 iso-8859-5 iso-8859-6 iso-8859-7 \
        iso-8859-8 iso-8859-10 iso-8859-13 iso-8859-14 iso-8859-15 iso-8859-16";

    // One that lacks the character sends `&#NNN;`, and so does this.
    let encodings = LABELS.split_whitespace().filter_map(|label| Encoding::for_label(label.as_bytes()));
    encodings.map(|encoding| encoding.encode(c.encode_utf8(&mut [0; 4])).0.into_owned()).collect()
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
            (b"\xff\xfe\xe9\x00", "application/json", Some("é")),
            (b"\xff\xfe\xe9\x00", "audio/mpeg", None),
            (b"\x80", "text/csv", Some("€")),
            (b"\x80 \xc3\xa9", "text/csv", Some("\u{fffd} é")),
            (b"\x89PNG", "image/png", None),
        ] {
            let text = decode_body(bytes, kind, false);
            assert_eq!(text.as_ref().map(|text| text.ends_with(end.unwrap())), end.map(|_| true), "{text:?}");
        }
    }
}
