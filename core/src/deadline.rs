//! The moment by which a call must end. Cancelling the call brings that moment forward to now.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::cancel::{Scope, Wake};

/// Longer than any call, and short enough that adding it to an `Instant` cannot overflow.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Deadline {
    at: Instant,
    scope: Option<Scope>,
}

impl Deadline {
    /// It belongs to the call that this thread is making, and stays so on any other thread.
    pub fn after(wait: Duration) -> Self {
        Self { at: Instant::now() + wait.min(LONGEST), scope: Scope::current() }
    }

    /// A moment on the clock, which cancelling does not move.
    pub fn at(instant: Instant) -> Self {
        Self { at: instant, scope: None }
    }

    /// The same moment, for work that must not be left half done, such as cleaning up.
    pub fn despite_cancel(self) -> Self {
        Self::at(self.at)
    }

    /// Whichever comes first.
    pub fn min(self, other: Self) -> Self {
        Self { at: self.at.min(other.at), scope: self.scope.or(other.scope) }
    }

    /// Whichever comes last, unless the call is cancelled.
    pub fn max(self, other: Self) -> Self {
        Self { at: self.at.max(other.at), ..self.min(other) }
    }

    /// This deadline, or `wait` from now if that comes first.
    pub fn within(self, wait: Duration) -> Self {
        self.min(Self::after(wait).despite_cancel())
    }

    pub fn instant(self) -> Instant {
        self.at
    }

    pub fn remaining(self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub fn passed(self) -> bool {
        Instant::now() >= self.at || self.is_cancelled()
    }

    pub fn is_cancelled(self) -> bool {
        self.scope.is_some_and(Scope::is_cancelled)
    }

    /// Has a cancellation wake `sleeper`, until the guard is dropped.
    pub fn wake_on_cancel(self, sleeper: Arc<dyn Wake>) -> Option<impl Drop> {
        self.scope?.wake_on_cancel(sleeper)
    }
}
