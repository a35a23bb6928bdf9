//! Shares signed flows through a folder or a git repository. It is for people, and has no tools.

mod entry;
mod folder;
mod git;
mod keys;
mod local;
mod location;
mod pull;
mod push;
mod scrub;
mod sensitive;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use keys::{Keys, keys, trust, untrust};
pub(crate) use pull::{Pulled, pull};
pub use push::PushOptions;
pub(crate) use push::{Pushed, push};

use crate::error::Result;
use crate::steps::Workspace;
use folder::Folder;
use keys::PublicKey;
use local::Local;
use location::Location;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Joined {
    text: String,
    registry: String,
    created: bool,
    /// This home's public key.
    key: PublicKey,
}

/// Makes a registry, or joins the one that is there, and has `push` and `pull` use it from now on.
pub(crate) fn init(workspace: &Workspace, location: &str) -> Result<Joined> {
    let (mut local, location) = (Local::read(workspace)?, Location::parse(location)?);
    let key = PublicKey::of(&local.signing_key()?);
    let (id, created) = location.change("Start a Wellworn registry", Folder::create_if_absent)?;
    let registry = location.to_string();
    local.settings.registries.insert(registry.clone(), id);
    local.settings.default = Some(registry.clone());
    local.write()?;
    let text = format!(
        "{} the registry at {registry}\nTo pull your flows, others run: wellworn registry trust {key} --name YOUR_NAME",
        if created { "created" } else { "joined" }
    );
    Ok(Joined { text, registry, created, key })
}
