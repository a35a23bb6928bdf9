//! Replaces a secret with its slot, in every spelling that a page or a request is likely to give it.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use encoding_rs::WINDOWS_1252;
use regex::{Regex, RegexBuilder};

use crate::model::text::charset::in_any_encoding;
use crate::model::text::template::{Slot, SlotKind};

/// A shorter secret is replaced only where it stands as a word, or every result would be in shreds.
const SHORT: usize = 6;
/// The start of a secret counts from this length, where a digest has cut the rest off.
const TELLING_START: usize = 8;

#[derive(Clone, Default)]
pub(super) struct KnownSecrets {
    /// The longest first, since one secret may hold another.
    secrets: Vec<Known>,
}

#[derive(Clone)]
struct Known {
    value: String,
    slot: String,
    /// Absent for a value too long to spell out, which is then matched as it is.
    spellings: Option<Regex>,
}

impl Known {
    fn is(&self, name: &str, value: &str) -> bool {
        self.value == value && self.slot.contains(name)
    }
}

impl KnownSecrets {
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.secrets.iter().any(|known| known.is(name, value))
    }

    pub fn remove(&mut self, name: &str, value: &str) {
        self.secrets.retain(|known| !known.is(name, value));
    }

    pub fn add(&mut self, name: &str, value: &str) {
        if value.is_empty() || self.has(name, value) {
            return;
        }
        let edge = |c: Option<char>| {
            if value.len() < SHORT && c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" }
        };
        // A field may group a long secret, or change its case.
        let is_long = value.len() >= TELLING_START;
        let spelt = format!(
            "{}{}{}",
            edge(value.chars().next()),
            value.chars().map(spellings).collect::<Vec<_>>().join(if is_long { "[ ./-]?" } else { "" }),
            edge(value.chars().last())
        );
        let spelt = if is_long { format!("(?i:{spelt})") } else { spelt };
        let pattern = [spelt].into_iter().chain(in_base64(value)).collect::<Vec<_>>().join("|");
        let spellings = RegexBuilder::new(&pattern).size_limit(64 << 20).build().ok();
        self.secrets.push(Known {
            value: value.to_owned(),
            slot: Slot { kind: SlotKind::Secret, name }.to_string(),
            spellings,
        });
        self.secrets.sort_by_key(|known| std::cmp::Reverse(known.value.len()));
    }

    pub fn redact(&self, text: &str) -> String {
        self.redact_noting(text, |_, _| {})
    }

    /// `note` gets each slot that is put in, and the spelling that it replaces.
    pub fn redact_noting(&self, text: &str, mut note: impl FnMut(&str, &str)) -> String {
        // Slots are left alone: a secret may be spelt like its own name.
        let slots = self
            .secrets
            .iter()
            .flat_map(|known| text.match_indices(&known.slot).map(|(at, slot)| (at..at + slot.len(), slot)));
        let mut found: Vec<(std::ops::Range<usize>, &str)> = slots.collect();
        for Known { value, slot, spellings } in &self.secrets {
            let whole: Vec<_> = match spellings {
                Some(spellings) => spellings.find_iter(text).map(|it| it.range()).collect(),
                None => text.match_indices(value).map(|(at, _)| at..at + value.len()).collect(),
            };
            let cut_short = text.match_indices('…').filter_map(|(end, _)| {
                let mut starts = value
                    .char_indices()
                    .rev()
                    .map(|(at, _)| &value[..at])
                    .filter(|start| start.len() >= TELLING_START);
                starts.find(|start| text[..end].ends_with(start)).map(|start| end - start.len()..end)
            });
            found.extend(whole.into_iter().chain(cut_short).map(|range| (range, slot.as_str())));
        }
        found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut redacted, mut done) = (String::new(), 0);
        for (range, slot) in found {
            if range.end > done {
                let start = range.start.max(done);
                redacted.extend([&text[done..start], slot]);
                if &text[start..range.end] != slot {
                    note(slot, &text[start..range.end]);
                }
                done = range.end;
            }
        }
        redacted + &text[done..]
    }
}

/// A byte percent-encoded (once or twice), or as it reads where its encoding is not known.
fn byte_spellings(byte: u8) -> String {
    let misread = WINDOWS_1252.decode_without_bom_handling(&[byte]).0.into_owned();
    let lost = if byte.is_ascii() { "" } else { r"\x{fffd}" };
    format!(r"(?:%(?:25)?{byte:02x}|[\x{byte:02x}{}{lost}])", regex::escape(&misread))
}

/// One character as itself, as its bytes in any encoding, escaped in JSON, or as an HTML reference.
fn spellings(c: char) -> String {
    if c.is_ascii_alphanumeric() {
        return c.to_string();
    }
    let bytes = if c.is_ascii() {
        format!("%(?:25)?{:02x}", u32::from(c))
    } else {
        let mut encoded = Vec::from_iter(in_any_encoding(c));
        // The first that fits is taken, and one may start another.
        encoded.sort_by_key(|bytes| std::cmp::Reverse(bytes.len()));
        let spell = |bytes: Vec<u8>| String::from_iter(bytes.into_iter().map(byte_spellings));
        Vec::from_iter(encoded.into_iter().map(spell)).join("|")
    };
    let unicode: String = c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let special = match c {
        ' ' => r"|\+",
        '\n' => r"|\\+n| ",
        '\t' => r"|\\+t| ",
        '\r' => r"|\\+r",
        '\u{8}' => r"|\\+b",
        '\u{c}' => r"|\\+f",
        '\u{a0}' => "|&nbsp;",
        '\'' => "|&apos;",
        '&' => "|&amp;",
        '<' => "|&lt;",
        '>' => "|&gt;",
        '"' => "|&quot;",
        // A template doubles it before a brace.
        '$' => r"|\$\$",
        _ => "",
    };
    let (plain, code) = (regex::escape(&c.to_string()), u32::from(c));
    // A form sends each line break as CRLF.
    let before = if c == '\n' { spellings('\r') + "?" } else { String::new() };
    format!(r"{before}(?:(?i:{bytes}|{unicode}|&#0*{code};|&#x0*{code:x};){special}|\\*{plain})")
}

/// What is certain of the value's base64, at each of the three places where it can start in a longer text.
fn in_base64(value: &str) -> impl Iterator<Item = String> {
    let shifts = if value.len() < SHORT { 0..0 } else { 0..3 };
    shifts.flat_map(move |shift: usize| {
        let bytes = [&[0; 2][..shift], value.as_bytes()].concat();
        let certain = (shift * 8).div_ceil(6)..bytes.len() * 8 / 6;
        [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].map(|alphabet| {
            alphabet.encode(&bytes)[certain.clone()]
                .replace('+', r"(?:\+|%2[Bb])")
                .replace('/', "(?:/|%2[Ff])")
        })
    })
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    #[test]
    fn every_spelling_becomes_the_slot() {
        let mut redactor = KnownSecrets::default();
        redactor.add("pass", "c\"ö r&se/9");
        for spelling in [
            "c\"ö r&se/9",
            "c%22%C3%B6+r%26se%2F9",
            "c%22%c3%b6%20r&se/9",
            r#"c\"\u00f6 r&se\/9"#,
            "c&quot;ö r&amp;se/9",
            "c%22%F6+r%26se%2F9",
            "c%22%26%23246%3B+r%26se%2F9",
            "c\"Ã¶ r&se/9",
        ] {
            assert_eq!(redactor.redact(&format!("<{spelling}>")), "<${SECRET:pass}>");
        }
        for before in ["", "a", "u:", "me:"] {
            assert!(
                redactor
                    .redact(&BASE64_STANDARD.encode(format!("{before}c\"ö r&se/9!")))
                    .contains("${SECRET:pass}")
            );
        }
        redactor.add("note", "it's\nhere");
        assert_eq!(redactor.redact("it%27s%0D%0Ahere it&apos;s\\r\\nhere"), "${SECRET:note} ${SECRET:note}");
        redactor.add("key", "ab12cd34");
        assert_eq!(redactor.redact("AB12-CD34"), "${SECRET:key}");
        assert_eq!(redactor.redact("= c\"ö r&se…"), "= ${SECRET:pass}…");
    }

    #[test]
    fn slots_and_longer_words_are_left_alone() {
        let mut redactor = KnownSecrets::default();
        redactor.add("pass", "pass");
        assert_eq!(redactor.redact("pass password ${SECRET:pass}"), "${SECRET:pass} password ${SECRET:pass}");
    }
}
