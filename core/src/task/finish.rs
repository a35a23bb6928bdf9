//! `finish_task`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::end;
use super::guide::Guide;
use crate::error::Result;
use crate::flows::{self, Naming, Offer};
use crate::model::recording::Kind;
use crate::model::step::Scalar;
use crate::model::text::plural;
use crate::steps::{Context, Tool};

/// End the task. One that succeeded is compiled into a flow.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FinishTask {
    success: bool,
    /// The flow's name. Default: from the intent.
    name: Option<String>,
    /// By name: values that the task used, to become the flow's arguments. Default: whatever was typed.
    #[serde(default)]
    args: BTreeMap<String, Scalar>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Finished {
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
        let naming =
            Naming::new(self.name, self.args.into_iter().map(|(name, value)| (name, value.0)).collect())?;
        cx.workspace
            .recording()
            .filter(|_| self.success)
            .map_or(Ok(()), |it| naming.check_used_in(&[&it]))?;
        let (id, recording) = end(cx.workspace, self.success)?;
        let done_by = cx.workspace.state::<Guide>().task.take().and_then(|task| task.done_by);
        let store = cx.workspace.store()?;
        if let Some(stored) = done_by.filter(|_| self.success).and_then(|name| store.flow(&name).ok()) {
            store.mark_swept(id)?;
            store.add_wording(&stored, &recording.intent)?;
            let offer = Offer::new(&stored, &cx.workspace.vault.lock());
            return Ok(Finished {
                text: format!("done by flow {}", offer.name),
                flow: Some(offer),
                reason: None,
            });
        }
        Ok(match flows::keep(cx.workspace, id, &recording, self.success, &naming)? {
            Ok(offer) => {
                let text = format!("saved flow {offer}\n  {}", plural(offer.steps.len(), "step"));
                Finished { text, flow: Some(offer), reason: None }
            }
            Err(reason) => {
                Finished { text: format!("no flow was saved: {reason}"), flow: None, reason: Some(reason) }
            }
        })
    }
}
