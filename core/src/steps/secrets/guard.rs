//! Stands between one step's secrets and the page, and notes where they went.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Carried, Vault};
use crate::error::Result;
use crate::model::config::Policy;
use crate::page::Admit;

type Origins = BTreeMap<String, Vec<String>>;

#[derive(Clone)]
pub(in crate::steps) struct SecretGuard {
    vault: Arc<Mutex<Vault>>,
    /// Each secret of the step, with its value.
    secrets: BTreeMap<String, String>,
    carried: Vec<Carried>,
    /// For a flow: where its recording used each.
    pub recorded: Origins,
    may_bind: bool,
    used: Arc<Mutex<Origins>>,
}

impl SecretGuard {
    pub fn new(
        vault: &Arc<Mutex<Vault>>,
        secrets: BTreeMap<String, String>,
        carried: Vec<Carried>,
        recorded: &Origins,
        policy: &Policy,
    ) -> Self {
        Self {
            vault: vault.clone(),
            secrets,
            carried,
            recorded: recorded.clone(),
            may_bind: policy.unbound_secrets,
            used: Arc::default(),
        }
    }

    pub fn admit(&self) -> Option<Admit> {
        let guard = Some(self).filter(|it| !it.secrets.is_empty() || !it.carried.is_empty())?.clone();
        Some(Box::new(move |origin, text| guard.admit_to(origin, text)))
    }

    /// Says whether the text holds a secret.
    fn admit_to(&self, origin: Option<&str>, text: Option<&str>) -> Result<bool> {
        // A form may hold a secret for one frame and plain text for another.
        let is_in = |value: &String| text.is_none_or(|text| text.contains(value));
        let mut vault = self.vault.lock();
        let recorded = |name: &str| self.recorded.get(name).map_or(&[][..], Vec::as_slice);
        // An output may hold a secret's value by chance, so it binds no secret to a site.
        for Carried { name, .. } in self.carried.iter().filter(|it| is_in(&it.spelling)) {
            vault
                .admit(name, origin, recorded(name), self.may_bind)
                .map_err(|error| error.within("an output that it uses holds a secret"))?;
        }
        for (name, _) in self.secrets.iter().filter(|(_, value)| is_in(value)) {
            let origin = vault.send_to(name, origin, recorded(name), self.may_bind)?;
            self.note(name, Some(origin));
        }
        Ok(self.secrets.values().chain(self.carried.iter().map(|it| &it.spelling)).any(is_in))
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
