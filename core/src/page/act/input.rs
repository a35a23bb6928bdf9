//! Sends input events, to the one frame that they are meant for.

use std::time::Duration;

use crate::cdp::protocol::input::{
    DispatchDragEvent, DispatchKeyEvent, DispatchMouseEvent, InsertText, MouseAction,
};
use crate::cdp::{Channel, Pending};
use crate::error::{Code, Result};
use crate::page::calls::{Delivery, Disarm, Shield, Verdict};
use crate::page::world::Document;
use crate::page::{Page, Point};

/// One command of the `Input` domain.
pub(in crate::page) enum InputEvent {
    Mouse(DispatchMouseEvent),
    Key(DispatchKeyEvent),
    Text(InsertText),
    Drag(DispatchDragEvent),
}

impl InputEvent {
    pub fn send(self, to: &Channel) -> Pending {
        match self {
            Self::Mouse(event) => to.send(event),
            Self::Key(event) => to.send(event),
            Self::Text(event) => to.send(event),
            Self::Drag(event) => to.send(event),
        }
    }
}

/// With no button and no modifier.
pub(super) fn mouse(kind: MouseAction, Point { x, y }: Point) -> DispatchMouseEvent {
    DispatchMouseEvent { kind, x, y, ..DispatchMouseEvent::default() }
}

impl Page {
    /// Sends input events in one burst, and waits until the page has handled them.
    pub(in crate::page) fn dispatch(&mut self, events: impl IntoIterator<Item = InputEvent>) -> Result<()> {
        self.tab.check_usable()?;
        self.note_input();
        let sent: Vec<Pending> = events.into_iter().map(|event| event.send(&self.tab.channel)).collect();
        for pending in &sent {
            match self.tab.answer(pending, self.deadline()) {
                // The input itself may open a dialog or close the tab, and then nothing acknowledges it.
                Err(error) if matches!(error.code(), Code::DialogOpen | Code::NoTab) => break,
                answer => _ = answer?,
            }
        }
        Ok(())
    }

    /// Sends input while every other frame swallows whatever reaches it, and says whether any did.
    pub(super) fn shielded(
        &mut self,
        document: &Document,
        send: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let others = self.documents()?.into_iter().filter(|other| other.id != document.id);
        let shields = self.ask_documents(others, |_| Shield {})?;
        let sent = self.refuse_if_cancelled().and_then(|()| send(self));
        let lifted: Vec<_> = shields.iter().map(|(other, ())| other.send(Disarm {})).collect();
        sent?;
        let soon = self.deadline().within(Duration::from_millis(500));
        Ok(lifted
            .iter()
            .any(|call| matches!(call.wait(soon), Ok(Some(Verdict { input: Delivery::Blocked, .. })))))
    }
}
