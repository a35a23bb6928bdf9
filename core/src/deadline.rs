//! The moment by which a call must end.

use std::time::{Duration, Instant};

/// Longer than any call, and short enough that adding it to an `Instant` cannot overflow.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Deadline(Instant);

impl Deadline {
    pub fn after(wait: Duration) -> Self {
        Self(Instant::now() + wait.min(LONGEST))
    }

    pub fn at(instant: Instant) -> Self {
        Self(instant)
    }

    /// This deadline, or `wait` from now if that comes first.
    pub fn within(self, wait: Duration) -> Self {
        self.min(Self::after(wait))
    }

    pub fn instant(self) -> Instant {
        self.0
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    pub fn passed(self) -> bool {
        Instant::now() >= self.0
    }
}
