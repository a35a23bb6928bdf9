//! Reads an element, or a whole page, together with the frames inside it.

use std::collections::HashMap;

use crate::error::Result;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::page::Page;
use crate::page::calls::{Content, OnRoot, Operation};
use crate::page::locate::ready::ElementCall;
use crate::page::world::Document;

/// What one of the page script's readers gave in each document.
pub(in crate::page) struct Framed<T> {
    pub top: (Document, T),
    pub frames: Inner<T>,
}

/// By the document that holds the frame's element, and that element's number.
pub(in crate::page) struct Inner<T>(HashMap<(u64, u32), (Document, T)>);

impl<T> Inner<T> {
    /// What was read inside this element, if it is a frame that answered.
    pub fn take(&mut self, parent: &Document, node: u32) -> Option<(Document, T)> {
        self.0.remove(&(parent.id, node))
    }
}

impl Page {
    /// Runs a reader on the target, or else on the main document's root.
    pub(super) fn read_element<T, O: Operation<Reply = Content<T>>>(
        &mut self,
        target: Option<&Target>,
        call: &ElementCall<O>,
    ) -> Result<(Document, T)> {
        self.open_closed_roots(false);
        let (document, Content { content }) = match target {
            Some(target) => self.inspect(target, call)?,
            None => self.reading(|page| {
                let document = page.tab.main_document(page.deadline())?;
                let reading = document.call(OnRoot::new(&call.operation), page.deadline())?;
                Ok((document, reading))
            })?,
        };
        Ok((document, content))
    }

    /// As [`Self::read_element`], and on the root of each frame below.
    pub(super) fn read_framed<T, O: Operation<Reply = Content<T>>>(
        &mut self,
        target: Option<&Target>,
        call: &ElementCall<O>,
    ) -> Result<Framed<T>> {
        let top = self.read_element(target, call)?;
        let frames = self.reading(|page| {
            let children = page.documents()?.into_iter().skip(1).filter(|child| child.id != top.0.id);
            let readings = page.ask_documents(children, |_| OnRoot::new(&call.operation))?;
            let placed = readings.into_iter().filter_map(|(document, Content { content })| {
                let (parent, node) = document.owner(page.deadline()).ok()??;
                Some(((parent.id, node), (document, content)))
            });
            Ok(Inner(placed.collect()))
        })?;
        Ok(Framed { top, frames })
    }
}

pub(super) fn reader<O>(operation: O) -> ElementCall<O> {
    ElementCall::new(operation, Some(Action::Read), "read")
}
