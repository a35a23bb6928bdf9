//! Elements as results show them, and the refs that callers use to name them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::model::changes::Alert;
use crate::model::script::target::{Ref, Target};
use crate::model::text::quote;
use crate::page::Page;
use crate::page::world::Document;
use crate::tab::{Referent, expired};

/// What the page script says of one element.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Brief")]
pub(crate) struct Brief {
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub node: u32,
    pub role: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// The first few of a list's options.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u8>,
    /// For a sample row: how many rows it stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// The text of its row, or the part of the page that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// Finds it again on a later visit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = if self.role == "text" || self.rows.is_some() { 140 } else { 80 };
        match (self.rows, self.level) {
            (Some(rows), _) => write!(f, "row 1 of {rows}")?,
            (_, Some(level)) => write!(f, "h{level}")?,
            _ => f.write_str(&self.role)?,
        }
        if !self.name.is_empty() {
            write!(f, " {}", quote(&self.name, limit))?;
        }
        if let Some(value) = &self.value {
            write!(f, " = {}", quote(value, 60))?;
        }
        self.states.iter().try_for_each(|state| write!(f, " {state}"))?;
        if !self.options.is_empty() {
            let shown: Vec<String> = self.options.iter().map(|option| quote(option, 30)).collect();
            let more = self.option_count.unwrap_or(0).saturating_sub(shown.len());
            write!(
                f,
                " [{}{}]",
                shown.join(" "),
                if more > 0 { format!(" +{more}") } else { String::new() }
            )?;
        }
        self.context.as_ref().map_or(Ok(()), |context| write!(f, " in {}", quote(context, 60)))
    }
}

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

/// A message that the page shows.
#[derive(Deserialize)]
pub(in crate::page) struct Notice {
    pub node: u32,
    pub text: String,
    pub error: bool,
    #[serde(default)]
    pub fresh: bool,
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
