//! Flows: compiled from recordings, found by intent, and replayed.

pub(crate) mod rows;

mod compile;
mod contracts;
mod lift;
mod made_up;
mod offer;
mod prune;
mod search;
mod tools;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use compile::draft;
pub(crate) use offer::{Offer, Shown};
pub(crate) use tools::register;

use crate::error::Result;
use crate::model::recording::Recording;
use crate::steps::Workspace;

/// What came of one recording.
pub(crate) type Compiled = Result<Offer, String>;

/// Compiles a finished recording into the store, or gives the reason that it makes no flow.
pub(crate) fn keep(
    workspace: &mut Workspace,
    id: i64,
    recording: &Recording,
    success: bool,
    name: Option<&str>,
) -> Result<Compiled> {
    let compiled =
        if success { compile::compile(recording, name) } else { Err("the task failed".to_owned()) };
    let store = workspace.store()?;
    let stored = match compiled {
        Ok(flow) => Ok(store.add_flow(
            flow.clone(),
            &search::words(&format!("{} {}", flow.intent, name.unwrap_or_default())),
        )?),
        Err(reason) => Err(reason),
    };
    store.mark_swept(id)?;
    Ok(stored.map(|stored| Offer::new(&stored, &workspace.vault.lock())))
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Sweep {
    text: String,
    flows: Vec<Offer>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize, JsonSchema)]
struct Skipped {
    recording: i64,
    reason: String,
}

/// Compiles every finished recording that has not been yet.
pub(crate) fn sweep(workspace: &mut Workspace) -> Result<Sweep> {
    let (mut sweep, mut lines) = (Sweep::default(), Vec::new());
    for finished in workspace.store()?.unswept_recordings()? {
        let compiled = match &finished.recording {
            Some(recording) => keep(workspace, finished.id, recording, finished.success, None)?,
            None => Err("it is unreadable".to_owned()),
        };
        match compiled {
            Ok(offer) if sweep.flows.iter().any(|other| other.name == offer.name) => {}
            Ok(offer) => {
                lines.push(offer.to_string());
                sweep.flows.push(offer);
            }
            Err(reason) => {
                lines.push(format!("skipped recording {}: {reason}", finished.id));
                sweep.skipped.push(Skipped { recording: finished.id, reason });
            }
        }
    }
    sweep.text = if lines.is_empty() { "no new recordings".to_owned() } else { lines.join("\n") };
    Ok(sweep)
}
