//! Wakes a waiting call when a reply or an event for it arrives.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Condvar, Mutex};

use crate::cancel::Wake;
use crate::deadline::Deadline;

#[derive(Default)]
pub(crate) struct Signal {
    bell: Arc<Bell>,
    round_trips: AtomicU64,
}

#[derive(Default)]
struct Bell {
    generation: Mutex<u64>,
    changed: Condvar,
}

impl Wake for Bell {
    fn wake(&self) {
        *self.generation.lock() += 1;
        self.changed.notify_all();
    }
}

impl Signal {
    pub fn notify(&self) {
        self.bell.wake();
    }

    /// The longest chain of commands in which each was sent after the reply to the one before had been taken.
    pub fn round_trips(&self) -> u64 {
        self.round_trips.load(Ordering::Relaxed)
    }

    /// A reply was taken, to a command that was sent after this many round trips.
    pub(super) fn count_reply(&self, sent_after: u64) {
        self.round_trips.fetch_max(sent_after + 1, Ordering::Relaxed);
    }

    /// Runs `probe` now and after each notification, until it gives a value or the deadline passes.
    pub fn wait_for<T>(&self, deadline: Deadline, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
        let _cancellable = deadline.wake_on_cancel(self.bell.clone());
        loop {
            let seen = *self.bell.generation.lock();
            let found = probe();
            if found.is_some() || deadline.passed() {
                return found;
            }
            let mut generation = self.bell.generation.lock();
            if *generation == seen {
                self.bell.changed.wait_until(&mut generation, deadline.instant());
            }
        }
    }
}
