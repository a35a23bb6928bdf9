//! Tasks: the cheapest route at the start, budgets and gates on the way, and a flow at the end.

mod budgets;
mod demonstration;
mod finish;
mod guide;
mod record;
mod start;
mod unprompted;
mod watcher;

pub use demonstration::Demonstration;
pub(crate) use demonstration::{Demonstrated, demonstrate, name_arguments};
pub(crate) use finish::Finished;
pub(crate) use guide::{answer, call, gate};
pub(crate) use start::{Route, Started};

use crate::error::{Error, Result};
use crate::model::memory::recording::Recording;
use crate::model::text::template::refuse_stand_in;
use crate::steps::{Catalogue, Recorder, Workspace};

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<start::StartTask>().add::<finish::FinishTask>().watch(watcher::TaskWatcher);
    record::register(catalogue);
}

pub(crate) fn begin(workspace: &mut Workspace, intent: &str) -> Result<()> {
    refuse_stand_in(intent)?;
    if intent.trim().is_empty() {
        return Err(Error::bad_input("the intent is empty. Say in a few words what the task is."));
    }
    workspace.recorder = Some(Recorder::new(intent));
    workspace.tabs.tape.stop();
    workspace.forget_named_results();
    *workspace.state() = finish::LastTask::default();
    Ok(())
}

/// Stores the recording. If the store fails, the task stays open so that nothing is lost.
pub(crate) fn end(workspace: &mut Workspace, success: bool) -> Result<(i64, Recording)> {
    let mut recording = workspace
        .recording()
        .filter(|recording| !recording.unprompted)
        .ok_or_else(|| Error::bad_input("no task is under way. Call start_task first."))?;
    // `start_task` is the one call that came before the recording.
    recording.calls += 1;
    let id = workspace.store()?.add_recording(&recording, success)?;
    workspace.recorder = None;
    Ok((id, recording))
}
