//! Puts what a finished recording compiles to into the store: as a new flow, or as part of one that is there.

use schemars::JsonSchema;
use serde::Serialize;

use super::merge::merge;
use crate::error::Result;
use crate::flows::compile::{Compiled, Naming, compile, sign_ins};
use crate::flows::{Intent, Offer};
use crate::model::changes::Effect;
use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::memory::recording::Recording;
use crate::model::memory::sign_in::SignIn;
use crate::model::script::arguments::Args;
use crate::model::text::template::escape;
use crate::steps::{Catalogue, Workspace};
use crate::store::{Store, StoredFlow};

/// What came of one recording: a flow, or the reason that there is none.
pub(crate) type Kept = Result<Saved, String>;

pub(crate) struct Saved {
    pub offer: Offer,
    pub warnings: Vec<String>,
    /// The recording made this flow, and was not taken into an earlier one.
    pub is_new: bool,
}

/// A sign-in that worked belongs to its site, whatever came of the task around it.
pub(crate) fn keep_sign_ins(store: &Store, recording: &Recording, catalogue: &Catalogue) -> Result<()> {
    if recording.entries.iter().any(|entry| entry.effect == Effect::SignIn) {
        sign_ins(recording, catalogue)
            .iter()
            .try_for_each(|(origin, sign_in)| store.save_sign_in(origin, sign_in))?;
    }
    Ok(())
}

pub(crate) fn keep(
    workspace: &mut Workspace,
    id: i64,
    recording: &Recording,
    success: bool,
    naming: &Naming,
) -> Result<Kept> {
    let catalogue = workspace.catalogue;
    let compiled =
        if success { compile(recording, naming, catalogue) } else { Err("the task failed".to_owned()) };
    save(workspace, recording, compiled, naming, |store, flow| {
        store.mark_swept(id)?;
        flow.map(|flow| place(store, flow, catalogue)).transpose()
    })
}

/// Compiles a recording anew. The result takes the place of the flow that it `made` before, if it made one.
pub(crate) fn keep_again(
    workspace: &mut Workspace,
    recording: &Recording,
    made: Option<&str>,
    naming: &Naming,
) -> Result<Kept> {
    let catalogue = workspace.catalogue;
    save(workspace, recording, compile(recording, naming, catalogue), naming, |store, flow| {
        let Some(flow) = flow else { return Ok(None) };
        let made = made.and_then(|name| store.flow(name).ok()).filter(|it| it.status() != Status::Rejected);
        match made {
            Some(made) if naming.flow.is_none() || made.flow.name == flow.name => {
                let is_ready = store.needs_no_approval(&flow)?;
                revise(store, &made, flow, Cause::Recorded, is_ready).map(Some)
            }
            made => {
                // One that a person has approved stays, whatever the model now calls it.
                let is_spare =
                    |it: &StoredFlow| !it.is_approved() || it.flow.side_effects == SideEffects::ReadOnly;
                made.filter(is_spare).map(|made| store.remove_flow(&made.flow.name)).transpose()?;
                place(store, flow, catalogue).map(Some)
            }
        }
    })
}

/// `put` stores the flow, if there is one, in the same transaction as all else that the recording has shown.
fn save(
    workspace: &mut Workspace,
    recording: &Recording,
    mut compiled: Result<Compiled, String>,
    naming: &Naming,
    put: impl FnOnce(&Store, Option<Flow>) -> Result<Option<StoredFlow>>,
) -> Result<Kept> {
    let origin = compiled.as_ref().map_or("", |compiled| &compiled.flow.origin);
    let (had, catalogue) = (workspace.store()?.flow_names_on(origin)?, workspace.catalogue);
    let stored = workspace.store()?.atomically(|store| {
        keep_sign_ins(store, recording, catalogue)?;
        compiled.iter_mut().try_for_each(|compiled| inherit_sign_in(store, recording, compiled))?;
        let flow = compiled.as_ref().ok().map(|compiled| &compiled.flow);
        let stored = put(store, flow.cloned())?;
        if let Some((stored, flow)) = stored.as_ref().filter(|it| it.status() != Status::Rejected).zip(flow) {
            store.note_requests(flow)?;
            [Some(&flow.intent), naming.flow.as_ref()]
                .into_iter()
                .flatten()
                .try_for_each(|it| store.add_wording(stored, it))?;
        }
        Ok(stored)
    })?;
    let (Compiled { mut warnings, quirks, .. }, stored) = match (compiled, stored) {
        (_, Some(stored)) if stored.status() == Status::Rejected => {
            return Ok(Err(format!("a person has rejected it, as {}", stored.flow.name)));
        }
        (Ok(compiled), Some(stored)) => (compiled, stored),
        (compiled, _) => return Ok(Err(compiled.err().unwrap_or_default())),
    };
    for (origin, quirk) in quirks {
        let noted = workspace.store()?.add_quirk(&origin, &quirk);
        warnings.extend(noted.err().map(|error| format!("quirk {} was not kept: {error}", quirk.name)));
    }
    let is_new = !had.contains(&stored.flow.name);
    Ok(Ok(Saved { offer: Offer::new(&stored, &workspace.vault.lock()), warnings, is_new }))
}

/// A task that was done while signed in gives a flow that signs in as that account.
fn inherit_sign_in(store: &Store, recording: &Recording, compiled: &mut Compiled) -> Result<()> {
    let Compiled { flow, warnings, began_signed_in: true, .. } = compiled else { return Ok(()) };
    let account = recording.accounts.get(&flow.origin).map(String::as_str);
    flow.sign_in = SignIn::choose(store.sign_ins(&flow.origin)?, account).map(|it| SignIn {
        account: escape(&it.account),
        first: true,
        ..it
    });
    // Its file must bring them. One that only reads is not made to wait for a person by that.
    let (approved, is_reviewed) =
        (store.site_requests(&flow.origin)?.approved, flow.side_effects == SideEffects::Mutating);
    let sides = flow.sign_in.as_mut().map(|it| std::mem::take(&mut it.side)).unwrap_or_default();
    flow.side.extend(sides.into_iter().filter(|side| is_reviewed || approved.contains(side)));
    flow.side.sort();
    flow.side.dedup();
    warnings.extend(flow.sign_in.is_none().then(|| {
        "no sign-in is known for this site or this account, so if it needs one, the flow runs only while signed in".to_owned()
    }));
    Ok(())
}

fn place(store: &Store, flow: Flow, catalogue: &Catalogue) -> Result<StoredFlow> {
    let (is_ready, intent) = (store.needs_no_approval(&flow)?, Intent::of(&flow.intent));
    let is_for_the_same =
        |it: &StoredFlow| it.flow.name == flow.name || Intent::of(&it.flow.intent).is_same(&intent);
    let known = store.flows_on(&flow.origin)?;
    // The site has changed under this one, and the task has just been done as the site is now.
    let outdated =
        known.iter().find(|it| it.failures > 0 && it.status() != Status::Rejected && is_for_the_same(it));
    if let Some(outdated) = outdated {
        return revise(store, outdated, flow, Cause::Recorded, is_ready);
    }
    for current in &known {
        let proposed =
            current.proposed.map(|revision| store.revision(&current.flow.name, revision)).transpose()?;
        // What is proposed must not bring a stranger's steps, or a repair, into something that looks recorded.
        let bases = [Some(current), proposed.as_ref().filter(|it| it.cause == Cause::Merged)];
        let merged: Vec<_> = bases
            .into_iter()
            .flatten()
            .filter_map(|base| Some((base, merge(&base.flow, &flow, catalogue)?)))
            .collect();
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
                    store.needs_no_approval(merged)? && base.is_approved(),
                );
            }
            _ => {}
        }
    }
    store.add_flow(flow, Cause::Recorded, is_ready)
}

/// Adds a revision, unless a person has it before them already, or has turned it down.
pub(crate) fn revise(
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
    /// What the flows cannot promise, each after its flow's name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Skipped")]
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
            Ok(Saved { offer, warnings, .. }) => {
                sweep.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", offer.name)));
                sweep.flows.retain(|other| other.name != offer.name);
                sweep.flows.push(offer);
            }
            Err(reason) => sweep.skipped.push(Skipped { recording: finished.id, reason }),
        }
    }
    let skipped = sweep.skipped.iter().map(|it| format!("skipped recording {}: {}", it.recording, it.reason));
    let warnings = sweep.warnings.iter().map(|warning| format!("warning: {warning}"));
    let lines: Vec<String> =
        sweep.flows.iter().map(Offer::to_string).chain(warnings).chain(skipped).collect();
    sweep.text = if lines.is_empty() { "no new recordings".to_owned() } else { lines.join("\n") };
    Ok(sweep)
}
