//! Stands between one step's secrets and the page, and notes where they went.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Vault;
use crate::model::config::Policy;
use crate::page::Admit;

type Origins = BTreeMap<String, Vec<String>>;

#[derive(Clone)]
pub(in crate::steps) struct SecretGuard {
    vault: Arc<Mutex<Vault>>,
    /// Each secret of the step, with its value.
    secrets: BTreeMap<String, String>,
    /// For a flow: where its recording used each.
    pub recorded: Origins,
    may_bind: bool,
    used: Arc<Mutex<Origins>>,
}

impl SecretGuard {
    pub fn new(
        vault: &Arc<Mutex<Vault>>,
        secrets: BTreeMap<String, String>,
        recorded: &Origins,
        policy: &Policy,
    ) -> Self {
        Self {
            vault: vault.clone(),
            secrets,
            recorded: recorded.clone(),
            may_bind: policy.unbound_secrets,
            used: Arc::default(),
        }
    }

    pub fn admit(&self) -> Option<Admit> {
        let guard = Some(self).filter(|guard| !guard.secrets.is_empty())?.clone();
        Some(Box::new(move |origin, text| {
            // A form may hold a secret for one frame and plain text for another.
            let carried: Vec<_> = guard
                .secrets
                .iter()
                .filter(|(_, value)| text.is_none_or(|text| text.contains(*value)))
                .collect();
            for (name, _) in &carried {
                let recorded = guard.recorded.get(*name).map(Vec::as_slice).unwrap_or_default();
                guard.vault.lock().admit(name, origin, recorded, guard.may_bind)?;
                guard.note(name, origin);
            }
            Ok(!carried.is_empty())
        }))
    }

    pub fn note(&self, name: &str, origin: Option<&str>) {
        self.used.lock().entry(name.to_owned()).or_default().extend(origin.map(str::to_owned));
    }

    pub fn note_all(&self, used: &Origins) {
        for (name, origins) in used {
            origins.iter().for_each(|origin| self.note(name, Some(origin)));
        }
    }

    pub fn used(&self) -> Origins {
        self.used.lock().clone()
    }
}
