//! `run_flow`: replays a flow, and keeps what the replay shows of it.

mod repair;
pub(crate) mod rows;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::library::keep::revise;
use super::library::offer::hindrance;
use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::memory::sign_in::SignIn;
use crate::model::parse::unknown;
use crate::model::requests::Sides;
use crate::model::run::report::{OfferedRepair, Outcome, Report};
use crate::model::script::step::Args;
use crate::model::script::traits::{Action, Kind};
use crate::model::text::pattern::{after_host, origin_matches, origin_of, parse_origin};
use crate::model::text::{plain, quote};
use crate::model::to_json;
use crate::model::values::Scalar;
use crate::steps::Key;
use crate::steps::{Context, Drift, Replay, Run, Tool};
use crate::store::{MOST_FAILURES, Replays, Store, StoredFlow};
use repair::repaired;

/// Replay a stored flow with these arguments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RunFlow {
    name: String,
    #[serde(default)]
    args: BTreeMap<String, Scalar>,
    /// Run it on another site than it was recorded on, if the host allows that one.
    origin: Option<String>,
    /// The revision to run. Default: the current one.
    version: Option<u32>,
    /// A second call with the same key runs nothing, and gives the first one's report.
    idempotency_key: Option<String>,
}

impl Tool for RunFlow {
    const NAME: &str = "run_flow";
    const KIND: Kind = Kind::Call;
    const ACTION: Action = Action::Flow;
    type Output = Report;

    fn run(self, cx: &mut Context) -> Result<Report> {
        let Self { name, args, origin, version, idempotency_key } = self;
        let store = cx.workspace.store()?;
        let stored = version.map_or_else(|| store.flow(&name), |revision| store.revision(&name, revision))?;
        let origin = origin.as_deref().map(parse_origin).transpose()?;
        let site = origin.clone().unwrap_or_else(|| stored.flow.origin.clone());
        let given: Args = args.into_iter().map(|(name, value)| (name, value.0)).collect();
        let mut key = None;
        if let Some(text) = idempotency_key {
            let own = bound_to_request(Key::new(text)?, &stored.flow, &site, &given);
            // The first run's report stands, whatever has become of the flow since.
            if let Some(first) = own.holder(store)? {
                let or_to = |key, revision| or_to_revision(key, revision, &site, &given, cx.tab.as_deref());
                return store.revisions(&name)?.into_iter().fold(own, or_to).answer(&first);
            }
            key = Some(own);
        }
        let args = bind(&stored, &given)?;
        let status = stored.status();
        if let Some(reason) = hindrance(&stored, status) {
            return Err(Error::not_allowed(format!("{name} is {}: {reason}", plain(&to_json(status)))));
        }
        let mut flow = stored.flow.clone();
        check_origin(&flow, &site, cx.workspace.policy())?;
        origin.iter().for_each(|origin| move_to(&mut flow, origin));
        let sides = Arc::new(Sides::new(&site, &flow.side, flow.commits())?);
        let Flow { steps, secrets: secret_origins, side_effects, sign_in, .. } = flow;
        let replay = Some(Replay {
            origin: site,
            is_read_only: side_effects == SideEffects::ReadOnly,
            sides,
            sign_in,
        });
        let run = Run { name, steps, args: args.clone(), secret_origins, replay, key, ..Run::default() };
        let (mut report, drift) = run.learn(cx)?;
        let Some(drift) = drift else { return Ok(report) };

        // What an old revision or another site does says nothing of the flow.
        let is_telling = stored.is_current && origin.is_none_or(|origin| origin == stored.flow.origin);
        let learnt = cx.workspace.store()?.atomically(|store| {
            count(store, &stored, &report)?;
            if is_telling { learn(store, &stored, &drift, &args, &mut report) } else { Ok(()) }
        });
        // The work is done whatever becomes of the store, and the caller must hear so.
        report.text.extend(learnt.err().map(|error| format!("\nwarning: the flow was not updated: {error}")));
        Ok(report)
    }
}

/// Giving an argument its default asks for nothing else than leaving it out.
fn bound_to_request(key: Key, flow: &Flow, site: &str, given: &Args) -> Key {
    let is_default =
        |name: &str, value| flow.args.get(name).is_some_and(|it| it.default.as_ref() == Some(value));
    let args = BTreeMap::from_iter(given.iter().filter(|(name, value)| !is_default(name, *value)));
    key.bound_to((RunFlow::NAME, &flow.name, site, args))
}

/// The first run may have been of another revision, with other defaults. Earlier releases bound its key to its steps.
fn or_to_revision(key: Key, mut revision: StoredFlow, site: &str, given: &Args, tab: Option<&str>) -> Key {
    let key = bound_to_request(key, &revision.flow, site, given);
    let Ok(args) = bind(&revision, given) else { return key };
    let flow = &mut revision.flow;
    if let Some((first, tab)) = flow.steps.first_mut().zip(tab) {
        first.params.entry("tab").or_insert(tab.into());
    }
    // Naming the recorded origin respelt the flow's addresses too.
    let key = if site == flow.origin { key.or_to_steps(0, &flow.steps, &args) } else { key };
    move_to(flow, site);
    key.or_to_steps(0, &flow.steps, &args)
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
fn learn(store: &Store, ran: &StoredFlow, drift: &Drift, args: &Args, report: &mut Report) -> Result<()> {
    let name = &ran.flow.name;
    // A person or another session may have changed the flow meanwhile.
    let current =
        store.flow(name).ok().filter(|now| now.flow == ran.flow && now.status() != Status::Rejected);
    let Some(current) = current else { return Ok(()) };
    let (mut mended, mut offered) = (ran.flow.clone(), None);
    for (i, repair) in &drift.repairs {
        if let Some(step) = repaired(&ran.flow.steps[*i], &repair.facts, args) {
            offered = step.target().filter(|_| !repair.is_used && report.halted_at == Some(*i));
            mended.steps[*i] = step;
        }
    }
    let Some(failure) = &mut report.failure else {
        let is_proven =
            report.outcome <= Outcome::CompletedWithWarnings && report.assertions.iter().all(|it| it.pass);
        if is_proven && mended != ran.flow {
            let healed = revise(store, &current, mended, Cause::Healed, true)?;
            report.text.extend(
                healed
                    .is_current
                    .then(|| format!("\nthe repair is kept as revision {}", healed.flow.revision)),
            );
        }
        return if current.failures > 0 { store.count_failure(&current, false).map(drop) } else { Ok(()) };
    };
    if let Some(target) = offered {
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

fn bind(StoredFlow { flow, proposed, .. }: &StoredFlow, given: &Args) -> Result<Args> {
    if let Some(name) = given.keys().find(|name| !flow.args.contains_key(*name)) {
        let mut message = unknown("argument", name, flow.args.keys().map(String::as_str));
        message.extend(
            proposed.map(|revision| format!(" Revision {revision} may have it, once a person approves it.")),
        );
        return Err(Error::bad_input(message));
    }
    let mut args: Args =
        flow.args.iter().filter_map(|(name, arg)| Some((name.clone(), arg.default.clone()?))).collect();
    args.extend(given.clone());
    let followers = flow.args.iter().filter(|(name, _)| !args.contains_key(*name));
    let followed =
        followers.filter_map(|(name, arg)| Some((name.clone(), args.get(arg.same_as.as_ref()?)?.clone())));
    args.extend(followed.collect::<Vec<_>>());
    let missing = flow.args.iter().filter(|(name, arg)| arg.required && !args.contains_key(*name));
    let missing: Vec<String> =
        missing.map(|(name, arg)| format!("\"{name}\" (such as {})", quote(&arg.example, 40))).collect();
    if missing.is_empty() {
        Ok(args)
    } else {
        Err(Error::bad_input(format!("missing argument {}.", missing.join(", "))))
    }
}

fn check_origin(flow: &Flow, origin: &str, policy: &Policy) -> Result<()> {
    if origin != flow.origin && !policy.flow_origins.iter().any(|allowed| origin_matches(allowed, origin)) {
        let Flow { name, origin: recorded, .. } = flow;
        return Err(Error::not_allowed(format!(
            "{name} was recorded on {recorded}. Only the host can let it run on {origin}."
        )));
    }
    Ok(())
}

fn move_to(flow: &mut Flow, origin: &str) {
    let Flow { origin: recorded, steps, secrets, sign_in, .. } = flow;
    let moved = |url: &str| {
        (origin_of(url).as_ref() == Some(recorded))
            .then(|| format!("{origin}/{}", after_host(url).unwrap_or_default()))
    };
    let mut parts = vec![(steps, secrets)];
    if let Some(SignIn { url, steps, secrets, .. }) = sign_in {
        *url = moved(url).unwrap_or_else(|| url.clone());
        parts.push((steps, secrets));
    }
    for (steps, secrets) in parts {
        for step in steps {
            step.params
                .extend(step.text_param("url").and_then(moved).map(|url| ("url".to_owned(), url.into())));
        }
        secrets
            .values_mut()
            .flatten()
            .filter(|used| *used == recorded)
            .for_each(|used| origin.clone_into(used));
    }
}
