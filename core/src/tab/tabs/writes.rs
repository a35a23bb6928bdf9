//! Raises and lowers the barrier against writes and the block on the live view, in every tab, frame and worker at once.

use std::time::Duration;

use super::{List, Tabs};
use crate::cdp::{Channel, Pending};
use crate::deadline::Deadline;
use crate::tab::Limit;

/// A page that a dialog or a loop is holding does not answer, and sends nothing either.
const PATIENCE: Duration = Duration::from_secs(2);

impl List {
    /// Each session of a tab, a frame, or a worker that belongs to no tab.
    pub(super) fn channels(&self) -> Vec<Channel> {
        let frames = self
            .tabs
            .iter()
            .flat_map(|tab| Vec::from_iter(tab.state().frames.all().map(|it| it.channel.clone())));
        let mut channels: Vec<Channel> = frames.chain(self.workers.iter().cloned()).collect();
        channels.sort_by(|a, b| a.session().cmp(b.session()));
        channels.dedup_by(|a, b| a.session() == b.session());
        channels
    }
}

impl Tabs {
    /// With no limit, requests are held only if the caller `listens` for their bodies.
    pub fn limit_writes(&self, limit: Option<Limit>, listens: bool, deadline: Deadline) {
        let needs = || (self.barrier.holds_requests(), self.barrier.is_up());
        let before = needs();
        self.barrier.set(limit, listens);
        match needs() {
            now if now == before => {}
            // Holding more than is needed for a moment does no harm.
            now if now < before => drop(self.refresh_interception()),
            _ => self.await_interception(deadline),
        }
    }

    /// Keeps every tab, frame and worker away from this port on loopback.
    pub fn block_live_view(&self, port: Option<u16>) {
        self.settings.policy.view_port.set(port);
        self.await_interception(Deadline::after(PATIENCE).despite_cancel());
    }

    /// Has what is open follow the routes as they now are.
    pub fn apply_routes(&self) {
        self.await_interception(Deadline::after(PATIENCE).despite_cancel());
    }

    fn refresh_interception(&self) -> Vec<Pending> {
        let (channels, interceptor) = (self.list.lock().channels(), self.interceptor());
        channels.iter().map(|channel| interceptor.refresh(channel)).collect()
    }

    fn await_interception(&self, deadline: Deadline) {
        let soon = deadline.within(PATIENCE);
        for refreshed in self.refresh_interception() {
            let _ = refreshed.wait(soon);
        }
    }

    /// The step has ended. Its limit holds a little longer, or until the next action.
    pub fn ease_writes(&self, has_failed: bool) {
        self.barrier.start_expiring(has_failed);
    }

    /// Whether the current page has a way to write that the barrier cannot stop.
    pub fn has_socket(&self) -> bool {
        self.current().is_some_and(|tab| tab.state().traffic.sockets.may_be_open)
    }

    pub fn forbids_writes(&self) -> bool {
        self.barrier.forbids_all()
    }
}
