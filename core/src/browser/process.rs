//! A browser that we started, which is ended with everything that it started in turn.

use std::fs::File;
use std::path::PathBuf;
use std::process::Child;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::poll;
use super::scratch::{Scratch, sweep};
use crate::cdp::Fault;
use crate::error::{Code, Error};
use crate::model::text::clip;

/// What is said of a browser that the system has denied its sandbox.
pub(super) const NO_SANDBOX: &str = "It was denied its sandbox, as in a container, or by AppArmor on Ubuntu 23.10 and \
    later. Install Google Chrome's package, which Ubuntu allows one, or give this browser an AppArmor profile with \
    `userns`. For sites that you trust, you can do without: set browser.sandbox to false, or pass --no-sandbox.";

pub(super) struct Process {
    child: Child,
    pub executable: PathBuf,
    /// Holds the log, and the profile if it is temporary.
    scratch: Scratch,
    /// On a named profile.
    lock: Option<File>,
    sweeper: Option<JoinHandle<()>>,
}

impl Process {
    pub fn new(child: Child, executable: PathBuf, scratch: Scratch, lock: Option<File>) -> Self {
        let parent = scratch.path.parent().map(PathBuf::from).unwrap_or_default();
        // Nothing waits for this until the browser ends, however much there is to remove.
        let sweeper =
            thread::Builder::new().name("wellworn-sweep".to_owned()).spawn(move || sweep(&parent)).ok();
        Self { child, executable, scratch, lock, sweeper }
    }

    /// A temporary folder that the browser can reach, and that ends with it.
    pub fn folder(&self) -> &std::path::Path {
        &self.scratch.path
    }

    /// Closing the file would not do: a child that another thread has just forked holds it open too.
    pub fn unlock_profile(&self) {
        self.lock.iter().for_each(|lock| _ = lock.unlock());
    }

    pub fn await_exit(&mut self) {
        poll(Duration::from_secs(10), || self.has_exited() != Some(false));
    }

    /// `None` if the host has reaped it, after which its id may be anyone's. Asking does not reap it.
    #[cfg(unix)]
    pub fn has_exited(&mut self) -> Option<bool> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&self.child)), options).ok().map(|status| status.is_some())
    }

    #[cfg(not(unix))]
    pub fn has_exited(&mut self) -> Option<bool> {
        self.child.try_wait().ok().map(|status| status.is_some())
    }

    /// Why the browser never answered, in its own words. The caller is waiting, so the sweep is left to end by itself.
    pub fn failure(&mut self, fault: &Fault) -> Error {
        self.sweeper = None;
        let log = self.scratch.read_log();
        let advice = match &log {
            log if log.contains("Singleton") => {
                "Another browser is using this profile: close it, or choose another."
            }
            log if log.contains("Running as root") => {
                "As root it can have no sandbox: unset browser.sandbox."
            }
            log if ["No usable sandbox", "SUID sandbox helper"].iter().any(|it| log.contains(it)) => {
                NO_SANDBOX
            }
            log if log.contains("$DISPLAY") => "A window needs a display: run headless, or under xvfb-run.",
            _ if *fault == Fault::TimedOut => {
                "It did not answer in time: check that it is Chrome or Chromium, or raise timeoutMs."
            }
            _ => "Check that it is Chrome or Chromium and is not already running on this profile.",
        };
        let last: Vec<_> = log.lines().rev().take(3).map(|line| clip(line, 300)).collect();
        let said = last.iter().rev().fold(String::new(), |said, line| format!("{said}\n  {line}"));
        Error::new(Code::NoBrowser, format!("{} did not start. {advice}{said}", self.executable.display()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.has_exited().is_some() {
            // Debian's launchers are shell wrappers that may not `exec`, and helpers can outlive a browser that
            // crashed, so the whole group is ended even if its leader has gone.
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.child),
                rustix::process::Signal::KILL,
            );
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
        self.unlock_profile();
        self.sweeper.take().map(JoinHandle::join);
    }
}
