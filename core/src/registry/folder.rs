//! A registry's files: `registry.json`, and `flows/NAME.json`. Whoever can write there is not trusted.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::Entry;
use crate::error::{Code, Error, Result};
use crate::model::parse::parse;
use crate::model::script::step::{FORMAT, check_format};
use crate::model::text::quote;
use crate::model::to_json;
use crate::store::files;

const MANIFEST: &str = "registry.json";
const FLOWS: &str = "flows";
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    id: String,
}

pub(super) struct Folder {
    flows: PathBuf,
    pub id: String,
}

impl Folder {
    /// Gives the registry's id, and whether it is new.
    pub fn create_if_absent(root: &Path) -> Result<(String, bool)> {
        if let Some(manifest) = manifest(root)? {
            return Ok((manifest.id, false));
        }
        let manifest = Manifest { version: FORMAT, id: uuid::Uuid::new_v4().to_string() };
        files::replace(&root.join(MANIFEST), &format!("{:#}\n", to_json(&manifest)))?;
        Ok((manifest.id, true))
    }

    /// `id` is the one that it had when it was joined.
    pub fn open(root: &Path, id: &str) -> Result<Self> {
        if manifest(root)?.is_none_or(|manifest| manifest.id != id) {
            return Err(Error::not_allowed(
                "the registry that was joined is not there now. If that is as it should be, run `wellworn registry \
                 init` on it again.",
            ));
        }
        let flows = root.join(FLOWS);
        if fs::symlink_metadata(&flows).is_ok_and(|found| !found.is_dir()) {
            return Err(Error::not_allowed(format!(
                "the registry's {FLOWS} is a link or a file. Make it a folder."
            )));
        }
        Ok(Self { flows, id: id.to_owned() })
    }

    /// The names of its JSON files, in order. Hidden ones are what editors and file managers leave.
    pub fn names(&self) -> Result<Vec<String>> {
        let listing = match fs::read_dir(&self.flows) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(|error| unreadable(&self.flows, &error))?,
        };
        let files = listing.flatten().map(|file| file.file_name().to_string_lossy().into_owned());
        let mut names: Vec<String> =
            files.filter_map(|file| Some(file.strip_suffix(".json")?.to_owned())).collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        Ok(names)
    }

    pub fn entry(&self, name: &str) -> Result<Option<Entry>> {
        read(&self.path(name)?)?.map(|file| Entry::verified(file, &self.id, name)).transpose()
    }

    pub fn put(&self, name: &str, text: &str) -> Result<()> {
        if text.len() as u64 > LARGEST_FILE {
            return Err(Error::bad_input(format!("{name} is over 1 MB, so no one could pull it.")));
        }
        fs::create_dir_all(&self.flows).map_err(|error| files::cannot_write(&self.flows, &error))?;
        files::replace(&self.path(name)?, text)
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        let is_plain = name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        match is_plain {
            true => Ok(self.flows.join(format!("{name}.json"))),
            false => Err(Error::bad_input(format!("{} cannot be a flow's name.", quote(name, 80)))),
        }
    }
}

fn manifest(root: &Path) -> Result<Option<Manifest>> {
    let checked = |json: Value| parse(&json).and_then(|it: Manifest| check_format(it.version).map(|()| it));
    read(&root.join(MANIFEST))
        .and_then(|json| json.map(checked).transpose())
        .map_err(|error| error.within(MANIFEST))
}

/// A link could lead to any of the reader's files, and a pipe or a device might never end.
fn read(path: &Path) -> Result<Option<Value>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path, &error)),
        Ok(found) if !found.is_file() => Err(Error::not_allowed("it is a link, or not a file. Remove it.")),
        Ok(found) if found.len() > LARGEST_FILE => Err(Error::not_allowed("it is over 1 MB. Remove it.")),
        Ok(_) => files::parse_json(&files::read_text(path)?).map(Some),
    }
}

fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    Error::new(Code::Storage, format!("cannot read {}: {error}. Check its permissions.", path.display()))
}
