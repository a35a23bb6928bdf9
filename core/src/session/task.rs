//! The host's side of tasks.

use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::task;

impl Session {
    /// Calls `run_script` and stores the run as a finished task, for [`Self::compile_flows`].
    pub fn record_script(&self, intent: &str, params: Value) -> Result<Value> {
        self.with(|workspace| {
            let earlier = workspace.recorder.take();
            let report = task::begin(workspace, intent).and_then(|()| {
                // A store that cannot be opened should stop the run before it writes, not after.
                workspace.store()?;
                let report = workspace.call("run_script", params)?;
                task::end(workspace, report["outcome"] != "halted").map(|_| report)
            });
            workspace.recorder = earlier;
            report
        })
    }
}
