//! Tells the host of each step as it ends.

use schemars::JsonSchema;
use serde::Serialize;

use super::Session;
use crate::error::Code;
use crate::model::script::step::Step;
use crate::steps::{Performed, Watcher, Workspace};

/// A step that has just ended, alone or in a run.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Progress {
    /// Its place in its run, from 0.
    pub i: usize,
    /// The tool that it called.
    pub tool: String,
    /// The name that its author gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Whether it worked, and its checks held.
    pub ok: bool,
    /// How long it took.
    pub ms: u64,
    /// What it changed, in a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<String>,
    /// The kind of its failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The cause of its failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

type Callback = Box<dyn FnMut(&Progress) + Send>;

#[derive(Default)]
struct Listener(Option<Callback>);

pub(super) struct Reporter;

impl Watcher for Reporter {
    fn after(&self, workspace: &mut Workspace, i: usize, step: &Step, performed: &Performed) {
        let label = step.label.as_ref().map(|label| workspace.vault.lock().redact(label));
        let Listener(Some(callback)) = workspace.state() else { return };
        let error = performed.result.as_ref().err();
        callback(&Progress {
            i,
            tool: step.tool.clone(),
            label,
            ok: error.is_none(),
            ms: performed.took.as_millis() as u64,
            changed: Some(performed.changes.lines().join("; ")).filter(|text| !text.is_empty()),
            code: error.map(|error| error.code()),
            error: error.map(ToString::to_string),
        });
    }
}

impl Session {
    /// Has `callback` hear of each step as it ends, in place of any earlier callback.
    ///
    /// The next step waits for it, so a [`Cancel`](crate::Cancel) that it turns on stops the run right there.
    /// It must not call the session.
    pub fn on_step(&self, callback: impl FnMut(&Progress) + Send + 'static) {
        self.with(|workspace| *workspace.state() = Listener(Some(Box::new(callback))));
    }
}
