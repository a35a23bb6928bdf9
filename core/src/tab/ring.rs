//! The latest events of some kind, unparsed, because most are never asked for.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::cdp::{Channel, Event};

const MOST_BYTES: usize = 16 << 20;

pub(crate) struct Kept {
    method: &'static str,
    params: Box<str>,
    pub from: Channel,
}

impl Kept {
    pub fn event(&self) -> Event<'_> {
        Event { method: self.method, params: &self.params }
    }
}

#[derive(Default)]
pub(crate) struct Ring {
    events: VecDeque<Arc<Kept>>,
    bytes: usize,
}

impl Ring {
    /// Keeps the event if it is one of `methods`, and drops the oldest beyond `most`.
    pub fn keep(&mut self, from: &Channel, event: Event, methods: &[&'static str], most: usize) {
        let Some(method) = methods.iter().find(|method| **method == event.method) else { return };
        // One huge event must not push out all the others.
        if event.params.len() >= MOST_BYTES / 2 {
            return;
        }
        self.bytes += event.params.len();
        self.events.push_back(Arc::new(Kept { method, params: event.params.into(), from: from.clone() }));
        while self.events.len() > most || self.bytes > MOST_BYTES {
            self.bytes -= self.events.pop_front().map_or(0, |oldest| oldest.params.len());
        }
    }

    /// Shares the events, so that they can be parsed without holding up the reader thread.
    pub fn read(&self) -> Vec<Arc<Kept>> {
        self.events.iter().cloned().collect()
    }

    /// Forgets the events up to this one. Those that came since have not been seen.
    pub fn clear_through(&mut self, last: &Arc<Kept>) {
        let count = self.events.iter().position(|event| Arc::ptr_eq(event, last)).map_or(0, |at| at + 1);
        self.bytes -= self.events.drain(..count).map(|event| event.params.len()).sum::<usize>();
    }
}
