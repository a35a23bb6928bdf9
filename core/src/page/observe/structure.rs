//! Looks at a page for its site record, between steps and without disturbing them.

use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::script::target::Target;
use crate::page::Page;
use crate::page::calls::{FindVisible, GetStructure, Structure, VisibleElement};
use crate::page::locate::scopes::Scope;
use crate::tab::Tabs;

impl Tabs {
    /// Of the current tab's main frame, if it can answer.
    pub fn structure(&self, deadline: Deadline) -> Option<Structure> {
        self.current()?.main_document(deadline).ok()?.call(GetStructure {}, deadline).ok()
    }
}

impl Page {
    /// One look for `target` in every frame, which does not wait for it to appear.
    pub fn visible_element(&self, target: &Target, other: Option<&Target>) -> Result<Option<VisibleElement>> {
        let others = other.and_then(|other| self.scopes(other).ok());
        let ask = |(document, target): Scope| {
            let other = others
                .iter()
                .flatten()
                .find(|(holder, _)| holder.id == document.id)
                .map(|(_, it)| it.clone());
            (document.send(FindVisible { target, other }), document)
        };
        let answers = self.await_replies(self.scopes(target)?.into_iter().map(ask).collect())?;
        Ok(answers.into_iter().find_map(|(document, element)| {
            element.filter(|_| self.frame_facts(&document).is_ok_and(|frame| frame.shown))
        }))
    }
}
