//! The tools that work on a page, a family to a file.

mod console;
mod dialogs;
mod documents;
mod drag;
mod extract;
mod forms;
mod javascript;
mod listing;
mod login;
mod looking;
mod navigation;
mod network;
mod paging;
mod pictures;
mod pointing;
mod reading;
mod running;
mod snapshot;
mod storage;
mod tabs;
mod transfer;
mod waiting;

use schemars::JsonSchema;
use serde::Serialize;

pub(super) use forms::truth;
pub(super) use login::expand_secret_names;

use super::{Catalogue, Context};
use crate::error::Result;
use crate::model::changes::Changes;
use crate::page::Page;

pub(crate) fn register(catalogue: &mut Catalogue) {
    navigation::register(catalogue);
    pointing::register(catalogue);
    forms::register(catalogue);
    login::register(catalogue);
    dialogs::register(catalogue);
    tabs::register(catalogue);
    looking::register(catalogue);
    reading::register(catalogue);
    extract::register(catalogue);
    listing::register(catalogue);
    javascript::register(catalogue);
    drag::register(catalogue);
    transfer::register(catalogue);
    snapshot::register(catalogue);
    documents::register(catalogue);
    pictures::register(catalogue);
    waiting::register(catalogue);
    network::register(catalogue);
    console::register(catalogue);
    storage::register(catalogue);
    running::register(catalogue);
}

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
    fn saying(mut self, line: String) -> Self {
        self.text = [line].into_iter().chain(self.changes.lines()).collect::<Vec<_>>().join("\n");
        self
    }
}

impl Context<'_> {
    /// Runs an action on the page, and reports what it changed.
    fn act(&mut self, action: impl FnOnce(&mut Page) -> Result<()>) -> Result<Acted> {
        action(self.page()?)?;
        self.page()?.mention_downloads();
        let changes = self.take_changes()?;
        let text = Some(changes.lines().join("\n")).filter(|text| !text.is_empty());
        Ok(Acted { text: text.unwrap_or_else(|| "ok".to_owned()), changes })
    }
}
