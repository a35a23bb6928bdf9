//! One element, as the script describes it and as results show it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::script::target::Target;
use crate::model::text::quote;

/// What the page script says of one element.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Brief")]
pub(crate) struct Brief {
    #[serde(skip_serializing)]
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
