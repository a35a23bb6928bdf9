//! Stops the requests that write, for a step that may not send them.

use std::time::Duration;

use parking_lot::Mutex;

use crate::deadline::Deadline;
use crate::model::config::Policy;
use crate::model::requests::{RequestPattern, Sent};

/// A limit outlasts its step by this much, for the timers that the step set.
const LINGER: Duration = Duration::from_secs(5);

/// The writes that may leave the browser.
#[derive(Clone, Default)]
pub(crate) enum Writes {
    #[default]
    Any,
    None,
    /// Each of these, once unless it `repeats`.
    Only {
        patterns: Vec<RequestPattern>,
        repeats: bool,
    },
}

/// One for all of a session's tabs and workers.
pub(super) struct Barrier {
    known_reads: Vec<RequestPattern>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    allowed: Writes,
    /// Absent while a step is under way.
    expiry: Option<Deadline>,
    /// Requests are being held for a ruling.
    is_up: bool,
}

impl Barrier {
    pub fn new(policy: &Policy) -> Self {
        let known_reads = policy.read_requests.iter().flat_map(|text| RequestPattern::parse(text)).collect();
        Self { known_reads, state: Mutex::default() }
    }

    pub fn only_reads(&self, request: &Sent) -> bool {
        request.only_reads(&self.known_reads)
    }

    pub fn is_up(&self) -> bool {
        self.state.lock().is_up
    }

    pub fn forbids_all(&self) -> bool {
        let state = self.state.lock();
        matches!(state.allowed, Writes::None) && state.expiry.is_none()
    }

    /// `None` takes the barrier down. Says whether it went up or down.
    pub fn set(&self, allowed: Option<Writes>) -> bool {
        let is_up = allowed.is_some();
        let state = State { allowed: allowed.unwrap_or_default(), expiry: None, is_up };
        std::mem::replace(&mut *self.state.lock(), state).is_up != is_up
    }

    pub fn start_expiring(&self) {
        self.state.lock().expiry.get_or_insert(Deadline::after(LINGER).despite_cancel());
    }

    pub fn stops(&self, request: &Sent) -> bool {
        let mut state = self.state.lock();
        let is_open =
            matches!(state.allowed, Writes::Any) || state.expiry.is_some_and(|it| it.remaining().is_zero());
        if is_open || self.only_reads(request) {
            return false;
        }
        let Writes::Only { patterns, repeats } = &mut state.allowed else { return true };
        let Some(place) = patterns.iter().position(|pattern| pattern.matches(request)) else { return true };
        if !*repeats {
            patterns.remove(place);
        }
        false
    }
}
