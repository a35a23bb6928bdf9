//! `start_task` and `finish_task`: the two ends of a recording.

mod recorder;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::flows::{self, Offer};
use crate::model::config::Policy;
use crate::model::recording::{Kind, Recording};
use crate::model::template::{literal, refuse_stand_in};
use crate::steps::{Catalogue, Context, Recorder, Tool, Workspace};

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<StartTask>().add::<FinishTask>();
    recorder::register(catalogue);
}

/// One call from the agent.
pub(crate) fn call(workspace: &mut Workspace, tool: &str, params: Value) -> Result<Value> {
    workspace.call(tool, params)
}

pub(crate) fn begin(workspace: &mut Workspace, intent: &str) -> Result<()> {
    refuse_stand_in(intent)?;
    if intent.trim().is_empty() {
        return Err(Error::bad_input("the intent is empty. Say in a few words what the task is."));
    }
    workspace.recorder = Some(Recorder::new(intent));
    Ok(())
}

/// Stores the recording. If the store fails, the task stays open so that nothing is lost.
pub(crate) fn end(workspace: &mut Workspace, success: bool) -> Result<(i64, Recording)> {
    let recording = workspace
        .recording()
        .ok_or_else(|| Error::bad_input("no task is under way. Call start_task first."))?;
    let id = workspace.store()?.add_recording(&recording, success)?;
    workspace.recorder = None;
    Ok((id, recording))
}

/// Open a URL, scout it, and start recording a task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct StartTask {
    /// What the task is, in a few general words: "add a user".
    intent: String,
    url: String,
    /// For the scout. Default: 800.
    max_tokens: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Scouted(#[schemars(with = "crate::page::Digest")] Value);

impl Tool for StartTask {
    const NAME: &str = "start_task";
    const KIND: Kind = Kind::Call;
    type Output = Scouted;

    fn check(&self, policy: &Policy) -> Result<()> {
        literal(&self.url).map_or(Ok(()), |url| policy.check_url(&url).map(drop))
    }

    fn run(self, cx: &mut Context) -> Result<Scouted> {
        let earlier = cx.workspace.recorder.take();
        let opened = begin(cx.workspace, &self.intent).and_then(|()| {
            cx.workspace.step("navigate", json!({"url": self.url, "tab": cx.tab}), cx.deadline)?;
            cx.workspace.step("scout", json!({"maxTokens": self.max_tokens}), cx.deadline)
        });
        // A start that failed must not cost the task that was under way.
        opened.map(Scouted).inspect_err(|_| cx.workspace.recorder = earlier)
    }
}

/// End the task. One that succeeded is compiled into a flow.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FinishTask {
    success: bool,
    /// The flow's name. Default: from the intent.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Finished {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    flow: Option<Offer>,
    /// Why there is no flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Tool for FinishTask {
    const NAME: &str = "finish_task";
    const KIND: Kind = Kind::Call;
    type Output = Finished;

    fn run(self, cx: &mut Context) -> Result<Finished> {
        let (id, recording) = end(cx.workspace, self.success)?;
        Ok(match flows::keep(cx.workspace, id, &recording, self.success, self.name.as_deref())? {
            Ok(offer) => Finished { text: format!("saved flow {offer}"), flow: Some(offer), reason: None },
            Err(reason) => {
                Finished { text: format!("no flow was saved: {reason}"), flow: None, reason: Some(reason) }
            }
        })
    }
}
