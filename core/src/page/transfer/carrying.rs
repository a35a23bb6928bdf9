//! Carries files to a browser that cannot open them, because it is on another machine or in a container.

use std::path::Path;
use std::time::UNIX_EPOCH;
use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cdp::protocol::dom::SetFileInputFiles;
use crate::error::{Error, Result};
use crate::model::limits::CARRIED;
use crate::model::text::quote;
use crate::page::Page;
use crate::page::calls::{CarryFile, ProbedFiles, StartProbe};
use crate::page::world::Document;

/// In bytes. Services limit the size of a message.
const PART: usize = 512 << 10;

/// A file's size, and when it was last changed, in milliseconds since 1970.
fn stamp(path: &str) -> Result<(u64, u64)> {
    let file = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    let changed = file.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Ok((file.len(), changed.as_millis() as u64))
}

fn unreadable(path: &str, error: &io::Error) -> Error {
    Error::bad_input(format!("{} cannot be read: {error}. Nothing was uploaded.", quote(path, 200)))
}

impl Page {
    /// The browser takes a path that it cannot open for an empty file, and a tunnel hides where it is. So it is given
    /// the paths in a field that the page cannot see, and asked what it finds there.
    pub(super) fn sees_files(&self, document: &Document, files: &[String]) -> Result<bool> {
        if !self.tabs.context(self.deadline())?.may_be_elsewhere() {
            return Ok(true);
        }
        let object_id = document.object_from(StartProbe {}, self.deadline())?;
        let set = document.channel.send(SetFileInputFiles { files: files.to_vec(), object_id });
        let _ = self.tab.answer(&set, self.deadline())?;
        let own = files.iter().map(|path| stamp(path)).collect::<Result<Vec<_>>>()?;
        Ok(document.call(ProbedFiles {}, self.deadline())? == own)
    }

    /// Leaves the files with the page script, for `GiveFiles`.
    pub(super) fn carry_files(&self, document: &Document, files: &[String]) -> Result<()> {
        let stamps = files.iter().map(|path| stamp(path)).collect::<Result<Vec<_>>>()?;
        CARRIED.check(stamps.iter().map(|(size, _)| *size as usize).sum())?;
        for (place, (path, (_, changed))) in files.iter().zip(stamps).enumerate() {
            let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
            let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
            let kind = mime_guess::from_path(path).first_raw().unwrap_or_default();
            for part in bytes.chunks(PART).chain(bytes.is_empty().then_some(&[][..])) {
                let (name, data) = (name.clone().into_owned(), BASE64_STANDARD.encode(part));
                document.call(CarryFile { place, name, kind, changed, data }, self.deadline())?;
            }
        }
        Ok(())
    }
}
