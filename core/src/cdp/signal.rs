//! Wakes a waiting call when a reply or an event for it arrives.

use parking_lot::{Condvar, Mutex};

use crate::deadline::Deadline;

#[derive(Default)]
pub(crate) struct Signal {
    generation: Mutex<u64>,
    changed: Condvar,
}

impl Signal {
    pub fn notify(&self) {
        *self.generation.lock() += 1;
        self.changed.notify_all();
    }

    /// Runs `probe` now and after each notification, until it gives a value or the deadline passes.
    pub fn wait_for<T>(&self, deadline: Deadline, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
        loop {
            let seen = *self.generation.lock();
            let found = probe();
            if found.is_some() || deadline.passed() {
                return found;
            }
            let mut generation = self.generation.lock();
            if *generation == seen {
                self.changed.wait_until(&mut generation, deadline.instant());
            }
        }
    }
}
