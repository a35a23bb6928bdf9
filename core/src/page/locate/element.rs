//! Elements as results show them, and the refs that callers use to name them.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::model::changes::Alert;
use crate::model::script::target::Ref;
use crate::page::Page;
use crate::page::calls::{Brief, Notice};
use crate::page::world::Document;
use crate::tab::{Referent, expired};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Element")]
pub(crate) struct Element {
    #[serde(rename = "ref")]
    pub handle: Ref,
    #[serde(flatten)]
    pub brief: Brief,
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.handle, self.brief)
    }
}

impl Notice {
    pub fn into_alert(self, handle: Ref) -> Alert {
        Alert { handle: handle.to_string(), text: self.text, error: self.error, is_old: false }
    }
}

impl Page {
    pub(in crate::page) fn ref_to(&self, document: &Document, node: u32) -> Ref {
        self.tabs.refs.give(&document.tab, &document.frame, document.id, node)
    }

    pub(in crate::page) fn element(&self, document: &Document, brief: Brief) -> Element {
        Element { handle: self.ref_to(document, brief.node), brief }
    }

    pub(in crate::page) fn lines(&self, document: &Document, briefs: Vec<Brief>) -> Vec<String> {
        briefs.into_iter().map(|brief| self.element(document, brief).to_string()).collect()
    }

    pub(in crate::page) fn alert(&self, document: &Document, notice: Notice) -> Alert {
        let handle = self.ref_to(document, notice.node);
        notice.into_alert(handle)
    }

    /// The document that a ref is in, and the element's number there.
    pub(in crate::page) fn resolve(&self, handle: Ref) -> Result<(Document, u32)> {
        let Referent { tab, frame, document: id, node } = self.tabs.refs.resolve(handle)?;
        if tab.id != self.tab.id {
            let id = &tab.id;
            return Err(Error::new(
                Code::NotFound,
                format!("{handle} is in tab {id}. Add \"tab\": \"{id}\" to use it."),
            ));
        }
        let document = tab.document(&frame, self.deadline())?;
        if document.id == id { Ok((document, node)) } else { Err(expired(handle)) }
    }
}
