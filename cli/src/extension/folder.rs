//! The extension's folder in the home, and its registration with the browsers.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde_json::json;
use wellworn_extension::{FILES, ID};

const HOST_NAME: &str = "dev.wellworn.relay";

/// Where each browser keeps its data, under the platform's folder for settings. Chrome's comes first.
const BROWSERS: &[&str] = if cfg!(target_os = "macos") {
    &["Google/Chrome", "Google/Chrome Beta", "Chromium", "Microsoft Edge", "BraveSoftware/Brave-Browser"]
} else {
    &["google-chrome", "google-chrome-beta", "chromium", "microsoft-edge", "BraveSoftware/Brave-Browser"]
};

pub struct Folder {
    home: PathBuf,
    path: PathBuf,
}

impl Folder {
    pub fn in_home(home: &Path) -> Self {
        Self { home: home.to_owned(), path: home.join("extension") }
    }

    /// What the person loads.
    pub fn unpacked(&self) -> PathBuf {
        self.path.join("unpacked")
    }

    /// A link to the running host's socket, whose own path has to be short.
    pub(super) fn socket_link(&self) -> PathBuf {
        self.path.join("socket")
    }

    /// The host that has this locked is the one that sessions reach.
    pub(super) fn lock_file(&self) -> io::Result<File> {
        File::create(self.path.join("lock"))
    }

    /// Gives the manifests by which browsers find the host.
    pub fn install(&self, program: &[OsString], user_data_dir: Option<&Path>) -> io::Result<Vec<String>> {
        self.write_files()?;
        let launcher = self.write_launcher(program)?;
        let manifest = json!({
            "name": HOST_NAME,
            "description": "Wellworn",
            "path": launcher.to_string_lossy(),
            "type": "stdio",
            "allowed_origins": [format!("chrome-extension://{ID}/")],
        });
        let mut manifests = Vec::new();
        for browser in user_data_dir.map_or_else(browser_folders, |folder| vec![folder.to_owned()]) {
            let path = std::path::absolute(browser)?.join(format!("NativeMessagingHosts/{HOST_NAME}.json"));
            write(&path, format!("{manifest:#}\n").as_bytes())?;
            manifests.push(path.to_string_lossy().into_owned());
        }
        // A session that finds no host says which of these has gone.
        let programs = program.iter().map(PathBuf::from).chain([launcher]).filter(|path| path.is_absolute());
        let needs = Vec::from_iter(programs.map(|path| path.display().to_string()).chain(manifests.clone()));
        write(&self.path.join("needs"), needs.join("\n").as_bytes())?;
        Ok(manifests)
    }

    /// Says whether any was not as this version has it.
    pub(super) fn write_files(&self) -> io::Result<bool> {
        let mut was_outdated = false;
        for (name, content) in FILES {
            let path = self.unpacked().join(name);
            if fs::read(&path).ok().as_deref() != Some(content) {
                was_outdated = true;
                write(&path, content)?;
            }
        }
        Ok(was_outdated)
    }

    /// Chrome gives a host no arguments of ours, and a bare environment.
    fn write_launcher(&self, program: &[OsString]) -> io::Result<PathBuf> {
        let own = ["extension".as_ref(), "host".as_ref(), "--home".as_ref(), self.home.as_os_str()];
        let words = program.iter().map(OsString::as_os_str).chain(own).map(OsStrExt::as_bytes);
        let line = shlex::bytes::try_join(words).map_err(io::Error::other)?;
        let path = self.path.join("host");
        write(&path, &[b"#!/bin/sh\nexec ", &line[..], b"\n"].concat())?;
        fs::set_permissions(&path, Permissions::from_mode(0o700)).map(|()| path)
    }
}

/// Those of the browsers that have been run here, or else Chrome's.
fn browser_folders() -> Vec<PathBuf> {
    let settings = dirs::config_dir().unwrap_or_default();
    let present = Vec::from_iter(BROWSERS.iter().map(|name| settings.join(name)).filter(|it| it.is_dir()));
    if present.is_empty() { vec![settings.join(BROWSERS[0])] } else { present }
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path));
    let written = folder.and_then(|()| fs::write(path, content));
    written.map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display())))
}
