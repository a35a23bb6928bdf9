//! A step's wait for a person, which the host sees and ends from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::cdp::Signal;
use crate::deadline::Deadline;

pub(crate) const NOBODY_ANSWERED: &str = "nobody said to go on. Ask the person, then wait again.";

/// One call of `wait_for_human`. It can end that wait and no later one.
#[derive(Clone)]
pub struct HumanWait {
    reason: Option<String>,
    is_on: Arc<AtomicBool>,
    /// What the waiting step sleeps on.
    signal: Arc<Signal>,
}

impl HumanWait {
    /// What the caller of the tool wants the person to do.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Whether the step is still waiting.
    pub fn is_on(&self) -> bool {
        self.is_on.load(Ordering::SeqCst)
    }

    /// Lets the step go on. False if the wait had ended already.
    pub fn proceed(&self) -> bool {
        let was_on = self.is_on.swap(false, Ordering::SeqCst);
        self.signal.notify();
        was_on
    }
}

impl std::fmt::Debug for HumanWait {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HumanWait").field("reason", &self.reason).field("is_on", &self.is_on()).finish()
    }
}

#[derive(Default)]
pub(crate) struct Handover {
    latest: Mutex<Option<HumanWait>>,
    begun: Signal,
}

impl Handover {
    pub fn begin(&self, reason: Option<String>, signal: Arc<Signal>) -> HumanWait {
        let wait = HumanWait { reason, is_on: Arc::new(AtomicBool::new(true)), signal };
        *self.latest.lock() = Some(wait.clone());
        self.begun.notify();
        wait
    }

    /// The wait that is on, or that begins before the deadline.
    pub fn current(&self, deadline: Deadline) -> Option<HumanWait> {
        self.begun.wait_for(deadline, || self.latest.lock().clone().filter(HumanWait::is_on))
    }
}
