//! The host's side of flows. None of it is a tool.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::flows::{self, Bundle, Callees, Meant, Offer, Shown, Stats};
use crate::model::memory::flow::Status;
use crate::model::to_json;
use crate::steps::Workspace;

#[derive(Serialize, JsonSchema)]
pub(super) struct FlowList {
    text: String,
    flows: Vec<Offer>,
    /// The names of those that were rejected.
    rejected: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Imported {
    text: String,
    flow: Offer,
}

/// The flow as it runs now, with all that it needs from the store.
pub(super) fn bundle(workspace: &mut Workspace, name: &str) -> Result<Bundle> {
    let (catalogue, store) = (workspace.catalogue, workspace.store()?);
    let flow = store.flow(name)?.flow;
    Bundle::of(store, &flow, &Callees::of(store, &flow, Meant::Running, catalogue)?)
}

impl Session {
    /// Compiles the finished tasks that have not been yet. Gives `flows`, and `skipped` with reasons.
    #[deprecated(note = "use `host().compile_flows`, which is typed")]
    pub fn compile_flows(&self) -> Result<Value> {
        self.host().call("compile_flows", Value::Null)
    }

    /// As [`Self::compile_flows`], making an argument of each of these values under the name given.
    #[deprecated(note = "use `host().compile_flows`, which is typed")]
    pub fn compile_flows_with(&self, args: BTreeMap<String, String>) -> Result<Value> {
        self.with(|workspace| {
            workspace.store_open_recording();
            flows::sweep(workspace, args).map(to_json)
        })
    }

    /// Every stored flow under `flows`, and the names of those that were `rejected`.
    #[deprecated(note = "use `host().list_flows`, which is typed")]
    pub fn list_flows(&self) -> Result<Value> {
        self.with(|workspace| {
            let stored = workspace.store()?.flows()?;
            let offers = stored.iter().map(|flow| Offer::new(flow, &workspace.vault.lock()));
            let (rejected, offers): (Vec<_>, Vec<_>) =
                offers.partition(|offer| offer.status == Status::Rejected);
            let rejected: Vec<String> = rejected.into_iter().map(|offer| offer.name).collect();
            let mut lines: Vec<String> = offers.iter().map(Offer::to_string).collect();
            lines.extend(offers.is_empty().then(|| "no flows".to_owned()));
            lines.extend((!rejected.is_empty()).then(|| format!("rejected: {}", rejected.join(", "))));
            Ok(to_json(FlowList { text: lines.join("\n"), flows: offers, rejected }))
        })
    }

    /// One flow with its steps and any `proposed` revision, as a person should see it before approving it.
    #[deprecated(note = "use `host().show_flow`, which is typed")]
    pub fn show_flow(&self, name: &str) -> Result<Value> {
        self.with(|workspace| Shown::new(workspace, name, None).map(to_json))
    }

    /// One revision of a flow, such as an earlier one.
    #[deprecated(note = "use `host().show_flow`, which is typed")]
    pub fn show_flow_revision(&self, name: &str, revision: u32) -> Result<Value> {
        self.with(|workspace| Shown::new(workspace, name, Some(revision)).map(to_json))
    }

    /// Lets a flow run: one that is pending or quarantined, or the revision that is proposed for it.
    pub fn approve_flow(&self, name: &str) -> Result<()> {
        self.approve(name, None)
    }

    /// As [`Self::approve_flow`], but only if the `fingerprint` from [`Self::show_flow`] is still right. Use it
    /// when a person has read the flow, which another session may have changed since.
    pub fn approve_flow_as_shown(&self, name: &str, fingerprint: &str) -> Result<()> {
        self.approve(name, Some(fingerprint))
    }

    fn approve(&self, name: &str, shown: Option<&str>) -> Result<()> {
        self.with(|workspace| {
            let catalogue = workspace.catalogue;
            workspace.store()?.atomically(|store| flows::approve(store, name, shown, catalogue))
        })
    }

    /// Turns down a flow's proposed revision, or else the flow. Recording or importing it does not bring it back.
    pub fn reject_flow(&self, name: &str) -> Result<()> {
        self.with(|workspace| {
            workspace.store()?.atomically(|store| store.reject_flow(&flows::under_review(store, name)?))
        })
    }

    /// Deletes a flow with all its revisions, and forgets any rejection of it.
    pub fn remove_flow(&self, name: &str) -> Result<()> {
        self.with(|workspace| {
            let remove = |store: &_| crate::store::Store::remove_flow(store, name);
            if workspace.store()?.atomically(remove)? {
                Ok(())
            } else {
                workspace.store()?.flow(name).map(drop)
            }
        })
    }

    /// A flow, with those that it calls, as JSON text that is the same each time.
    pub fn export_flow(&self, name: &str) -> Result<String> {
        self.with(|workspace| bundle(workspace, name).map(|bundle| flows::export(&bundle)))
    }

    /// Stores an exported flow. It is pending, whatever it says of itself.
    #[deprecated(note = "use `host().import_flow`, which is typed")]
    pub fn import_flow(&self, flow: &Value) -> Result<Value> {
        self.with(|workspace| {
            let offer = flows::import(workspace, flow)?;
            Ok(to_json(Imported { text: offer.to_string(), flow: offer }))
        })
    }

    /// How replays have gone: `replays`, `outcomes`, `healRate`, `cleanRate`, `quarantined`, `flowsHealed` and
    /// `callsSaved`.
    #[deprecated(note = "use `host().stats`, which is typed")]
    pub fn stats(&self) -> Result<Value> {
        self.with(|workspace| Stats::of(workspace.store()?).map(to_json))
    }
}
