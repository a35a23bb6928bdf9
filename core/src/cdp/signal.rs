//! Wakes a waiting call when a reply or an event for it arrives.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use crate::cancel::Wake;
use crate::deadline::Deadline;

#[derive(Default)]
pub(crate) struct Signal(Arc<Bell>);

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
        self.0.wake();
    }

    /// Runs `probe` now and after each notification, until it gives a value or the deadline passes.
    pub fn wait_for<T>(&self, deadline: Deadline, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
        let _cancellable = deadline.wake_on_cancel(self.0.clone());
        loop {
            let seen = *self.0.generation.lock();
            let found = probe();
            if found.is_some() || deadline.passed() {
                return found;
            }
            let mut generation = self.0.generation.lock();
            if *generation == seen {
                self.0.changed.wait_until(&mut generation, deadline.instant());
            }
        }
    }
}
