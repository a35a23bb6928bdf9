//! Short waits between one look at a page and the next.

use std::time::Duration;

use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::page::Page;
use crate::page::calls::Changed;
use crate::page::locate::scopes::FRAME_PATIENCE;

impl Page {
    /// Returns when the page has changed, or after a moment: not every change is an event.
    pub(in crate::page) fn await_change(&self, deadline: Deadline) {
        let changed =
            self.tab.main_document(deadline).and_then(|document| document.call(Changed {}, deadline));
        if changed.is_err() {
            let _ = self.tab.wait_for(deadline.within(Duration::from_millis(10)), || None::<()>);
        }
    }

    /// Runs a read again if the document is replaced under it.
    pub(in crate::page) fn reading<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let give_up = self.deadline().within(self.options.patience.max(FRAME_PATIENCE));
        loop {
            match self.await_pending_navigation().and_then(|()| read(self)) {
                Err(error) if error.is_stale() && !give_up.passed() => self.await_change(give_up),
                Err(error) if error.code() == Code::NoTab && self.follow_closed_tab() => {}
                done => return done,
            }
        }
    }

    /// Returns when the page may have changed.
    pub fn pause(&self, until: Deadline) -> Result<()> {
        self.await_change(until.min(self.deadline()));
        self.tab.check_usable()
    }

    /// Lets time pass, unless the tab is lost first.
    pub fn idle(&self, until: Deadline) -> Result<()> {
        self.tab.wait_for(until, || None::<()>).map(drop)
    }

    /// Takes one look, for a check that does its own waiting. The last look may fall after the deadline.
    pub fn look_once<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let (deadline, patience) = (self.deadline(), std::mem::take(&mut self.options.patience));
        self.options.deadline = deadline.max(self.grace());
        let seen = look(self);
        (self.options.deadline, self.options.patience) = (deadline, patience);
        seen
    }

    /// When waiting for something to show, from now, should end.
    pub fn patience(&self) -> Deadline {
        self.deadline().within(self.options.patience)
    }

    /// A moment past the deadline, in which to find out what to say about missing it.
    pub(in crate::page) fn grace(&self) -> Deadline {
        Deadline::after(Duration::from_millis(500)).despite_cancel()
    }
}
