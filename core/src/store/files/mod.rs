//! Files that people write, as their editors save them; and files that only their owner may read.

mod json;
mod text;

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

pub(crate) use json::{Members, malformed, on_its_line, parse_json, with_json_within};
pub use json::{read_json, with_json_file, with_json_from};
pub(crate) use text::line_at;
pub use text::read_text;

use crate::error::{Code, Error, Result};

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
        #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode to set"))]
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
