//! Keeps a page that opens tabs without end from taking the browser down.

use std::sync::Arc;

use super::List;
use crate::cdp::protocol::fetch::{self, FailRequest, RequestPaused};
use crate::cdp::protocol::runtime::RunIfWaitingForDebugger;
use crate::cdp::protocol::target::CloseTarget;
use crate::cdp::{Channel, Command, Event, Listener};
use crate::tab::Tab;

/// How many tabs one tab may have opened, itself or through its popups, that no step has used.
pub(crate) const MOST_UNUSED_POPUPS: usize = 20;

impl List {
    /// Whether `opener` has had its share.
    pub(super) fn is_flooded_by(&self, opener: &Tab) -> bool {
        let family = opener.state().family.clone();
        let is_unused = |tab: &&Arc<Tab>| {
            let state = tab.state();
            state.family == family && state.fault.is_none() && !self.history.contains(&tab.id)
        };
        self.tabs.iter().filter(is_unused).count() >= MOST_UNUSED_POPUPS
    }
}

/// A popup that is closed without loading anything.
pub(super) struct RefusedPopup {
    pub root: Channel,
    pub target_id: String,
}

impl RefusedPopup {
    /// Closed while still paused, it would leave its opener stuck in `window.open`.
    pub fn turn_away(self, channel: &Channel, opener: &Tab) {
        let mut state = opener.state();
        (state.popup_asked, state.lost_popups) = (None, true);
        drop(state);
        if channel.listen(Arc::new(self)).is_ok() {
            channel.send(fetch::Enable::default());
            channel.ask_listener(RunIfWaitingForDebugger {});
        }
    }
}

impl Listener for RefusedPopup {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        if let Some(RequestPaused { request_id, .. }) = event.read() {
            from.send(FailRequest::abort(request_id));
        } else if event.method != RunIfWaitingForDebugger::METHOD {
            return;
        }
        self.root.send(CloseTarget { target_id: self.target_id.clone() });
    }
}
