//! `wellworn registry`.

use clap::Subcommand;
use serde_json::json;
use wellworn::Session;

use super::confirm;
use crate::{CommandResult, Status};

#[derive(Subcommand)]
pub enum Registry {
    /// Make a registry, or join one, and use it from now on
    Init {
        /// A folder, a bare git repository, or a git URL
        location: String,
    },
    /// Sign flows and share them, without their example values
    Push {
        /// The flows to share
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// A registry that you have joined [default: the last one]
        #[arg(long, value_name = "LOCATION")]
        registry: Option<String>,
        /// Let through a text that only looks private, such as a shop's own address; may be repeated
        #[arg(long, value_name = "TEXT")]
        allow: Vec<String>,
        /// Replace entries that others have changed
        #[arg(long)]
        force: bool,
    },
    /// Import the flows that trusted keys have signed; each waits for approval
    Pull {
        /// The entries to import, even if they are not new [default: all that are new]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// A registry that you have joined [default: the last one]
        #[arg(long, value_name = "LOCATION")]
        registry: Option<String>,
    },
    /// Show your public key, and those that you trust
    Keys,
    /// Accept flows that this public key has signed
    Trust {
        /// The public key, as its owner's `registry keys` prints it
        key: String,
        /// A name for the key's owner
        #[arg(long)]
        name: String,
    },
    /// Stop accepting a key's flows
    Untrust {
        /// The key, or the name that it was trusted under
        name_or_key: String,
    },
}

impl Registry {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        let host = |method: &str, params| session.host().call(method, params);
        let result = match self {
            Self::Init { location } => host("init_registry", json!({"location": location}))?,
            Self::Push { names, registry, allow, force } => host(
                "push_flows",
                json!({"names": names, "registry": registry, "allow": allow, "force": force}),
            )?,
            Self::Pull { names, registry } => {
                host("pull_flows", json!({"names": names, "registry": registry}))?
            }
            Self::Keys => host("registry_keys", json!({}))?,
            Self::Trust { key, name } => {
                let question =
                    format!("Did {name:?} give you this key themselves, and not through the registry?");
                confirm("registry trust", &question)?;
                session.trust_key(key, name)?;
                json!({"text": format!("trusted {name:?}"), "name": name})
            }
            Self::Untrust { name_or_key } => {
                session.untrust_key(name_or_key)?;
                json!({"text": format!("{name_or_key:?} is no longer trusted")})
            }
        };
        let has_refusals = result["refused"].as_array().is_some_and(|refused| !refused.is_empty());
        Ok((result, if has_refusals { Status::Failed } else { Status::Done }))
    }
}
