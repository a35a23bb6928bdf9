//! Keeps a tab's latest network events, for the tools that list its requests.

use crate::cdp::{Channel, Event};
use crate::tab::ring::Ring;

const EVENTS: [&str; 6] = [
    "Network.requestWillBeSent",
    "Network.requestWillBeSentExtraInfo",
    "Network.responseReceived",
    "Network.responseReceivedExtraInfo",
    "Network.loadingFinished",
    "Network.loadingFailed",
];

/// A request takes five events at the most, so this holds a thousand.
const MOST_EVENTS: usize = 5000;

#[derive(Default)]
pub(crate) struct Capture(pub Ring);

impl Capture {
    pub fn keep(&mut self, from: &Channel, event: Event) {
        self.0.keep(from, event, &EVENTS, MOST_EVENTS);
    }
}
