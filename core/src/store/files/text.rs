//! The one way that a text file is read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Error, Result};
use crate::model::limits::{Limit, TEXT_FILE};

/// Reads a text file, such as a macro's code. It may be UTF-8 or UTF-16, with or without a byte order mark, and
/// with any line ending.
pub fn read_text(path: &Path) -> Result<String> {
    read_within(TEXT_FILE, path)
}

pub(super) fn read_within(limit: Limit, path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| Error::bad_input(error.to_string()));
    file.and_then(|file| read_from(limit, file)).map_err(|error| error.within(path.display()))
}

pub(super) fn read_from(limit: Limit, input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    // A pipe has no size to ask for.
    let read = input.take(limit.most + 1).read_to_end(&mut bytes);
    limit.check(read.map_err(|error| Error::bad_input(error.to_string()))?).and_then(|()| decode(&bytes))
}

fn decode(bytes: &[u8]) -> Result<String> {
    // A guess at a legacy encoding could change a password without a word.
    let unmarked = match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_damaged) = Encoding::decode(unmarked, bytes);
    let text = tidy(&text);
    // PowerShell's `>>` adds UTF-16 to any file, and its ASCII passes for UTF-8 with NULs in between.
    let spaced_out = text.as_bytes().windows(3).position(|it| matches!(it, [0, 1..=0x7f, 0]));
    let damage = is_damaged.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    match damage.into_iter().chain(spaced_out).min() {
        None => Ok(text),
        Some(at) => Err(Error::bad_input(format!(
            "line {} is not {}. Save the file as UTF-8.",
            line_at(&text, at),
            encoding.name()
        ))),
    }
}

/// Without what only the saving added. Files that were joined have a mark at each seam, and old Windows programs
/// end a file with Ctrl-Z.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n")
}

/// The number of the line that has this byte, from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn what_saving_added_is_dropped() {
        assert_eq!(
            decode("\u{feff}\u{feff}a\r\n\u{feff}é\r\u{fffd}\u{1a}".as_bytes()).unwrap(),
            "a\né\n\u{fffd}"
        );
    }

    #[test]
    fn bytes_that_are_not_text_are_refused_with_their_line() {
        let utf32: Vec<u8> = "\u{feff}abc".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        for (bytes, said) in [
            (b"a\rb\rcaf\xe9".to_vec(), "line 3 is not UTF-8."),
            ([&b"a=1\r\n"[..], &utf16("b=2\r\n")].concat(), "line 2 is not UTF-8."),
            ([utf16("\u{feff}a\nb"), vec![b'c']].concat(), "line 2 is not UTF-16LE."),
            ([utf16("a\n\n"), vec![0, 0xd8, b'c', 0]].concat(), "line 3 is not UTF-16LE."),
            (utf32, "line 1 is not UTF-16LE."),
        ] {
            let error = decode(&bytes).unwrap_err().to_string();
            assert!(error.starts_with(said), "{bytes:?}: {error}");
        }
    }
}
