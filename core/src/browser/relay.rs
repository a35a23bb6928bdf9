//! Connects to the person's own Chrome: to the extension's native host, by a socket that only its owner can open.
//!
//! `wellworn extension install` makes the folder that is read here, and the native host keeps the link in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::cdp::protocol::relay::Open;
use crate::cdp::{Channel, Fault, Wire};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};

/// The context that the extension says each of a session's tabs is in.
pub(super) const GROUP: &str = "group";
/// Chrome may be starting, or about to start the service worker again.
const WAKING: Duration = Duration::from_secs(10);
const INSTALL: &str = "Run `wellworn extension install`";

/// One installation of the extension.
pub(crate) struct Relay(PathBuf);

fn missing(message: String) -> Error {
    Error::new(Code::NoBrowser, message)
}

impl Relay {
    /// A person has one Chrome and may have many homes, so the usual home's will do for one that has none.
    pub fn find(home: &Path) -> Result<Self> {
        let usual = crate::model::config::home(None).ok();
        let folders = [home.to_owned()].into_iter().chain(usual).map(|home| home.join("extension"));
        let found = folders.into_iter().find(|folder| folder.join("needs").is_file());
        found.map(Self).ok_or_else(|| missing(format!("the extension is not installed. {INSTALL}.")))
    }

    /// Whether all that Chrome needs to start the native host is still there.
    fn check_files(&self) -> Result<()> {
        let needs = std::fs::read_to_string(self.0.join("needs")).unwrap_or_default();
        let gone = needs.lines().find(|path| !Path::new(path).exists());
        gone.map_or(Ok(()), |path| {
            Err(missing(format!(
                "Chrome cannot start the extension's native host: {path} is gone. {INSTALL} again."
            )))
        })
    }

    /// Says which link is missing, without waiting for it.
    pub fn check(&self) -> Result<()> {
        self.connect(Deadline::after(Duration::ZERO)).map(drop)
    }

    pub(super) fn connect(&self, deadline: Deadline) -> Result<Wire> {
        let mut wire = self.dial();
        if wire.is_none() {
            self.check_files()?;
            let until = deadline.within(WAKING);
            super::poll(WAKING, || {
                wire = self.dial();
                wire.is_some() || until.passed()
            });
        }
        wire.ok_or_else(|| {
            missing(format!(
                "the extension has not connected. Start Chrome, and check at chrome://extensions that Wellworn is \
                 loaded from {} and turned on.",
                self.0.join("unpacked").display()
            ))
        })
    }

    #[cfg(unix)]
    fn dial(&self) -> Option<Wire> {
        use std::os::unix::fs::MetadataExt;
        use std::os::unix::net::UnixStream;

        // It is in the temporary folder, where another user could take the place of one that has gone.
        let socket = std::fs::read_link(self.0.join("socket")).ok()?;
        let owner = socket.parent()?.symlink_metadata().ok()?.uid();
        let stream =
            (owner == rustix::process::geteuid().as_raw()).then(|| UnixStream::connect(socket))?.ok()?;
        Wire::pipes(stream.try_clone().ok()?, stream).ok()
    }

    #[cfg(not(unix))]
    fn dial(&self) -> Option<Wire> {
        None
    }
}

/// Names this program to the person, who may have stopped all sessions.
pub(super) fn introduce(root: &Channel, deadline: Deadline) -> Result<()> {
    let program = std::env::current_exe().unwrap_or_default();
    let name = program.file_name().map_or("a program".into(), |name| name.to_string_lossy().into_owned());
    match root.call(Open { name, pid: std::process::id() }, deadline) {
        Ok(_) => Ok(()),
        Err(Fault::Refused(why)) => Err(Error::not_allowed(why)),
        Err(fault) => Err(missing(format!("the extension did not answer: {fault}"))),
    }
}
