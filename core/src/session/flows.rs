//! The host's side of flows.

use serde_json::{Value, json};

use super::Session;
use crate::error::Result;
use crate::flows::{self, Offer, Shown};
use crate::model::to_json;

impl Session {
    /// Compiles the finished tasks that have not been yet. Gives `flows`, and `skipped` with reasons.
    pub fn compile_flows(&self) -> Result<Value> {
        self.with(|workspace| flows::sweep(workspace).map(to_json))
    }

    /// Every stored flow, under `flows`.
    pub fn list_flows(&self) -> Result<Value> {
        self.with(|workspace| {
            let stored = workspace.store()?.flows()?;
            let offers: Vec<Offer> = stored.iter().map(|flow| Offer::new(flow, &workspace.vault.lock())).collect();
            let lines: Vec<String> = offers.iter().map(Offer::to_string).collect();
            Ok(json!({"text": if lines.is_empty() { "no flows".to_owned() } else { lines.join("\n") }, "flows": offers}))
        })
    }

    /// One flow with its steps, as a person should see it before approving it.
    pub fn show_flow(&self, name: &str) -> Result<Value> {
        self.with(|workspace| {
            Ok(to_json(Shown::new(workspace.store()?.flow(name)?, &workspace.vault.lock())))
        })
    }

    /// Lets a flow that writes be run. This is for a person or the host, and is not a tool.
    pub fn approve_flow(&self, name: &str) -> Result<()> {
        self.with(|workspace| {
            let store = workspace.store()?;
            store.approve_flow(&store.flow(name)?.flow)
        })
    }
}
