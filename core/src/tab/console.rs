//! Keeps what a tab's pages and workers log or throw.

use super::ring::Ring;
use crate::cdp::protocol::runtime::{
    ConsoleApiCalled, Disable, Enable, EnableLog, EntryAdded, ExceptionThrown,
};
use crate::cdp::{Channel, Event, EventParams, Pending};

const EVENTS: [&str; 3] = [ConsoleApiCalled::METHOD, ExceptionThrown::METHOD, EntryAdded::METHOD];

const MOST: usize = 1000;

#[derive(Default)]
pub(crate) struct Console {
    pub events: Ring,
    sessions: Vec<Channel>,
    /// A page can tell that the console is being read, so it is not until a caller asks.
    is_wanted: bool,
}

/// The browser replays what the document has logged so far, and then answers.
fn enable(session: &Channel) -> Pending {
    session.send(EnableLog {});
    session.send(Enable {})
}

impl Console {
    pub fn join(&mut self, session: &Channel) {
        if self.is_wanted {
            enable(session);
        }
        self.sessions.push(session.clone());
    }

    /// Has each session tell of its messages. Asking again changes nothing, and is answered after all that was logged.
    pub fn listen(&mut self) -> Vec<(Channel, Pending)> {
        self.is_wanted = true;
        self.sessions.iter().map(|session| (session.clone(), enable(session))).collect()
    }

    /// Something else has had the session's `Runtime` domain on, and is done with it.
    pub fn leave_alone(&self, session: &Channel) {
        if !self.is_wanted {
            session.send(Disable {});
        }
    }

    pub fn leave(&mut self, session: &Channel) {
        self.sessions.retain(|other| other.session() != session.session());
    }

    pub fn keep(&mut self, from: &Channel, event: Event) {
        if self.is_wanted {
            self.events.keep(from, event, &EVENTS, MOST);
        }
    }
}
