//! A flow as a person is shown it, with all that they need in order to approve it.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::bundle::{Bundle, Callees, Meant};
use super::listing::listing;
use super::offer::{Offer, hindrance};
use crate::error::{Error, Result};
use crate::model::memory::flow::{Cause, Flow, Status};
use crate::model::text::quote;
use crate::plans::ShownPlan;
use crate::steps::{Catalogue, Workspace};
use crate::store::{Store, StoredFlow};

/// The revision that approving or rejecting the flow would be about.
pub(crate) fn under_review(store: &Store, name: &str) -> Result<StoredFlow> {
    let current = store.flow(name)?;
    current.proposed.map_or(Ok(current), |revision| store.revision(name, revision))
}

/// Lets the revision under review run, and the flows that it calls. `shown` is the fingerprint that a person saw.
pub(crate) fn approve(store: &Store, name: &str, shown: Option<&str>, catalogue: &Catalogue) -> Result<()> {
    let revision = under_review(store, name)?;
    let callees = Callees::of(store, &revision.flow, Meant::UnderReview, catalogue)?;
    let fingerprint = Bundle::of(store, &revision.flow, &callees)?.fingerprint();
    let rejected = callees.found.iter().find(|it| it.status() == Status::Rejected).map(|it| &it.flow.name);
    let refusal = match (callees.missing.first(), rejected) {
        _ if shown.is_some_and(|shown| shown != fingerprint) => {
            format!("{name} has changed since it was shown. Read it again.")
        }
        (Some(missing), _) => {
            format!("{name} calls {}, which is not in the store. Import that first.", quote(missing, 60))
        }
        (_, Some(rejected)) => format!("{name} calls {rejected}, which a person has rejected."),
        _ => {
            let waiting = callees.found.iter().filter(|it| it.status() != Status::Ready || !it.is_current);
            return waiting.chain([&revision]).try_for_each(|it| store.approve_flow(it));
        }
    };
    Err(Error::not_allowed(refusal))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Shown {
    text: String,
    #[serde(flatten)]
    pub flow: Flow,
    status: Status,
    runnable: bool,
    reasons: Vec<String>,
    /// A revision that waits for a person to put it in this one's place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed: Option<Flow>,
    /// A hash of what approval would let run: the proposed revision, or else this one, with the flows that it calls.
    pub fingerprint: String,
    revisions: Vec<Revision>,
    /// It, its proposed revision or a flow that it calls waits for a person.
    #[serde(default, skip_serializing_if = "crate::model::is_default")]
    awaits_approval: bool,
    /// Whether it can run with no browser.
    plan: ShownPlan,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Revision")]
struct Revision {
    revision: u32,
    cause: Cause,
    created_at: String,
    status: Status,
}

impl Shown {
    /// Without `revision`, the one that runs and any that is proposed.
    pub fn new(workspace: &mut Workspace, name: &str, revision: Option<u32>) -> Result<Self> {
        let (catalogue, vault) = (workspace.catalogue, workspace.vault.clone());
        let store = workspace.store()?;
        let stored = revision.map_or_else(|| store.flow(name), |revision| store.revision(name, revision))?;
        let proposed =
            stored.proposed.filter(|_| revision.is_none()).map(|it| store.revision(name, it)).transpose()?;
        let entry = |it: StoredFlow| Revision {
            revision: it.flow.revision,
            cause: it.cause,
            status: it.status(),
            created_at: it.created_at,
        };
        let revisions = store.revisions(name)?.into_iter().map(entry).collect();

        let section = |it: &StoredFlow, beside: &Flow| {
            let heading = format!("revision {} ({})", it.flow.revision, it.cause);
            format!("{}\n{}", Offer::new(it, &vault.lock()), listing(&it.flow, &heading, beside, catalogue))
        };
        let mut text = section(&stored, &stored.flow);
        if let Some(proposed) = &proposed {
            let _ = write!(
                text,
                "\n\nProposed in its place, with * where it differs:\n{}",
                section(proposed, &stored.flow)
            );
        }
        let reviewed = &proposed.as_ref().unwrap_or(&stored).flow;
        let callees = Callees::of(store, reviewed, Meant::UnderReview, catalogue)?;
        for callee in &callees.found {
            let _ = write!(
                text,
                "\n\nIt calls this flow, which its approval covers:\n{}",
                section(callee, &callee.flow)
            );
        }
        let Offer { status, mut reasons, .. } = Offer::new(&stored, &vault.lock());
        let lacking = callees
            .missing
            .iter()
            .map(|name| format!("it calls {}, which is not in the store", quote(name, 60)));
        let held =
            callees.found.iter().filter(|it| it.is_current).filter_map(|it| {
                Some(format!("it calls {}, and {}", it.flow.name, hindrance(it, it.status())?))
            });
        text.extend(lacking.clone().map(|reason| format!("\n\nnot runnable: {reason}")));
        reasons.extend(lacking.chain(held));
        let awaits_approval = proposed.is_some()
            || callees.found.iter().chain([&stored]).any(|it| it.status() != Status::Ready);
        let fingerprint = Bundle::of(store, reviewed, &callees)?.fingerprint();
        let plan = ShownPlan::of(store, &stored.flow, catalogue)?;
        let _ = write!(text, "\n{plan}\nfingerprint {fingerprint}");
        let (proposed, runnable) = (proposed.map(|proposed| proposed.flow), reasons.is_empty());
        Ok(Self {
            text,
            flow: stored.flow,
            status,
            runnable,
            reasons,
            proposed,
            fingerprint,
            revisions,
            awaits_approval,
            plan,
        })
    }
}

/// A flow's file, as a person should see it before giving its fingerprint to a run.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ShownFile {
    text: String,
    #[serde(flatten)]
    flow: Flow,
    /// A hash of all that decides what a run of the file does.
    fingerprint: String,
}

impl ShownFile {
    pub fn new(bundle: Bundle, catalogue: &Catalogue) -> Self {
        let section = |flow: &Flow| {
            let Flow { name, intent, origin, side_effects, .. } = flow;
            format!(
                "{name}: {} on {origin}, {side_effects}\n{}",
                quote(intent, 160),
                listing(flow, "in the file", flow, catalogue)
            )
        };
        let parts = bundle
            .parts
            .iter()
            .map(|part| format!("\n\nIt calls this flow, which its fingerprint covers:\n{}", section(part)));
        let fingerprint = bundle.fingerprint();
        let text =
            format!("{}{}\nfingerprint {fingerprint}", section(&bundle.flow), String::from_iter(parts));
        Self { text, flow: bundle.flow, fingerprint }
    }
}
