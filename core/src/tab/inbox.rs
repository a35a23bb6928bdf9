//! Lets a step hear events that the tab does not keep track of, for as long as it wants them.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Tab;
use crate::cdp::{Channel, Event};

/// The events of one name, from any of a tab's sessions, in order.
pub(crate) struct Inbox {
    method: &'static str,
    events: Mutex<VecDeque<(Channel, Value)>>,
}

impl Inbox {
    /// The oldest event that has not been taken, and the session that it came on.
    pub fn take<T: DeserializeOwned>(&self) -> Option<(Channel, T)> {
        let (from, params) = self.events.lock().pop_front()?;
        Some((from, serde_json::from_value(params).ok()?))
    }
}

#[derive(Default)]
pub(crate) struct Inboxes(Vec<Weak<Inbox>>);

impl Inboxes {
    pub fn deliver(&mut self, from: &Channel, event: Event) {
        self.0.retain(|inbox| inbox.strong_count() > 0);
        for inbox in self.0.iter().filter_map(Weak::upgrade).filter(|inbox| inbox.method == event.method) {
            inbox.events.lock().extend(event.parse().map(|params| (from.clone(), params)));
        }
    }
}

impl Tab {
    /// Collects events of this name until the inbox is dropped.
    pub fn subscribe(&self, method: &'static str) -> Arc<Inbox> {
        let inbox = Arc::new(Inbox { method, events: Mutex::default() });
        self.state().inboxes.0.push(Arc::downgrade(&inbox));
        inbox
    }
}
