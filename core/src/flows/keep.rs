//! Puts what a finished recording compiles to into the store: as a new flow, or as part of one that is there.

use schemars::JsonSchema;
use serde::Serialize;

use super::compile::{Naming, compile};
use super::merge::merge;
use super::{Intent, Offer};
use crate::error::Result;
use crate::model::flow::{Cause, Flow, SideEffects, Status};
use crate::model::recording::Recording;
use crate::model::step::Args;
use crate::steps::Workspace;
use crate::store::{Store, StoredFlow};

/// What came of one recording: a flow, or the reason that there is none.
pub(crate) type Kept = Result<Offer, String>;

pub(crate) fn keep(
    workspace: &mut Workspace,
    id: i64,
    recording: &Recording,
    success: bool,
    naming: &Naming,
) -> Result<Kept> {
    let compiled = if success { compile(recording, naming) } else { Err("the task failed".to_owned()) };
    let stored = workspace.store()?.atomically(|store| {
        store.mark_swept(id)?;
        let flow = match compiled {
            Ok(flow) => flow,
            Err(reason) => return Ok(Err(reason)),
        };
        let intent = flow.intent.clone();
        let stored = place(store, flow)?;
        if stored.status() == Status::Rejected {
            return Ok(Err(format!("a person has rejected it, as {}", stored.flow.name)));
        }
        [Some(&intent), naming.flow.as_ref()]
            .into_iter()
            .flatten()
            .try_for_each(|it| store.add_wording(&stored, it))?;
        Ok(Ok(stored))
    })?;
    Ok(stored.map(|stored| Offer::new(&stored, &workspace.vault.lock())))
}

fn place(store: &Store, flow: Flow) -> Result<StoredFlow> {
    let (is_read_only, intent) = (flow.side_effects == SideEffects::ReadOnly, Intent::of(&flow.intent));
    let is_for_the_same =
        |it: &StoredFlow| it.flow.name == flow.name || Intent::of(&it.flow.intent).is_same(&intent);
    let known = store.flows_on(&flow.origin)?;
    // The site has changed under this one, and the task has just been done as the site is now.
    let outdated =
        known.iter().find(|it| it.failures > 0 && it.status() != Status::Rejected && is_for_the_same(it));
    if let Some(outdated) = outdated {
        return revise(store, outdated, flow, Cause::Recorded, is_read_only);
    }
    for current in &known {
        let proposed =
            current.proposed.map(|revision| store.revision(&current.flow.name, revision)).transpose()?;
        // What is proposed must not bring a stranger's steps, or a repair, into something that looks recorded.
        let bases = [Some(current), proposed.as_ref().filter(|it| it.cause == Cause::Merged)];
        let merged: Vec<_> =
            bases.into_iter().flatten().filter_map(|base| Some((base, merge(&base.flow, &flow)?))).collect();
        let is_alike = is_for_the_same(current);
        let covering = merged.iter().find(|(base, merged)| *merged == base.flow);
        match (covering, merged.last()) {
            (Some((base, _)), _) if is_alike || base.flow.has_same_args(&flow) => return Ok((*base).clone()),
            (None, Some(_)) if is_alike && current.status() == Status::Rejected => return Ok(current.clone()),
            (None, Some((base, merged))) if is_alike => {
                return revise(
                    store,
                    current,
                    merged.clone(),
                    Cause::Merged,
                    is_read_only && base.is_approved(),
                );
            }
            _ => {}
        }
    }
    store.add_flow(flow, Cause::Recorded, is_read_only)
}

/// Adds a revision, unless a person has it before them already, or has turned it down.
pub(super) fn revise(
    store: &Store,
    of: &StoredFlow,
    flow: Flow,
    cause: Cause,
    is_approved: bool,
) -> Result<StoredFlow> {
    let fingerprint = flow.fingerprint();
    let is_settled =
        |it: &StoredFlow| it.status() == Status::Rejected || of.proposed == Some(it.flow.revision);
    let known = store
        .revisions(&of.flow.name)?
        .into_iter()
        .find(|it| is_settled(it) && it.flow.fingerprint() == fingerprint);
    // A task that worked by the very same steps shows that they are not outdated.
    if fingerprint == of.flow.fingerprint() {
        store.count_failure(of, false)?;
        return store.flow(&of.flow.name);
    }
    known.map_or_else(|| store.add_revision(of, flow, cause, is_approved), Ok)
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

/// Compiles every finished recording that has not been yet. Each lifts those of `values` that it used.
pub(crate) fn sweep(workspace: &mut Workspace, values: Args) -> Result<Sweep> {
    let (mut sweep, naming) = (Sweep::default(), Naming::new(None, values)?);
    let unswept = workspace.store()?.unswept_recordings()?;
    naming
        .check_used_in(&Vec::from_iter(unswept.iter().filter_map(|finished| finished.recording.as_ref())))?;
    for finished in unswept {
        let kept = match &finished.recording {
            Some(recording) => keep(workspace, finished.id, recording, finished.success, &naming)?,
            // It stays, for the newer Wellworn that may have written it.
            None => Err("it is unreadable".to_owned()),
        };
        match kept {
            Ok(offer) => {
                sweep.flows.retain(|other| other.name != offer.name);
                sweep.flows.push(offer);
            }
            Err(reason) => sweep.skipped.push(Skipped { recording: finished.id, reason }),
        }
    }
    let skipped = sweep.skipped.iter().map(|it| format!("skipped recording {}: {}", it.recording, it.reason));
    let lines: Vec<String> = sweep.flows.iter().map(Offer::to_string).chain(skipped).collect();
    sweep.text = if lines.is_empty() { "no new recordings".to_owned() } else { lines.join("\n") };
    Ok(sweep)
}
