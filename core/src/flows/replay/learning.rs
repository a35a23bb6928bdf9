//! Keeps what a replay has shown of a stored flow.

use super::repair::{Mended, mends};
use crate::error::Result;
use crate::flows::library::keep::revise;
use crate::model::memory::flow::{Cause, Status};
use crate::model::run::report::{OfferedRepair, Outcome, Report};
use crate::model::script::step::step_at_mut;
use crate::model::text::plain;
use crate::model::to_json;
use crate::steps::{Context, Drift};
use crate::store::{MOST_FAILURES, Replays, Store, StoredFlow};

/// Without `drift`, the replay is only counted.
pub(super) fn keep(stored: &StoredFlow, drift: Option<&Drift>, report: &mut Report, cx: &mut Context) {
    let learnt = cx.workspace.store().and_then(|store| {
        store.atomically(|store| {
            count(store, stored, report)?;
            drift.map_or(Ok(()), |drift| learn(store, stored, drift, report))
        })
    });
    // The work is done whatever becomes of the store, and the caller must hear so.
    report.text.extend(learnt.err().map(|error| format!("\nwarning: the flow was not updated: {error}")));
}

fn count(store: &Store, stored: &StoredFlow, report: &Report) -> Result<()> {
    let is_done = report.outcome != Outcome::Halted;
    store.add_replays(Replays {
        flow: stored.flow.name.clone(),
        outcome: plain(&to_json(report.outcome)),
        healed: is_done && report.steps.iter().any(|step| step.healed.is_some()),
        count: 1,
        calls_saved: if is_done { stored.flow.calls.saturating_sub(1) } else { 0 },
    })
}

/// Keeps the repairs of a run that passed its checks, offers the one that a run halted at, and counts failures.
fn learn(store: &Store, ran: &StoredFlow, drift: &Drift, report: &mut Report) -> Result<()> {
    let name = &ran.flow.name;
    // A person or another session may have changed the flow meanwhile.
    let current =
        store.flow(name).ok().filter(|now| now.flow == ran.flow && now.status() != Status::Rejected);
    let Some(current) = current else { return Ok(()) };
    let (mut mended, mut offered) = (ran.flow.clone(), None);
    for Mended { path, step, is_used } in mends(&ran.flow, drift, report) {
        offered = step.target().filter(|_| !is_used).or(offered);
        step_at_mut(&mut mended.steps, &path).into_iter().for_each(|old| old.clone_from(&step));
    }
    let Some(failure) = &mut report.failure else {
        if mended != ran.flow {
            let healed = revise(store, &current, mended, Cause::Healed, true)?;
            report.text.extend(
                healed
                    .is_current
                    .then(|| format!("\nthe repair is kept as revision {}", healed.flow.revision)),
            );
        }
        return if current.failures > 0 { store.count_failure(&current, false).map(drop) } else { Ok(()) };
    };
    // Whoever has imported a file is about to approve that, and must not be handed a repair in its place.
    let awaited = current.proposed.map(|revision| store.revision(name, revision)).transpose()?;
    if let Some(target) = offered.filter(|_| awaited.is_none_or(|it| it.cause != Cause::Imported)) {
        let proposed = revise(store, &current, mended, Cause::Repair, false)?;
        if proposed.status() == Status::Pending {
            let (revision, command) = (proposed.flow.revision, format!("wellworn flows approve {name}"));
            report.text +=
                &format!("\nrevision {revision} would use {target}. A person can approve it: {command}");
            failure.repair = Some(OfferedRepair { revision, target, command });
        }
    }
    if drift.is_outdated && store.count_failure(&current, true)? >= MOST_FAILURES {
        report.text += &format!("\n{name} is now quarantined. Do the task afresh.");
    }
    Ok(())
}
