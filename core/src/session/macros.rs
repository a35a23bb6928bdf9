//! The host's side of macros. Listing, reading and running them are tools.

use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::macros::{self, Author};
use crate::model::parse::parse;
use crate::model::to_json;

impl Session {
    /// Stores a macro, given as for the `save_macro` tool. Unlike that, it may replace one that was approved.
    #[deprecated(note = "use `host().add_macro`, which is typed")]
    pub fn add_macro(&self, definition: &Value, replace: bool) -> Result<Value> {
        self.with(|workspace| macros::save(workspace, parse(definition)?, replace, Author::Host).map(to_json))
    }

    /// Lets a macro that writes be run, if it still has the `fingerprint` that `show_macro` gave. This is for a
    /// person or the host, and is not a tool.
    pub fn approve_macro(&self, name: &str, fingerprint: &str) -> Result<()> {
        self.with(|workspace| macros::approve(workspace, name, fingerprint))
    }

    /// Forgets a stored macro.
    pub fn remove_macro(&self, name: &str) -> Result<()> {
        self.with(|workspace| macros::remove(workspace, name))
    }
}
