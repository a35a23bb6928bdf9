//! Keeps a page that opens tabs without end from taking the browser down.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::List;
use crate::cdp::{Channel, Event, Listener};
use crate::tab::Tab;

/// How many tabs one tab may have opened, itself or through its popups, that no step has used.
pub(crate) const MOST_UNUSED_POPUPS: usize = 20;
const RESUME: &str = "Runtime.runIfWaitingForDebugger";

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
        channel.listen(Arc::new(self));
        channel.send("Fetch.enable", json!({}));
        channel.ask_listener(RESUME, json!({}));
    }
}

impl Listener for RefusedPopup {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Paused {
            request_id: String,
        }

        match event.method {
            "Fetch.requestPaused" => {
                let id = event.parse().map(|Paused { request_id }| request_id);
                from.send("Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"}));
            }
            RESUME => {}
            _ => return,
        }
        self.root.send("Target.closeTarget", json!({"targetId": self.target_id}));
    }
}
