//! `finish_task`.

use crate::model::parse::parse;
use crate::model::script::finish::Finish;
use crate::model::to_json;
use crate::plans;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::end;
use super::guide::{Guide, call};
use crate::error::{Error, Result};
use crate::flows::{self, Kept, Naming, Offer, Saved};
use crate::model::memory::recording::Recording;
use crate::model::script::arguments::{GivenArgs, read_given};
use crate::model::script::traits::{Impact, Kind};
use crate::model::text::plural;
use crate::steps::{Context, Mode, Output, Tool, Workspace};

/// End the task. One that succeeded is compiled into a flow. Call it again to give other args.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FinishTask {
    success: bool,
    /// The flow's name. Default: from the intent.
    name: Option<String>,
    /// By name: values that the task used, to become the flow's arguments. A list makes a loop. Default: whatever was typed.
    #[serde(default)]
    args: GivenArgs,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Finished {
    pub(super) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<Offer>,
    /// Why there is no flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    /// What the flow cannot promise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
}

/// The last task that succeeded, and the flow that it made, until another begins.
#[derive(Default)]
pub(super) struct LastTask(pub Option<(Recording, Option<String>)>);

impl Tool for FinishTask {
    const NAME: &str = "finish_task";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::Harmless;
    type Output = Finished;

    fn run(self, cx: &mut Context) -> Result<Finished> {
        let renames = self.success && (self.name.is_some() || !self.args.is_empty());
        let naming = Naming::new(self.name, read_given(&Default::default(), &self.args)?)?;
        let under_way = cx.workspace.recording().filter(|recording| !recording.unprompted);
        if let Some((recording, made)) =
            cx.workspace.state::<LastTask>().0.clone().filter(|_| renames && under_way.is_none())
        {
            naming.check_used_in(&[&recording])?;
            let kept = flows::keep_again(cx.workspace, &recording, made.as_deref(), &naming)?;
            return Ok(finished(kept, Some(recording), made, cx));
        }
        under_way.filter(|_| self.success).map_or(Ok(()), |it| naming.check_used_in(&[&it]))?;
        let (id, recording) = end(cx.workspace, self.success)?;
        let done_by = cx.workspace.state::<Guide>().task.take().and_then(|task| task.done_by);
        cx.workspace.tabs.tape.pause();
        let store = cx.workspace.store()?;
        if let Some(stored) = done_by.filter(|_| self.success).and_then(|name| store.flow(&name).ok()) {
            store.mark_swept(id)?;
            store.add_wording(&stored, &recording.intent)?;
            let offer = Offer::new(&stored, &cx.workspace.vault.lock());
            return Ok(Finished {
                text: format!("done by flow {}", offer.name),
                flow: Some(offer),
                reason: None,
                warnings: Vec::new(),
            });
        }
        let kept = flows::keep(cx.workspace, id, &recording, self.success, &naming)?;
        Ok(finished(kept, Some(recording).filter(|_| self.success), None, cx))
    }
}

impl Finish {
    /// Refuses what could be refused before any step has written.
    pub(super) fn check(&self) -> Result<()> {
        read_given(&Default::default(), &self.args)
            .and_then(|args| Naming::new(self.name.clone(), args))
            .map(drop)
    }
}

/// Makes a call that runs steps and has `finish`, and then ends the task if they have all passed.
pub(super) fn after_steps(
    workspace: &mut Workspace,
    tool: &str,
    mut params: Value,
    mode: Mode,
) -> Result<Output> {
    let mut finish = params.as_object_mut().and_then(|it| it.shift_remove("finish")).unwrap_or_default();
    let read = parse::<Finish>(&finish).and_then(|it| it.check().map(|()| it));
    finish["success"] =
        read.map_err(|error| error.within("finish").within(tool))?.success.unwrap_or(true).into();
    if workspace.state::<Guide>().task.is_none() {
        return Err(Error::bad_input("finish ends a task, and none is under way. Call start_task first.")
            .within(tool));
    }
    let mut output = call(workspace, tool, params, mode)?;
    let Some(report) = output.report() else { return Ok(output) };
    if !report.is_done() || report.gate.is_some() {
        report.text += "\nThe task is still open.";
        return Ok(output);
    }
    match call(workspace, FinishTask::NAME, finish, mode).and_then(Output::take) {
        Ok(Finished { text, flow, warnings, .. }) => {
            report.text += &format!("\n{text}");
            report.flow = flow.map(to_json);
            report.warnings.extend(warnings);
        }
        // The steps are done whatever becomes of their flow, and the caller must hear so.
        Err(error) => report.text += &format!("\nThe steps are done, and the task is still open. {error}"),
    }
    Ok(output)
}

/// `made` is the flow that an earlier call made of the same recording.
fn finished(kept: Kept, recording: Option<Recording>, made: Option<String>, cx: &mut Context) -> Finished {
    let is_own = |saved: &&Saved| saved.is_new || made.as_ref() == Some(&saved.offer.name);
    let made = kept
        .as_ref()
        .map_or(made.clone(), |saved| Some(saved).filter(is_own).map(|it| it.offer.name.clone()));
    plans::learn_from_task(cx.workspace, kept.as_ref().ok().map(|saved| saved.offer.name.as_str()));
    *cx.workspace.state() = LastTask(recording.map(|recording| (recording, made)));
    match kept {
        Ok(Saved { offer, warnings, .. }) => {
            let mut text = format!("saved flow {offer}\n  {}", plural(offer.steps.len(), "step"));
            text.extend(warnings.iter().map(|warning| format!("\n  warning: {warning}")));
            Finished { text, flow: Some(offer), reason: None, warnings }
        }
        Err(reason) => {
            let text = format!("no flow was saved: {reason}");
            Finished { text, flow: None, reason: Some(reason), warnings: Vec::new() }
        }
    }
}
