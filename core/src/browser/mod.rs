//! Finding, starting, sharing and ending a browser, and each session's part of it.

#[cfg(feature = "headless_chrome")]
mod adopt;
mod attach;
mod certificate;
mod context;
mod downloads;
mod find;
mod install;
mod launch;
mod owner;
mod process;
mod relay;
mod scratch;
mod sharing;
mod targets;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use uuid::Uuid;

pub(crate) use certificate::trusted_certificate;
pub(crate) use context::Context;
pub(crate) use downloads::{Download, DownloadState, Downloads};
pub use install::Install;
pub(crate) use install::{Installed, install};
pub(crate) use owner::Owner;
pub(crate) use relay::Relay;

use crate::cdp::protocol::browser::{Close, GetVersion, Version};
use crate::cdp::protocol::target::SetAutoAttach;
use crate::cdp::{Channel, Connection, Wire};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;
use attach::Remote;
use launch::Launch;
use process::Process;
use sharing::{Lease, Slot};
use targets::Targets;

/// What decides whether two sessions can share a browser.
#[derive(PartialEq)]
enum BrowserKey {
    Launch(Launch),
    Attach(Remote),
    /// By the home. Each session has its own connection, and with it its own group of tabs.
    Relay(PathBuf, Uuid),
}

pub(crate) struct Browser {
    connection: Arc<Connection>,
    root: Channel,
    targets: Arc<Targets>,
    /// Absent for a browser that we attached to, which is not ours to end.
    process: Option<Process>,
    /// A temporary browser gives each session its own context. Any other holds the user's logins.
    temporary: bool,
    /// It is reached through the extension, which shows a session only its own tabs.
    is_relayed: bool,
    pub product: String,
    /// We started it, and with no window.
    is_headless: bool,
    _lease: Arc<Lease>,
}

impl Browser {
    /// The browser that `config` describes, started now unless another session has it.
    pub fn shared(config: &BrowserConfig, home: &Path, deadline: Deadline) -> Result<Arc<Self>> {
        let key = match &config.cdp {
            Some(address) => {
                BrowserKey::Attach(Remote { address: address.clone(), headers: config.cdp_headers.clone() })
            }
            None if config.extension => BrowserKey::Relay(home.to_owned(), Uuid::new_v4()),
            None => BrowserKey::Launch(Launch::new(config, home)?),
        };
        let is_headless = !config.is_attached() && !config.headed;
        Slot::of(key).browser(deadline, |key, lease| Self::start(key, lease, is_headless, deadline))
    }

    fn start(key: &BrowserKey, lease: Lease, is_headless: bool, deadline: Deadline) -> Result<Self> {
        let lease = Arc::new(lease);
        let greet = |wire, process| Self::greet(key, wire, process, lease.clone(), is_headless, deadline);
        match key {
            BrowserKey::Attach(remote) => greet(remote.connect(deadline)?, None),
            BrowserKey::Relay(home, _) => greet(Relay::find(home)?.connect(deadline)?, None),
            BrowserKey::Launch(launch) => launch.first_with_a_sandbox(|executable| {
                launch.start(executable, deadline).and_then(|(wire, process)| greet(wire, Some(process)))
            }),
        }
    }

    fn greet(
        key: &BrowserKey,
        wire: Wire,
        process: Option<Process>,
        lease: Arc<Lease>,
        is_headless: bool,
        deadline: Deadline,
    ) -> Result<Self> {
        let temporary = matches!(key, BrowserKey::Launch(launch) if launch.is_temporary());
        let connection = Connection::open(wire)
            .map_err(|error| Error::new(Code::NoBrowser, format!("cannot start a thread: {error}")))?;
        let (root, targets) = (connection.root(), Arc::new(Targets::default()));
        // A browser that has gone already fails the first call too, and that is where its log is quoted.
        let _ = root.listen(targets.clone());
        let (product, is_relayed) = (String::new(), matches!(key, BrowserKey::Relay(..)));
        let mut browser = Self {
            connection,
            root,
            targets,
            process,
            temporary,
            is_relayed,
            product,
            is_headless,
            _lease: lease,
        };
        // These workers belong to no tab, so only a context of its own shows that one is a session's.
        let kinds: &[&str] = if temporary { &["page", "shared_worker", "service_worker"] } else { &["page"] };
        match is_relayed {
            true => relay::introduce(&browser.root, deadline)?,
            false => _ = browser.root.send(SetAutoAttach::paused(kinds)),
        }
        match (browser.root.call(GetVersion {}, deadline), &mut browser.process) {
            (Ok(Version { product }), _) => browser.product = product,
            (Err(fault), Some(process)) => return Err(process.failure(&fault)),
            (Err(fault), None) => return Err(Error::new(Code::NoBrowser, fault.to_string())),
        }
        Ok(browser)
    }

    /// The one folder that a snap is sure to reach.
    fn confinement(&self) -> Option<&Path> {
        self.process.as_ref().filter(|process| find::is_snap(&process.executable)).map(Process::folder)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // A profile's cookies reach the disk only in an orderly exit, which one that never answered will not make.
        if let Some(process) = self.process.as_mut().filter(|_| !self.temporary && !self.product.is_empty()) {
            self.root.send(Close {});
            process.await_exit();
        }
        self.process.take();
        self.connection.finish();
    }
}

/// Waits until `is_done`, or for `patience`. The standard library can wait for neither a process nor a file's lock
/// with a time limit.
fn poll(patience: Duration, mut is_done: impl FnMut() -> bool) {
    let deadline = Deadline::after(patience).despite_cancel();
    while !is_done() && !deadline.passed() {
        std::thread::sleep(Duration::from_millis(2));
    }
}
