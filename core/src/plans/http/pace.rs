//! Keeps requests apart in time. Its clones keep one pace between them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::GLANCE;
use crate::deadline::Deadline;

/// The default waits only where a site has asked for that.
#[derive(Clone, Default)]
pub(crate) struct Pace {
    gap: Duration,
    /// It is for many rows, even if they have no limit.
    pub(super) is_of_job: bool,
    /// When the next request may leave.
    next: Arc<Mutex<Option<Instant>>>,
}

impl Pace {
    pub fn of(requests_a_second: u32) -> Self {
        Self {
            gap: Duration::from_secs(1).checked_div(requests_a_second).unwrap_or_default(),
            is_of_job: true,
            ..Self::default()
        }
    }

    /// No request leaves for this long.
    pub(super) fn hold(&self, pause: Duration) {
        let mut next = self.next.lock();
        *next = (*next).max(Some(Instant::now() + pause));
    }

    /// Until a request may leave, or the deadline has passed.
    pub(super) fn wait(&self, deadline: Deadline) {
        while !deadline.passed() {
            let (mut next, now) = (self.next.lock(), Instant::now());
            let Some(rest) = next.and_then(|next| next.checked_duration_since(now)) else {
                *next = Some(now + self.gap);
                return;
            };
            drop(next);
            std::thread::sleep(rest.min(GLANCE));
        }
    }
}
