//! Records what a session does outside any task.

use serde_json::Value;

use crate::error::Result;
use crate::model::script::traits::Action;
use crate::steps::{Mode, Output, Recorder, Workspace};

/// More steps than this are not one task.
const MOST_ENTRIES: usize = 300;

pub(super) fn call(workspace: &mut Workspace, tool: &str, params: Value, mode: Mode) -> Result<Output> {
    if workspace.catalogue.get(tool)?.traits.action == Action::Flow {
        // It is known already, and what follows it cannot be replayed without it.
        workspace.store_open_recording();
    } else if workspace.recorder.is_none() && workspace.policy().record_sessions {
        workspace.recorder = Some(Recorder::unprompted());
    }
    let title = workspace.vault.lock().redact(params["script"]["name"].as_str().unwrap_or_default());
    if let Some(Recorder { recording, .. }) = workspace.recorder.as_mut().filter(|it| it.recording.unprompted)
    {
        recording.calls += 1;
        if recording.entries.is_empty() {
            recording.intent = title;
        }
    }
    let result = workspace.call(tool, params, mode);
    workspace.recorder.take_if(|it| it.recording.unprompted && it.recording.entries.len() > MOST_ENTRIES);
    result
}
