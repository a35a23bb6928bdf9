//! Sharing flows. All of this is for a person or the host, and none of it is a tool.

use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::model::to_json;
use crate::registry::{self, PushOptions};

impl Session {
    /// Makes a registry in a folder or a git repository, or joins the one that is there. It becomes the default.
    /// Gives `registry`, `created`, and this home's public `key`.
    #[deprecated(note = "use `host().init_registry`, which is typed")]
    pub fn init_registry(&self, location: &str) -> Result<Value> {
        self.with(|workspace| registry::init(workspace, location).map(to_json))
    }

    /// Signs these flows and shares them, without their examples. Gives the names `pushed` and `unchanged`.
    #[deprecated(note = "use `host().push_flows`, which is typed")]
    pub fn push_flows(&self, names: &[String], options: &PushOptions) -> Result<Value> {
        self.with(|workspace| registry::push(workspace, names, options).map(to_json))
    }

    /// Imports these entries, or with no names all that are new, as pending flows. Gives `pulled`, `unchanged`,
    /// and `refused` with reasons.
    #[deprecated(note = "use `host().pull_flows`, which is typed")]
    pub fn pull_flows(&self, registry: Option<&str>, names: &[String]) -> Result<Value> {
        self.with(|workspace| registry::pull(workspace, registry, names).map(to_json))
    }

    /// This home's public `key`, and the `trusted` ones by name.
    #[deprecated(note = "use `host().registry_keys`, which is typed")]
    pub fn registry_keys(&self) -> Result<Value> {
        self.with(|workspace| registry::keys(workspace).map(to_json))
    }

    /// Accepts entries that this public key has signed, in any registry.
    pub fn trust_key(&self, key: &str, name: &str) -> Result<()> {
        self.with(|workspace| registry::trust(workspace, key, name))
    }

    /// Accepts no more of a key's entries. Flows that were pulled stay.
    pub fn untrust_key(&self, name_or_key: &str) -> Result<()> {
        self.with(|workspace| registry::untrust(workspace, name_or_key))
    }
}
