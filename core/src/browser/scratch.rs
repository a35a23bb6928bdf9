//! A browser's temporary folder, and the sweeping of those whose host died before it could remove them.
//!
//! The browser's log is locked for as long as anything has it open: the host, and each of the browser's processes,
//! whose standard error it is. So a log that can be locked proves that all of them have gone.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::poll;

const PREFIX: &str = "wellworn-";
/// The log gets this name only once it is locked, and loses it last.
const LOCKED_LOG: &str = "wellworn-browser.log";
const PROFILE: &str = "profile";
/// For processes that were killed to be gone.
const DYING: Duration = Duration::from_secs(2);

pub(super) struct Scratch {
    pub path: PathBuf,
    log_path: PathBuf,
    log: Option<File>,
}

impl Scratch {
    pub fn create_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        let mut log_path = folder.path().join("log");
        let log = File::create(&log_path)?;
        // Some file systems have no locks, and on Windows one would keep the browser from writing.
        if cfg!(unix) && log.try_lock().is_ok() {
            let locked = folder.path().join(LOCKED_LOG);
            fs::rename(std::mem::replace(&mut log_path, locked), &log_path)?;
        }
        Ok(Self { path: folder.keep(), log_path, log: Some(log) })
    }

    pub fn profile(&self) -> PathBuf {
        self.path.join(PROFILE)
    }

    /// For the browser's standard error.
    pub fn share_log(&self) -> io::Result<File> {
        self.log.as_ref().ok_or(io::ErrorKind::NotFound)?.try_clone()
    }

    pub fn read_log(&self) -> String {
        let log = fs::read(&self.log_path);
        log.map_or_else(
            |error| format!("its log cannot be read: {error}"),
            |log| String::from_utf8_lossy(&log).into_owned(),
        )
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.log.take();
        // A helper that is still dying would make the profile's folders again.
        if let Ok(log) = File::open(&self.log_path) {
            poll(DYING, || !matches!(log.try_lock(), Err(TryLockError::WouldBlock)));
        }
        poll(DYING, || remove(&self.path).is_ok() || !self.path.exists());
    }
}

/// Removes this user's abandoned folders from `parent`. It follows no link.
#[cfg(unix)]
pub(super) fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()));
    for folder in named.map(|entry| entry.path()).filter(|folder| is_private_folder(folder)) {
        let log = folder.join(LOCKED_LOG);
        let is_file = log.symlink_metadata().is_ok_and(|log| log.is_file());
        if is_file && File::open(&log).is_ok_and(|log| log.try_lock().is_ok()) {
            let removed = remove(&folder);
            tracing::debug!(?folder, ?removed, "swept");
        }
    }
}

#[cfg(not(unix))]
pub(super) fn sweep(_: &Path) {}

/// Whether it is a real folder of this user's, in which nobody else can have put anything.
#[cfg(unix)]
fn is_private_folder(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let user = rustix::process::geteuid().as_raw();
    path.symlink_metadata().is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o077 == 0)
}

/// The log goes last, so that a folder whose removal is cut short can still be swept.
fn remove(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    remove_socket_beside(folder);
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.file_name() != LOCKED_LOG {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_dir_all(folder)
}

/// Chrome keeps a socket in a temporary folder of its own, which the profile names. If our path was too long to hold
/// that folder, it is beside ours.
#[cfg(unix)]
fn remove_socket_beside(folder: &Path) {
    let Ok(socket) = fs::read_link(folder.join(PROFILE).join("SingletonSocket")) else { return };
    if let Some(its_own) =
        socket.parent().filter(|it| it.parent() == folder.parent() && is_private_folder(it))
    {
        for name in ["SingletonSocket", "SingletonCookie"] {
            let _ = fs::remove_file(its_own.join(name));
        }
        let _ = fs::remove_dir(its_own);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, chown, symlink};

    use super::*;

    fn abandoned(folder: PathBuf, mode: u32) -> PathBuf {
        fs::create_dir_all(folder.join(PROFILE)).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
        fs::write(folder.join(LOCKED_LOG), "").unwrap();
        folder
    }

    #[test]
    fn only_what_is_ours_and_abandoned_is_swept() {
        let [parent, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let here = |name: &str| parent.path().join(name);
        let precious = abandoned(elsewhere.path().join("wellworn-precious"), 0o700);
        fs::write(precious.join("SingletonSocket"), "").unwrap();

        let stale = abandoned(here("wellworn-stale"), 0o700);
        symlink(&precious, stale.join("link")).unwrap();
        symlink(precious.join("SingletonSocket"), stale.join("profile/SingletonSocket")).unwrap();
        let live = Scratch::create_in(parent.path()).unwrap();
        let mut kept = vec![
            live.path.clone(),
            abandoned(here("another-name"), 0o700),
            abandoned(here("wellworn-shared"), 0o777),
            abandoned(here("wellworn-unmarked"), 0o700),
            abandoned(here("wellworn-linked-log"), 0o700),
            here("wellworn-link"),
        ];
        kept[3..5].iter().for_each(|folder| fs::remove_file(folder.join(LOCKED_LOG)).unwrap());
        symlink(precious.join(LOCKED_LOG), kept[4].join(LOCKED_LOG)).unwrap();
        symlink(&precious, &kept[5]).unwrap();
        if rustix::process::geteuid().is_root() {
            kept.push(abandoned(here("wellworn-strangers"), 0o700));
            chown(&kept[6], Some(1), None).unwrap();
        }

        sweep(parent.path());
        let mut left = Vec::from_iter(parent.path().read_dir().unwrap().map(|entry| entry.unwrap().path()));
        left.sort();
        kept.sort();
        assert_eq!(left, kept);
        assert_eq!(precious.read_dir().unwrap().count(), 3);
    }
}
