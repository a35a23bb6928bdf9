//! Where the browser puts one session's downloads, and how far each has got.
//!
//! The browser names each file by an id, in a hidden folder, so that a site's name never reaches the disk.
//! Its setting covers a whole context. In the user's own, it is changed only while a download is asked for.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use parking_lot::{Mutex, MutexGuard};

use super::{Browser, Owner};
use crate::cdp::protocol::browser::{
    CancelDownload, DownloadBehavior, DownloadProgress, DownloadStage, DownloadWillBegin, InContext,
    SetDownloadBehavior,
};
use crate::cdp::{Channel, Command, Fault, Pending};
use crate::deadline::Deadline;
use crate::error::Result;

/// How many unclaimed downloads are kept. A page can start any number.
const MOST_KEPT: usize = 20;
/// How long a closing session waits for the browser to stop them.
pub(super) const STOPPING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DownloadState {
    Running,
    Done,
    Failed,
    /// It was stopped, and deleted, for being over the limit.
    TooLarge,
}

#[derive(Clone)]
pub(crate) struct Download {
    id: String,
    serial: u64,
    /// What the site calls it.
    pub name: String,
    pub state: DownloadState,
    /// The caller knows of it.
    told: bool,
    is_over_limit: bool,
    /// A person asked for it in their own browser, so it is neither followed nor cancelled.
    is_left: bool,
    /// When it began, if it was bound for the user's own folder and so was cancelled.
    misplaced: Option<SystemTime>,
    /// Where the extension says that it is.
    landed: Option<PathBuf>,
}

#[derive(Default)]
struct List {
    downloads: Vec<Download>,
    next_serial: u64,
    is_diverted: bool,
    /// A person is at work, and what they save in their own browser is theirs.
    is_persons: bool,
}

pub(crate) struct Downloads {
    root: Channel,
    /// Absent for the browser's default context.
    context: Option<String>,
    owner: Weak<dyn Owner>,
    staging: PathBuf,
    most_bytes: u64,
    /// The extension cannot choose the folder, so each file is fetched from the person's own once it is whole.
    is_relayed: bool,
    /// Held by whichever session has changed the default context's setting.
    turn: Arc<Mutex<()>>,
    list: Mutex<List>,
}

/// Gives the user's setting back when dropped.
pub(crate) struct Diversion<'a> {
    downloads: &'a Downloads,
    _turn: MutexGuard<'a, ()>,
}

impl Downloads {
    pub(super) fn new(browser: &Browser, context: Option<String>, owner: Weak<dyn Owner>) -> Arc<Self> {
        let folder = owner.upgrade().map(|owner| owner.download_folder()).unwrap_or_default();
        let most_bytes = owner.upgrade().map_or(0, |owner| owner.most_download_bytes());
        let staging = browser
            .confinement()
            .unwrap_or(&folder)
            .join(format!(".incoming-{}", uuid::Uuid::new_v4().simple()));
        let (root, turn, is_relayed) =
            (browser.root.clone(), browser.targets.diverting.clone(), browser.is_relayed);
        let list = Mutex::new(List { is_diverted: context.is_some() || is_relayed, ..List::default() });
        let downloads = Arc::new(Self { root, context, owner, staging, most_bytes, is_relayed, turn, list });
        browser.targets.track_downloads(&downloads);
        // Events come only with a setting. A session that holds the turn has asked for them already.
        if downloads.context.is_some() {
            downloads.set_behaviour(true);
        } else if let Some(_turn) = downloads.turn.try_lock() {
            downloads.set_behaviour(false);
        }
        downloads
    }

    fn set_behaviour(&self, divert: bool) -> Pending {
        let behavior = if divert { DownloadBehavior::AllowAndName } else { DownloadBehavior::Default };
        let download_path = divert.then(|| self.staging.to_string_lossy().into_owned());
        self.send(SetDownloadBehavior { behavior, download_path, events_enabled: true })
    }

    fn cancel(&self, id: &str) {
        self.send(CancelDownload { guid: id.to_owned() });
    }

    fn send<C: Command>(&self, command: C) -> Pending<C::Reply> {
        self.root.send(InContext { command, browser_context_id: self.context.as_deref() })
    }

    /// Has downloads come to this session. In a context of our own, and through the extension, they always do.
    pub fn divert(&self, deadline: Deadline) -> Result<Option<Diversion<'_>>> {
        if self.context.is_some() || self.is_relayed {
            return Ok(None);
        }
        let turn = self.turn.try_lock_until(deadline.instant()).ok_or(Fault::TimedOut)?;
        let diversion = Diversion { downloads: self, _turn: turn };
        self.set_behaviour(true).wait(deadline)?;
        self.list.lock().is_diverted = true;
        Ok(Some(diversion))
    }

    pub fn leave_to_person(&self, is_so: bool) {
        self.list.lock().is_persons = is_so;
    }

    pub fn next_serial(&self) -> u64 {
        self.list.lock().next_serial
    }

    pub fn file_of(&self, download: &Download) -> PathBuf {
        self.staging.join(&download.id)
    }

    /// Returns once there is a download that the caller has not heard of.
    pub fn await_news(&self, deadline: Deadline) {
        let has_news = || self.list.lock().downloads.iter().any(|download| !download.told);
        self.root.signal().wait_for(deadline, || has_news().then_some(()));
    }

    /// The downloads that the caller has not heard of.
    pub fn take_news(&self) -> Vec<Download> {
        let mut list = self.list.lock();
        let news =
            list.downloads.iter_mut().filter_map(|it| (!std::mem::replace(&mut it.told, true)).then_some(it));
        news.map(|download| download.clone()).collect()
    }

    /// The latest unclaimed download whose serial is at least `first`.
    pub fn await_start(&self, first: u64, deadline: Deadline) -> Option<Download> {
        self.root.signal().wait_for(deadline, || {
            let mut list = self.list.lock();
            let download =
                list.downloads.iter_mut().rfind(|it| it.serial >= first && it.misplaced.is_none())?;
            download.told = true;
            Some(download.clone())
        })
    }

    /// Returns once the browser has settled where the file goes, after which the setting no longer matters.
    pub fn await_placed(&self, download: &Download, deadline: Deadline) {
        let partial = self.file_of(download).with_extension("crdownload");
        let is_placed =
            || self.is_relayed || self.state_of(download) != DownloadState::Running || partial.exists();
        self.root.signal().wait_for(deadline, || is_placed().then_some(()));
    }

    /// Waits for its end. One that has ended is forgotten, and its file is the caller's to move.
    pub fn finish(&self, download: &Download, deadline: Deadline) -> DownloadState {
        let ended = || Some(self.state_of(download)).filter(|state| *state != DownloadState::Running);
        let Some(state) = self.root.signal().wait_for(deadline, ended) else { return DownloadState::Running };
        let ended = self.list.lock().downloads.extract_if(.., |other| other.id == download.id).next();
        match ended.and_then(|it| it.landed).filter(|_| state == DownloadState::Done) {
            Some(landed) if self.bring_in(&landed, download).is_err() => DownloadState::Failed,
            _ => state,
        }
    }

    /// The two folders may be on different disks.
    fn bring_in(&self, landed: &Path, download: &Download) -> std::io::Result<()> {
        fs::create_dir_all(&self.staging)?;
        fs::copy(landed, self.file_of(download)).and_then(|_| fs::remove_file(landed))
    }

    fn state_of(&self, download: &Download) -> DownloadState {
        let list = self.list.lock();
        list.downloads
            .iter()
            .find(|other| other.id == download.id)
            .map_or(DownloadState::Failed, |it| it.state)
    }

    /// Removes the hidden folder if it is empty. The browser makes it again when it needs it.
    pub fn tidy(&self) {
        if self.list.lock().downloads.iter().all(|download| download.state != DownloadState::Running) {
            let _ = fs::remove_dir(&self.staging);
        }
    }

    /// Stops whatever was never claimed, and says whether there was any. The browser retries a download whose
    /// file is taken from under it, so no file is touched yet.
    pub(super) fn stop(&self) -> bool {
        let unclaimed = if self.is_relayed { Vec::new() } else { self.list.lock().downloads.clone() };
        let soon = Deadline::after(STOPPING).despite_cancel();
        for download in unclaimed.iter().filter(|download| !download.is_left) {
            self.await_placed(download, soon);
            self.cancel(&download.id);
            self.finish(download, soon);
        }
        !unclaimed.is_empty()
    }

    /// Deletes the hidden folder, with any file that the browser has yet to clear away.
    pub(super) fn remove_staging(&self) {
        let _ = fs::remove_dir_all(&self.staging);
    }

    /// The browser has gone, and nothing more will arrive.
    pub(super) fn fail_running(&self) {
        let mut list = self.list.lock();
        let running = list.downloads.iter_mut().filter(|download| download.state == DownloadState::Running);
        running.for_each(|download| download.state = DownloadState::Failed);
    }

    pub(super) fn note_start(&self, begun: &DownloadWillBegin) {
        let is_ours = self.owner.upgrade().is_some_and(|owner| owner.shows_frame(&begun.frame_id));
        if is_ours && begun.guid.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            self.add(begun.guid.clone(), begun.suggested_filename.clone());
        }
    }

    pub(super) fn note_progress(&self, told: &DownloadProgress) -> Option<()> {
        let mut list = self.list.lock();
        let download =
            list.downloads.iter_mut().find(|download| download.id == told.guid && !download.is_left)?;
        download.is_over_limit |= told.received_bytes.max(told.total_bytes) as u64 > self.most_bytes;
        if self.is_relayed && matches!(told.state, DownloadStage::Completed) && download.misplaced.is_none() {
            download.landed.clone_from(&told.file_path);
        }
        match (told.state, download.misplaced) {
            (DownloadStage::InProgress, None) if download.is_over_limit => {
                self.cancel(&download.id);
            }
            (_, None) if download.is_over_limit => {
                download.state = DownloadState::TooLarge;
                self.discard(download);
            }
            (DownloadStage::Completed, None) => download.state = DownloadState::Done,
            // A small file can be whole before the browser hears that it is cancelled.
            (DownloadStage::Completed, Some(began)) => {
                remove_misplaced(told.file_path.as_ref()?, told.received_bytes as u64, began)
            }
            (DownloadStage::Canceled, _) => download.state = DownloadState::Failed,
            _ => {}
        }
        Some(())
    }

    fn add(&self, id: String, name: String) {
        let mut list = self.list.lock();
        let is_left = list.is_persons && self.context.is_none();
        let misplaced = (!list.is_diverted && !is_left).then(SystemTime::now);
        if misplaced.is_some() {
            self.cancel(&id);
        }
        let state = if list.is_diverted && !is_left { DownloadState::Running } else { DownloadState::Failed };
        let serial = list.next_serial;
        list.next_serial += 1;
        list.downloads.push(Download {
            id,
            serial,
            name,
            state,
            told: false,
            is_over_limit: false,
            is_left,
            misplaced,
            landed: None,
        });
        if list.downloads.len() > MOST_KEPT {
            self.discard(&list.downloads.remove(0));
        }
    }

    fn discard(&self, download: &Download) {
        if download.state == DownloadState::Running {
            self.cancel(&download.id);
        }
        // In the person's own folder, a file that nobody claims may be one that they asked for.
        let unwanted = download.landed.clone().filter(|_| download.is_over_limit);
        let file = unwanted.unwrap_or_else(|| self.file_of(download));
        let _ = (fs::remove_file(file.with_extension("crdownload")), fs::remove_file(file));
    }
}

/// The path is the browser's, which may be on another machine, so the file has to look like the download.
fn remove_misplaced(path: &Path, bytes: u64, began: SystemTime) {
    let is_new = |written: SystemTime| written + Duration::from_secs(2) >= began;
    if fs::symlink_metadata(path).is_ok_and(|file| file.len() == bytes && file.modified().is_ok_and(is_new)) {
        let _ = fs::remove_file(path);
    }
}

impl Drop for Diversion<'_> {
    fn drop(&mut self) {
        self.downloads.list.lock().is_diverted = false;
        self.downloads.set_behaviour(false);
    }
}
