//! The result that every action gives.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::model::changes::Changes;
use crate::page::Page;
use crate::steps::Context;

/// What an action changed.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Acted")]
pub(crate) struct Acted {
    pub text: String,
    #[serde(flatten)]
    pub changes: Changes,
}

impl Acted {
    /// Puts `line` before whatever else there is to say.
    pub fn saying(mut self, line: String) -> Self {
        self.text = [line].into_iter().chain(self.changes.lines()).collect::<Vec<_>>().join("\n");
        self
    }
}

impl Context<'_> {
    /// Runs an action on the page, and reports what it changed.
    pub fn act(&mut self, action: impl FnOnce(&mut Page) -> Result<()>) -> Result<Acted> {
        action(self.page()?)?;
        self.page()?.mention_downloads();
        let changes = self.take_changes()?;
        let text = Some(changes.lines().join("\n")).filter(|text| !text.is_empty());
        Ok(Acted { text: text.unwrap_or_else(|| "ok".to_owned()), changes })
    }
}
