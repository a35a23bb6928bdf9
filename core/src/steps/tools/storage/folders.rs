//! Keeps the files that hold credentials inside the host's folders, and private.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::model::text::quote;
use crate::store::files::{cannot_write, create_private_folder};
use crate::tab::Settings;

/// The real path of `name`, which is relative to the download folder, if it lies in one of the host's folders.
fn inside(settings: &Settings, name: &Path) -> Option<PathBuf> {
    let folders = [settings.download_dir()].into_iter().chain(settings.policy.upload_dirs.iter().cloned());
    let folders: Vec<_> = folders.filter_map(|folder| folder.canonicalize().ok()).collect();
    let mut real = folders.iter().filter_map(|folder| folder.join(name).canonicalize().ok());
    real.find(|path| folders.iter().any(|folder| path.starts_with(folder)))
}

/// One message for a file that is missing and one that is elsewhere, so that it tells nothing of the disk.
pub(super) fn find(settings: &Settings, name: &str) -> Result<PathBuf> {
    inside(settings, Path::new(name)).filter(|path| path.is_file()).ok_or_else(|| {
        Error::new(
            Code::NotAllowed,
            format!(
                "there is no file {} in the download folder or the host's upload folders. Put it in one.",
                quote(name, 200)
            ),
        )
    })
}

/// Writes `name` in the download folder, whole or not at all, and gives its path.
pub(in crate::steps::tools) fn save(settings: &Settings, name: &str, content: &Value) -> Result<String> {
    let folder = settings.download_dir();
    create_private_folder(&folder)?;
    let real = folder.canonicalize().map_err(|error| cannot_write(&folder, &error))?;
    let given = Path::new(name);
    let relative = given.strip_prefix(&folder).or(given.strip_prefix(&real)).unwrap_or(given);
    let parts: Vec<_> = relative.components().filter(|part| *part != Component::CurDir).collect();
    let [Component::Normal(file)] = parts[..] else {
        return Err(Error::not_allowed(format!(
            "{} is not a file of the download folder. Give a plain file name.",
            quote(name, 200)
        )));
    };
    let path = real.join(file);
    // A temporary file is made private, and renaming it replaces a link instead of following it.
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(&real)?;
        draft.write_all(format!("{content:#}\n").as_bytes())?;
        draft.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| cannot_write(&path, &error))?;
    Ok(path.display().to_string())
}
