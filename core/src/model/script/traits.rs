use serde::{Deserialize, Serialize};

/// What a tool is for, which decides what a report and a flow keep of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Does something, and reports what changed.
    #[default]
    Act,
    /// Does something, and returns a value.
    Compute,
    /// Returns data from the page, which may be the task's answer.
    Read,
    /// Shows the page to the caller, in lines that page text cannot forge.
    Look,
    /// Runs steps or manages a task, and cannot be a step itself.
    Call,
}
