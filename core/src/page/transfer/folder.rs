//! The download folder. Whatever a file is called, it lands directly in it and replaces nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::model::text::{plural, quote};
use crate::tab::Settings;

/// In bytes. File systems allow 255, and a number may have to be added.
const LONGEST_STEM: usize = 180;
const LONGEST_EXTENSION: usize = 16;

/// A file in the download folder.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Saved")]
pub(crate) struct Saved {
    pub path: String,
    /// It gets a number if the name was taken.
    pub name: String,
    pub bytes: u64,
}

impl std::fmt::Display for Saved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "saved {} ({})", quote(&self.path, usize::MAX), plural(self.bytes as usize, "byte"))
    }
}

pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn of(settings: &Settings) -> Self {
        Self(settings.download_dir())
    }

    /// A caller who gives a path has misunderstood, and is told so. A site's name is mended instead.
    pub fn check_name(name: &str) -> Result<()> {
        if name.contains(['/', '\\']) || name.trim_matches(['.', ' ']).is_empty() {
            let name = quote(name, 80);
            return Err(Error::bad_input(format!(
                "{name} is not a plain file name. Files go in the host's download folder: give no path."
            )));
        }
        Ok(())
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<Saved> {
        self.fill(name, |mut file, _| file.write_all(bytes))
    }

    /// Moves a file in from a folder below this one.
    pub(in crate::page) fn take(&self, name: &str, from: &Path) -> Result<Saved> {
        self.fill(name, |file, path| {
            drop(file);
            // A snap's folder may be on another disk.
            fs::rename(from, path).or_else(|_| fs::copy(from, path).and_then(|_| fs::remove_file(from)))
        })
    }

    fn fill(&self, name: &str, fill: impl FnOnce(File, &Path) -> io::Result<()>) -> Result<Saved> {
        let saved = self.reserve(name).and_then(|(file, name)| {
            let path = self.0.join(&name);
            fill(file, &path).inspect_err(|_| _ = fs::remove_file(&path))?;
            Ok(Saved { bytes: fs::metadata(&path)?.len(), path: path.to_string_lossy().into_owned(), name })
        });
        saved.map_err(|error| {
            let folder = self.0.display();
            Error::new(Code::Storage, format!("cannot save into {folder}: {error}. Check the folder."))
        })
    }

    /// Creates an empty file under the first free name. Creation is exclusive, so it follows no link.
    fn reserve(&self, name: &str) -> io::Result<(File, String)> {
        fs::create_dir_all(&self.0)?;
        let (stem, extension) = safe_parts(name);
        let mut name = format!("{stem}{extension}");
        let mut copies = 0_u64;
        loop {
            match File::create_new(self.0.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => copies += 1,
                created => return created.map(|file| (file, name)),
            }
            name = format!("{stem} ({copies}){extension}");
        }
    }
}

/// The stem and the extension of a name that is an ordinary, visible file on every platform.
fn safe_parts(name: &str) -> (String, String) {
    let is_unsafe = |c: char| {
        c.is_control()
            || r#"/\:*?"<>|"#.contains(c)
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name = name.replace(is_unsafe, "_");
    let name = Some(name.trim_matches(['.', ' '])).filter(|name| !name.is_empty()).unwrap_or("download");
    let dot = name.rfind('.').filter(|at| name.len() - at <= LONGEST_EXTENSION).unwrap_or(name.len());
    let (stem, extension) = name.split_at(dot);
    let stem: String = stem.char_indices().take_while(|(at, _)| *at < LONGEST_STEM).map(|(_, c)| c).collect();
    let first = stem.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_device = matches!(
        first.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    (if is_device { format!("_{stem}") } else { stem }, extension.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_one_ordinary_file_name() {
        let safe = |name| <[String; 2]>::from(safe_parts(name)).concat();
        assert_eq!(safe("../../etc/passwd"), "_.._etc_passwd");
        assert_eq!(safe("C:\\a\n.txt"), "C__a_.txt");
        assert_eq!(safe(".bashrc"), "bashrc");
        assert_eq!(safe(".."), "download");
        assert_eq!(safe("nul.tar.gz"), "_nul.tar.gz");
        assert_eq!(safe(&format!("{}.pdf", "語".repeat(200))), format!("{}.pdf", "語".repeat(60)));
    }
}
