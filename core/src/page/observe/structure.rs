//! Looks at a page for its site record, between steps and without disturbing them.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::memory::site::Bearings;
use crate::model::script::target::Target;
use crate::page::Page;
use crate::tab::Tabs;

/// A page's controls. All of it is the page's own text, with data and secrets still in it.
#[derive(Deserialize)]
pub(crate) struct Structure {
    pub url: String,
    pub subject: String,
    pub controls: Vec<Control>,
}

#[derive(Deserialize)]
pub(crate) struct Control {
    pub role: String,
    pub name: String,
    pub href: Option<String>,
    #[serde(flatten)]
    pub bearings: Bearings,
}

/// An element that is on show.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct VisibleElement {
    pub name: String,
    pub href: Option<String>,
    /// The other target is in the same banner or dialog.
    pub holds_other: bool,
}

impl Tabs {
    /// Of the current tab's main frame, if it can answer.
    pub fn structure(&self, deadline: Deadline) -> Option<Structure> {
        self.current()?.main_document(deadline).ok()?.call("structure", Value::Null, deadline).ok()
    }
}

impl Page {
    /// One look for `target` in every frame, which does not wait for it to appear.
    pub fn visible_element(&self, target: &Target, other: Option<&Target>) -> Result<Option<VisibleElement>> {
        let others = other.and_then(|other| self.scopes(other).ok()).unwrap_or_default();
        let pair = |(document, target): crate::page::locate::scopes::Scope| {
            let other = others.iter().find(|(holder, _)| holder.id == document.id).map(|(_, query)| query);
            (document, json!({"target": target, "other": other}))
        };
        let scopes = self.scopes(target)?.into_iter().map(pair).collect();
        let answers = self.ask_each::<Option<VisibleElement>>(scopes, "sighting", &|request| request)?;
        Ok(answers.into_iter().find_map(|((document, _), element)| {
            element.filter(|_| self.frame_facts(&document).is_ok_and(|frame| frame.shown))
        }))
    }
}
