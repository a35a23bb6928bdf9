//! Files that people write, as their editors save them; and files that only their owner may read.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

use serde_json::Value;

use crate::error::{Code, Error, Result};

/// Reads a JSON file, such as a script. It may be UTF-8 or UTF-16, with or without a byte order mark.
pub fn read_json(path: &Path) -> Result<Value> {
    parse_json(&read_text(path)?).map_err(|error| error.within(path.display()))
}

pub(crate) fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| Error::bad_input(format!("this is not valid JSON: {error}")))
}

/// Reads a text file, such as a macro's code, in the encodings that [`read_json`] takes.
pub fn read_text(path: &Path) -> Result<String> {
    let problem = |cause: &dyn std::fmt::Display| Error::bad_input(format!("{}: {cause}", path.display()));
    let bytes = fs::read(path).map_err(|error| problem(&error))?;
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok();
        text.filter(|_| odd.is_empty())
            .ok_or_else(|| problem(&"the file is cut short or damaged. Save it as UTF-8."))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(u16::from_be_bytes)?,
        // A guess at a legacy encoding could change a password without a word.
        _ => std::str::from_utf8(&bytes).map(str::to_owned).map_err(|error| {
            let line = 1 + bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count();
            problem(&format!("line {line} is not UTF-8. Save the file as UTF-8."))
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| cannot_write(folder, &error))
}

/// Makes `file` in `folder`, unless it is there, so that only its owner can read it.
pub(crate) fn create_private(folder: &Path, file: &Path) -> Result<()> {
    create_private_folder(folder)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // It must not be opened if it exists: closing it would drop the locks that SQLite holds on it.
    match options.write(true).create_new(true).open(file) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(cannot_write(file, &error)),
        _ => Ok(()),
    }
}

/// Replaces the file in one move, so that no reader sees half of it and no link in its place is followed.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
        io::Write::write_all(&mut file, text.as_bytes())?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| cannot_write(path, &error))
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(
        Code::Storage,
        format!("cannot write {}: {error}. Check the folder, or choose another.", path.display()),
    )
}
