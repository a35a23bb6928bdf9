//! What this home knows of registries and keys. None of it can be set by a registry.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use data_encoding::BASE64URL_NOPAD;
use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};

use super::keys::PublicKey;
use super::location::Location;
use crate::error::{Code, Error, Result};
use crate::model::parse::parse;
use crate::model::script::step::{FORMAT, check_format};
use crate::model::to_json;
use crate::steps::Workspace;
use crate::store::files;

const SETTINGS: &str = "settings.json";
const SIGNING_KEY: &str = "signing.key";
const SECRET_PREFIX: &str = "ed25519-private:";

pub(super) struct Local {
    folder: PathBuf,
    pub settings: Settings,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    version: u32,
    /// The registry that was joined last.
    pub default: Option<String>,
    /// The id that each had when it was joined, by its location.
    pub registries: BTreeMap<String, String>,
    /// By the name that a person here gave each.
    pub trusted: BTreeMap<String, PublicKey>,
}

impl Local {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let folder = workspace.tabs.settings.home.join("registry");
        let path = folder.join(SETTINGS);
        let settings: Settings = match path.exists() {
            true => files::with_json_file(&path, |json| parse(&json))?,
            false => Settings { version: FORMAT, ..Settings::default() },
        };
        check_format(settings.version).map_err(|error| error.within(path.display()))?;
        Ok(Self { folder, settings })
    }

    pub fn write(&self) -> Result<()> {
        files::create_private_folder(&self.folder)?;
        files::replace(&self.folder.join(SETTINGS), &format!("{:#}\n", to_json(&self.settings)))
    }

    /// The registry that was named, or else the default one, with the id that it must have.
    pub fn registry(&self, named: Option<&str>) -> Result<(Location, String)> {
        let location = named.or(self.settings.default.as_deref()).ok_or_else(|| {
            Error::bad_input("there is no registry yet. Run `wellworn registry init FOLDER_OR_GIT_URL`.")
        })?;
        let location = Location::parse(location)?;
        let id = self.settings.registries.get(&location.to_string()).ok_or_else(|| {
            Error::bad_input(format!("{location} has not been joined. Run `wellworn registry init` on it."))
        })?;
        Ok((location, id.clone()))
    }

    /// This home's private key, which is made on first use.
    pub fn signing_key(&self) -> Result<SigningKey> {
        let path = self.folder.join(SIGNING_KEY);
        if !path.exists() {
            files::create_private_folder(&self.folder)?;
            generate(&self.folder, &path).map_err(|error| files::cannot_write(&path, &error))?;
        }
        let problem = |what: &str| Error::new(Code::Storage, format!("{}: {what}", path.display()));
        let mode = fs::metadata(&path).map_err(|error| problem(&error.to_string()))?.permissions();
        if is_shared(&mode) {
            return Err(problem(
                "others can read this private key. Run `chmod 600` on it, or delete it for a new one.",
            ));
        }
        let text = files::read_text(&path)?;
        let seed =
            text.trim().strip_prefix(SECRET_PREFIX).and_then(|it| BASE64URL_NOPAD.decode(it.as_bytes()).ok());
        let seed = seed.and_then(|seed| seed.try_into().ok());
        seed.map(|seed| SigningKey::from_bytes(&seed))
            .ok_or_else(|| problem("this is not a private key. Restore it, or delete it for a new one."))
    }
}

/// A temporary file is its owner's alone from the start. Of two processes that race, the first one's key stands.
fn generate(folder: &Path, path: &Path) -> io::Result<()> {
    let mut seed = [0; ed25519_dalek::SECRET_KEY_LENGTH];
    getrandom::fill(&mut seed).map_err(|error| io::Error::other(error.to_string()))?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{SECRET_PREFIX}{}", BASE64URL_NOPAD.encode(&seed))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn is_shared(permissions: &fs::Permissions) -> bool {
    std::os::unix::fs::PermissionsExt::mode(permissions) & 0o077 != 0
}

#[cfg(not(unix))]
fn is_shared(_: &fs::Permissions) -> bool {
    false
}
