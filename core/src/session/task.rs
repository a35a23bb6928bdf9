//! The host's side of tasks.

use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::model::run::gate::GateAnswer;
use crate::model::run::report::{Outcome, Report};
use crate::model::to_json;
use crate::steps::Mode;
use crate::task::{self, Demonstration};

impl Session {
    /// The gate that the task has stopped at, if it has: its `reason`, `evidence`, `url`, `round` and `choices`.
    #[deprecated(note = "use `host().gate`, which is typed")]
    pub fn gate(&self) -> Option<Value> {
        self.with(|workspace| task::gate(workspace).map(to_json))
    }

    /// Answers that gate, and gives a result to show the model. This is for a person or the host, and is not a tool.
    pub fn answer_gate(&self, answer: GateAnswer) -> Result<Value> {
        self.with(|workspace| task::answer(workspace, answer))
    }

    /// Has a person show a task, and compiles what they did into a flow. It opens a window, unless the browser is
    /// attached or the live view is open.
    ///
    /// It returns when they press Done or close the tab, or at [`Self::proceed`]. It gives the `flow`, its `steps` in
    /// words, the `secrets` that a replay needs, and the `fingerprint` to approve.
    pub fn record_person(&self, task: &Demonstration) -> Result<Value> {
        self.with(|workspace| task::demonstrate(workspace, task).map(to_json))
    }

    /// Calls `run_script` and stores the run as a finished task, for [`Self::compile_flows`].
    pub fn record_script(&self, intent: &str, params: Value) -> Result<Value> {
        self.with(|workspace| {
            workspace.store_open_recording();
            let earlier = workspace.recorder.take();
            let report = task::begin(workspace, intent).and_then(|()| {
                // A store that cannot be opened should stop the run before it writes, not after.
                workspace.store()?;
                let report: Report = workspace.call("run_script", params, Mode::default())?.take()?;
                task::end(workspace, report.outcome != Outcome::Halted).map(|_| to_json(report))
            });
            workspace.recorder = earlier;
            report
        })
    }
}
