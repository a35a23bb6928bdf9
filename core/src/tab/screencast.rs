//! One tab's pictures, as the browser sends them while a person watches.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tab;
use crate::cdp::{Channel, Event};

/// One tab's stream of pictures, which runs only while it is watched.
#[derive(Default)]
pub(crate) struct Screencast {
    watchers: usize,
    pub latest: Option<Arc<Still>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Still {
    /// A JPEG, in base64.
    data: String,
    metadata: Viewport,
}

/// In the pixels that input is given in.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Viewport {
    device_width: f64,
    device_height: f64,
}

impl Screencast {
    pub fn keep(&mut self, from: &Channel, event: Event) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Sent {
            session_id: i64,
            #[serde(flatten)]
            still: Still,
        }

        let Some(Sent { session_id, still }) = event.parse() else { return };
        // The browser drops pictures while others await their receipt, and the last of a change must not be one.
        from.send("Page.screencastFrameAck", json!({"sessionId": session_id}));
        self.latest = (self.watchers > 0).then(|| Arc::new(still));
    }
}

/// Keeps a tab's pictures coming.
pub(crate) struct Filming(pub Arc<Tab>);

impl Filming {
    pub fn start(tab: Arc<Tab>) -> Self {
        let mut state = tab.state();
        state.screencast.watchers += 1;
        if state.screencast.watchers == 1 {
            tab.channel.send("Page.startScreencast", json!({"format": "jpeg", "quality": 80}));
        }
        drop(state);
        Self(tab)
    }
}

impl Drop for Filming {
    fn drop(&mut self) {
        let screencast = &mut self.0.state().screencast;
        screencast.watchers -= 1;
        if screencast.watchers == 0 {
            screencast.latest = None;
            self.0.channel.send("Page.stopScreencast", json!({}));
        }
    }
}
