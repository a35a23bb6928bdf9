//! One tab's pictures, as the browser sends them while a person watches.

use std::sync::Arc;

use serde::Serialize;

use super::Tab;
use crate::cdp::Channel;
use crate::cdp::protocol::page::{
    ImageFormat, ScreencastFrame, ScreencastFrameAck, ScreencastMetadata, StartScreencast, StopScreencast,
};

/// One tab's stream of pictures, which runs only while it is watched.
#[derive(Default)]
pub(crate) struct Screencast {
    watchers: usize,
    pub latest: Option<Arc<Still>>,
}

#[derive(Serialize)]
pub(crate) struct Still {
    /// A JPEG, in base64.
    data: String,
    metadata: ScreencastMetadata,
}

impl Screencast {
    pub fn keep(&mut self, from: &Channel, ScreencastFrame { session_id, data, metadata }: ScreencastFrame) {
        // The browser drops pictures while others await their receipt, and the last of a change must not be one.
        from.send(ScreencastFrameAck { session_id });
        self.latest = (self.watchers > 0).then(|| Arc::new(Still { data, metadata }));
    }
}

/// Keeps a tab's pictures coming.
pub(crate) struct Filming(pub Arc<Tab>);

impl Filming {
    pub fn start(tab: Arc<Tab>) -> Self {
        let mut state = tab.state();
        state.screencast.watchers += 1;
        if state.screencast.watchers == 1 {
            tab.channel.send(StartScreencast { format: ImageFormat::Jpeg, quality: 80 });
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
            self.0.channel.send(StopScreencast {});
        }
    }
}
