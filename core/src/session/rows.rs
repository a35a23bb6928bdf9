//! The host's side of rows.

use std::ops::ControlFlow;

use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::flows::rows::{self, Rows};
use crate::model::to_json;

impl Session {
    /// Runs a flow for each row of a file. Gives `outcome`, `counts`, and `rows` with each one's `line`, `status`
    /// and `outputs`. Run again, it repeats no write. This is for a person or the host, and is not a tool.
    ///
    /// Every row is checked before any runs. Each job has this session's settings and secrets, and not its tabs.
    ///
    /// `on_row` gets each row's result as it ends, with `finished` and `total`. It runs on this thread and must not
    /// call the session. If it breaks, the rows under way finish and no more begin.
    pub fn run_rows(&self, rows: &Rows, mut on_row: impl FnMut(&Value) -> ControlFlow<()>) -> Result<Value> {
        self.with(|workspace| rows::run(workspace, rows, &mut on_row).map(to_json))
    }
}
