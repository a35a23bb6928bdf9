//! Where a tab stood before a step's input, and what has been going on in it since.

use std::time::{Duration, Instant};

use crate::model::requests::is_safe_method;
use crate::tab::{Frame, State, Tab, next_serial};

/// How long after `DOMContentLoaded` a page's start-up work still belongs to its navigation.
pub(super) const START_UP: Duration = Duration::from_millis(2500);

/// How long after the input reads and timers are waited for. One of them may be a poll that never ends.
pub(super) const READS: Duration = Duration::from_secs(6);

/// How long each write is waited for.
pub(super) const WRITES: Duration = Duration::from_secs(20);

/// Where a tab stood just before a step's input.
pub(in crate::page) struct Baseline {
    pub at: Instant,
    pub first_request: u64,
    /// The least serial of a request that followed the input itself, once there has been one.
    pub input: Option<u64>,
    pub document: u64,
    pub url: String,
    pub socket_sends: u64,
}

impl Baseline {
    /// A step begins here.
    pub fn of(tab: &Tab) -> Self {
        let state = &mut *tab.state();
        state.blocked.clear();
        state.popups.clear();
        state.expects_download = false;
        let first_request = state.traffic.begin();
        Self::at(state, first_request)
    }

    pub fn aside(tab: &Tab) -> Self {
        Self::at(&tab.state(), next_serial())
    }

    fn at(state: &State, first_request: u64) -> Self {
        let main = state.frames.main();
        let (document, url, socket_sends) = (main.document, main.url.clone(), state.traffic.sockets.sends);
        Self { at: Instant::now(), first_request, input: None, document, url, socket_sends }
    }

    /// When waiting for reads, timers and child frames must end.
    pub fn limit(&self, state: &State) -> Instant {
        let main = state.frames.main();
        let writes = state
            .traffic
            .since(self.first_request)
            .filter(|it| !it.unprompted && !is_safe_method(&it.method));
        match main.committed.filter(|at| *at >= self.at) {
            Some(_) => main.parsed.unwrap_or_else(Instant::now) + START_UP,
            // What follows from a slow write, such as reloading a list, gets its own time.
            None => writes.take(3).filter_map(|write| write.ended).fold(self.at, Instant::max) + READS,
        }
    }

    /// The next moment at which something that holds the step up will stop doing so by itself, if anything does.
    /// Without `needs_load`, a new page does so only until it is parsed, and has its scripts and its data.
    pub fn held_until(&self, state: &State, never: Instant, needs_load: bool) -> Option<Instant> {
        let main = state.frames.main();
        // Until the page is parsed its limit keeps moving, and waiting for that to change would be a busy loop.
        let is_parsing = main.parsed.is_none() && main.committed.is_some_and(|at| at >= self.at);
        let limit = if is_parsing { never } else { self.limit(state) };
        let started_up = main.document != self.document;
        let by_frame = |frame: &Frame| {
            let end = if frame.parent.is_none() { never } else { limit };
            let is_new = frame.committed.is_some_and(|at| at >= self.at);
            let fetching = frame.fetching.as_ref().is_some_and(|(_, at)| *at >= self.at);
            let loading = (fetching || (is_new && frame.parsed.is_none())).then_some(end);
            let is_awaited = is_new && !frame.loaded && (needs_load || frame.parent.is_some());
            [frame.requested, loading, is_awaited.then_some(limit)]
        };
        let by_request = state.traffic.since(self.first_request).map(|request| {
            let is_long = !is_safe_method(&request.method) || request.is_stream;
            request.holds_until(if is_long && !started_up && request.started < limit {
                request.started + WRITES
            } else {
                limit
            })
        });
        let others = [
            state.awaits_popup(),
            state
                .traffic
                .sockets
                .awaits_answer()
                .filter(|_| state.traffic.sockets.sends != self.socket_sends),
        ];
        let holds = state.frames.all().flat_map(by_frame).chain(by_request).chain(others);
        let now = Instant::now();
        holds.flatten().filter(|until| *until > now).min()
    }

    /// Whether the step has brought a page that has yet to load.
    pub fn is_loading(&self, state: &State) -> bool {
        let main = state.frames.main();
        !main.loaded && main.committed.is_some_and(|at| at >= self.at)
    }

    /// Whether the page may be counting on some time to pass: for a picture, a stream or a socket's answer.
    pub fn may_await_answer(&self, state: &State) -> bool {
        state.traffic.sockets.sends != self.socket_sends
            || state.traffic.since(self.first_request).any(|it| !it.unprompted && it.ended.is_none())
    }

    /// Differs whenever something has started that the page may yet act on.
    pub fn activity(&self, state: &State) -> (Option<u64>, u64) {
        let last = state.traffic.since(self.first_request).rfind(|request| request.is_awaited());
        (last.map(|request| request.serial), state.frames.main().document)
    }
}
