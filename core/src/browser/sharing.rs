//! Lets the sessions of one process share a browser, without one that is slow to start holding up any other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Browser, BrowserKey, Process};
use crate::cdp::Signal;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};

static SLOTS: Mutex<Vec<Weak<Slot>>> = Mutex::new(Vec::new());

/// Where the browser of one key is found. It lasts while that browser does, or anyone is waiting for it.
pub(super) struct Slot {
    key: BrowserKey,
    /// A forked child inherits the list, but not the threads that read the browsers.
    process_id: u32,
    occupant: Mutex<Occupant>,
    changed: Signal,
}

#[derive(Default)]
struct Occupant {
    is_starting: bool,
    browser: Weak<Browser>,
    /// True from a browser's start until its process has gone.
    is_there: Arc<AtomicBool>,
}

/// A browser's hold on its slot, which it lets go of last of all.
pub(super) struct Lease {
    slot: Arc<Slot>,
    is_there: Arc<AtomicBool>,
}

impl Slot {
    pub fn of(key: BrowserKey) -> Arc<Self> {
        let (mut slots, process_id) = (SLOTS.lock(), std::process::id());
        slots.retain(|slot| slot.strong_count() > 0);
        let mut known = slots.iter().filter_map(Weak::upgrade);
        known.find(|slot| slot.process_id == process_id && slot.key == key).unwrap_or_else(|| {
            let (occupant, changed) = Default::default();
            let slot = Arc::new(Self { key, process_id, occupant, changed });
            slots.push(Arc::downgrade(&slot));
            slot
        })
    }

    /// The browser that is here, or else the one that `start` gives.
    pub fn browser(
        self: &Arc<Self>,
        deadline: Deadline,
        start: impl FnOnce(&BrowserKey, Lease) -> Result<Browser>,
    ) -> Result<Arc<Browser>> {
        let found = self.changed.wait_for(deadline, || self.occupant.lock().share_or_reserve());
        let is_there = match found {
            Some(Found::Running(browser)) => return Ok(browser),
            Some(Found::Vacant(is_there)) => is_there,
            None => {
                let message = "the browser is still starting or closing for another session. Try again, or raise timeoutMs.";
                return Err(Error::new(Code::NoBrowser, message));
            }
        };
        let started = start(&self.key, Lease { slot: self.clone(), is_there }).map(Arc::new);
        let mut occupant = self.occupant.lock();
        occupant.browser = started.as_ref().map(Arc::downgrade).unwrap_or_default();
        occupant.is_starting = false;
        self.changed.notify();
        started
    }
}

enum Found {
    Running(Arc<Browser>),
    /// The finder is to start one.
    Vacant(Arc<AtomicBool>),
}

impl Occupant {
    fn share_or_reserve(&mut self) -> Option<Found> {
        match self.browser.upgrade() {
            _ if self.is_starting => return None,
            Some(browser) if !browser.connection.is_closed() => return Some(Found::Running(browser)),
            // Another session may keep hold of a lost browser for a long time yet.
            Some(lost) => lost.process.iter().for_each(Process::unlock_profile),
            // It holds its profile until it has finished closing.
            None if self.is_there.load(Ordering::SeqCst) => return None,
            None => {}
        }
        (self.is_starting, self.is_there) = (true, Arc::new(AtomicBool::new(true)));
        Some(Found::Vacant(self.is_there.clone()))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.is_there.store(false, Ordering::SeqCst);
        self.slot.changed.notify();
    }
}
