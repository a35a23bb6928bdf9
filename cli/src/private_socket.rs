//! A socket that only its owner can open, found by a link in the home folder.
//!
//! The home's own path may be too long for a socket's, and so may `TMPDIR`.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = "wellworn.socket-";

/// Gives the listener, the folder that it is in, and the path for the link.
pub fn bind() -> io::Result<(UnixListener, TempDir, PathBuf)> {
    let folder = tempfile::Builder::new()
        .prefix(PREFIX)
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in("/tmp")?;
    let socket = folder.path().join("socket");
    let listener = UnixListener::bind(&socket)?;
    fs::set_permissions(&socket, Permissions::from_mode(0o600))?;
    Ok((listener, folder, socket))
}

/// Another user could take the place of a folder that has gone.
fn own_folder(link: &Path) -> Option<PathBuf> {
    let folder = fs::read_link(link).ok()?.parent()?.to_owned();
    let is_ours = folder.file_name()?.to_str()?.starts_with(PREFIX)
        && folder
            .symlink_metadata()
            .is_ok_and(|it| it.is_dir() && it.uid() == rustix::process::geteuid().as_raw());
    is_ours.then_some(folder)
}

pub fn connect(link: &Path) -> Option<UnixStream> {
    UnixStream::connect(own_folder(link)?.join("socket")).ok()
}

/// Removes the link, and whatever a listener that was killed has left.
pub fn clear(link: &Path) {
    let _ = (own_folder(link).map(fs::remove_dir_all), fs::remove_file(link));
}
