//! What the store keeps of a plan: how far its proof has come, and whether a person has allowed it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::draft::obstacle;
use super::plan::Plan;
use super::walk::{Hash, Sights, hash};
use crate::error::{Error, Result};
use crate::model::memory::flow::Flow;
use crate::model::script::arguments::Args;
use crate::model::{canonical, to_json};
use crate::steps::Catalogue;
use crate::store::Store;

/// How many replays a plan must foretell.
const PROOFS: usize = 2;
/// After this many drafts with no proof, replays are no longer taped.
const MOST_DRAFTS: u32 = 6;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// The fingerprint of the flow that it is for.
    flow: String,
    pub plan: Option<Plan>,
    /// A line for each of the plan's requests.
    pub requests: Vec<String>,
    pub sights: Sights,
    /// The headers by which the browser named itself. A site may tie a sign-in to them.
    pub identity: BTreeMap<String, String>,
    /// The arguments of each replay that it has foretold.
    pub proofs: Vec<Hash>,
    /// Why the last draft failed.
    pub obstacle: Option<String>,
    pub drafts: u32,
    /// How many replays in a row have found the site other than the plan knows it.
    pub surprises: u32,
    /// The fingerprint of the plan that a person has allowed.
    approved: Option<String>,
}

pub(super) fn hash_of(args: &Args) -> Hash {
    hash(&canonical::text(args))
}

impl Record {
    /// One for an earlier revision, or from a later release, counts as none.
    pub fn of_flow(store: &Store, flow: &Flow) -> Result<Self> {
        let (stored, fingerprint) = (Self::read(store.flow_plan(&flow.name)?), flow.fingerprint());
        Ok(stored
            .filter(|it| it.flow == fingerprint)
            .unwrap_or(Self { flow: fingerprint, ..Self::default() }))
    }

    pub fn read(body: Option<String>) -> Option<Self> {
        serde_json::from_str(&body?).ok()
    }

    pub fn body(&self) -> String {
        to_json(self).to_string()
    }

    fn fingerprint(&self) -> Option<String> {
        self.plan.as_ref().map(|plan| canonical::hash((&self.flow, plan)))
    }

    pub fn is_proven(&self) -> bool {
        self.plan.is_some() && self.proofs.len() >= PROOFS
    }

    fn is_allowed(&self) -> bool {
        self.approved.is_some() && self.approved == self.fingerprint()
    }

    pub fn may_run(&self) -> bool {
        self.is_proven() && self.is_allowed()
    }

    /// Whether a replay with these arguments would add to its proof.
    pub fn would_learn_from(&self, args: &Args) -> bool {
        !self.is_proven()
            && self.drafts < MOST_DRAFTS
            && (args.is_empty() || !self.proofs.contains(&hash_of(args)))
    }

    pub fn add_proof(&mut self, args: &Args) {
        if self.proofs.len() < PROOFS && (args.is_empty() || !self.proofs.contains(&hash_of(args))) {
            self.proofs.push(hash_of(args));
        }
        self.surprises = 0;
        self.drafts = if self.is_proven() { 0 } else { self.drafts.min(MOST_DRAFTS - 1) };
    }
}

/// Whether a flow can run with no browser.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RequestPlan")]
pub(crate) struct ShownPlan {
    status: PlanStatus,
    /// Why there is none, or what it is waiting for.
    pub reason: String,
    /// How many browser replays it has foretold, of the two that prove it.
    proofs: usize,
    requests: Vec<String>,
    /// For `approve_plan`, once a person has read the requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "PlanStatus")]
enum PlanStatus {
    /// The flow has no plan.
    Absent,
    /// It has yet to foretell two browser replays with different arguments.
    Unproven,
    /// It waits for a person.
    Proven,
    /// The flow runs with no browser.
    Approved,
}

impl ShownPlan {
    pub fn of(store: &Store, flow: &Flow, catalogue: &Catalogue) -> Result<Self> {
        let record = Record::of_flow(store, flow)?;
        let (proofs, mut requests) = (record.proofs.len(), record.requests.clone());
        let (status, reason) =
            match (&record.plan, obstacle(&flow.steps, catalogue).or(record.obstacle.clone())) {
                (None, why) => {
                    (PlanStatus::Absent, why.unwrap_or_else(|| "its next replay may give it one".to_owned()))
                }
                _ if record.may_run() => (PlanStatus::Approved, "it runs with no browser".to_owned()),
                _ if record.is_proven() => (
                    PlanStatus::Proven,
                    format!("a person can allow it: wellworn flows approve {} --http", flow.name),
                ),
                (_, failure) => {
                    let each = if flow.args.is_empty() { "" } else { " with different arguments" };
                    let earlier =
                        failure.map(|why| format!(". The draft before it failed: {why}")).unwrap_or_default();
                    (
                        PlanStatus::Unproven,
                        format!("it has foretold {proofs} of {PROOFS} browser replays{each}{earlier}"),
                    )
                }
            };
        let unchecked = record.plan.iter().flat_map(|plan| &plan.unchecked);
        requests.extend(unchecked.map(|i| format!("(a check of step {i} takes a browser, and is not made)")));
        Ok(Self { status, reason, proofs, requests, fingerprint: record.fingerprint() })
    }
}

impl std::fmt::Display for ShownPlan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let standing = match self.status {
            PlanStatus::Absent => "no request plan",
            PlanStatus::Unproven => "request plan, not yet proven",
            PlanStatus::Proven => "request plan, proven",
            PlanStatus::Approved => "request plan, approved",
        };
        write!(f, "{standing}: {}", self.reason)?;
        self.requests.iter().try_for_each(|request| write!(f, "\n  {request}"))
    }
}

/// Lets a flow run with no browser. `shown` is the fingerprint of the plan that a person saw.
pub(crate) fn approve(store: &Store, name: &str, shown: Option<&str>, catalogue: &Catalogue) -> Result<()> {
    let flow = store.flow(name)?.flow;
    let mut record = Record::of_flow(store, &flow)?;
    if !record.is_proven() {
        let ShownPlan { reason, .. } = ShownPlan::of(store, &flow, catalogue)?;
        return Err(Error::not_allowed(format!("{name} has no proven request plan: {reason}.")));
    }
    record.approved = record.fingerprint();
    if shown.is_some_and(|shown| Some(shown) != record.approved.as_deref()) {
        return Err(Error::not_allowed(format!(
            "the plan of {name} has changed since it was shown. Read it again."
        )));
    }
    store.save_flow_plan(name, &record.body())
}
