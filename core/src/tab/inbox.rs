//! Lets a step hear events that the tab does not keep track of, for as long as it wants them.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::cdp::{Channel, Event, EventParams};

/// The events of one kind, from any of a tab's sessions, in order.
pub(crate) struct Inbox<T>(Mutex<VecDeque<(Channel, T)>>);

impl<T> Inbox<T> {
    /// The oldest event that has not been taken, and the session that it came on.
    pub fn take(&self) -> Option<(Channel, T)> {
        self.0.lock().pop_front()
    }
}

trait Recipient: Send + Sync {
    fn offer(&self, from: &Channel, event: Event);
}

impl<T: EventParams + Send> Recipient for Inbox<T> {
    fn offer(&self, from: &Channel, event: Event) {
        self.0.lock().extend(event.read().map(|params| (from.clone(), params)));
    }
}

#[derive(Default)]
pub(crate) struct Inboxes(Vec<Weak<dyn Recipient>>);

impl Inboxes {
    /// Collects events of one kind until the inbox is dropped.
    pub fn subscribe<T: EventParams + Send + 'static>(&mut self) -> Arc<Inbox<T>> {
        let inbox = Arc::new(Inbox(Mutex::default()));
        self.0.push(Arc::<Inbox<T>>::downgrade(&inbox));
        inbox
    }

    pub(super) fn deliver(&mut self, from: &Channel, event: Event) {
        self.0.retain(|inbox| inbox.upgrade().inspect(|inbox| inbox.offer(from, event)).is_some());
    }
}
