//! `wellworn flows`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Value, json};
use wellworn::{Session, model_text};

use super::confirm::confirm;
use super::rows::RowArgs;
use super::{judged, object};
use crate::args::key_value;
use crate::{CommandResult, Failure};

#[derive(Subcommand)]
pub enum Flows {
    /// Turn recordings into flows, and give the reason for each one that is skipped
    Compile {
        /// Make an argument of this value, under this name; may be repeated
        #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = key_value)]
        args: Vec<(String, String)>,
    },
    /// List the stored flows
    List,
    /// Show a flow's steps
    Show {
        /// The flow's name
        name: String,
        /// Show this revision instead of the current one
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
    },
    /// Show a flow that is pending, quarantined or has a revision proposed, and ask on the terminal whether it may run
    Approve {
        /// The flow's name
        name: String,
    },
    /// Turn down a flow, or its proposed revision, so that it does not come back
    Reject {
        /// The flow's name
        name: String,
    },
    /// Delete a flow and its revisions
    Remove {
        /// The flow's name
        name: String,
    },
    /// Print a flow as JSON
    Export {
        /// The flow's name
        name: String,
    },
    /// Add an exported flow, which is then pending
    Import {
        /// A file that `flows export` printed
        file: PathBuf,
    },
    /// Find flows by what they do
    Find {
        /// What the flow should do, in a few words
        #[arg(long, value_name = "TEXT")]
        intent: String,
        /// Only flows for this site
        #[arg(long)]
        origin: Option<String>,
    },
    /// Replay a flow
    Run {
        /// The flow's name
        name: String,
        /// An argument of the flow; may be repeated
        #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_value)]
        args: Vec<(String, String)>,
        /// Run it on this origin instead of the one where it was recorded
        #[arg(long)]
        origin: Option<String>,
        /// Run this revision instead of the current one
        #[arg(long, value_name = "N", conflicts_with = "rows")]
        revision: Option<u32>,
        /// If a run had this key, print its report and run nothing
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
        #[command(flatten)]
        many: RowArgs,
    },
}

impl Flows {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        judged(match self {
            Self::Compile { args } => {
                let values = object(args)?.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned())));
                session.compile_flows_with(values.collect())?
            }
            Self::List => session.list_flows()?,
            Self::Show { name, revision: None } => session.show_flow(name)?,
            Self::Show { name, revision: Some(revision) } => session.show_flow_revision(name, *revision)?,
            Self::Reject { name } => {
                let proposed = session.show_flow(name)?["proposed"]["revision"].as_u64();
                session.reject_flow(name)?;
                let what = proposed.map_or(name.clone(), |revision| format!("revision {revision} of {name}"));
                json!({"text": format!("rejected {what}"), "name": name, "status": session.show_flow(name)?["status"]})
            }
            Self::Remove { name } => {
                session.remove_flow(name)?;
                json!({"text": format!("removed {name}"), "name": name})
            }
            // With or without --json, it prints the flow itself.
            Self::Export { name } => session.export_flow(name)?.trim_end().into(),
            Self::Import { file } => wellworn::with_json_file(file, |flow| session.import_flow(&flow))?,
            Self::Approve { name } => approve(session, name)?,
            Self::Find { intent, origin } => session.call("find_flows", json!({"intent": intent, "origin": origin}))?,
            Self::Run { name, args, origin, idempotency_key, many, .. } if many.rows.is_some() => {
                return many.run(session, name, args, origin, idempotency_key);
            }
            Self::Run { name, args, origin, revision, idempotency_key, .. } => session.call(
                "run_flow",
                json!({"name": name, "args": object(args)?, "origin": origin, "version": revision, "idempotencyKey": idempotency_key}),
            )?,
        })
    }
}

fn approve(session: &Session, name: &str) -> Result<Value, Failure> {
    let flow = session.show_flow(name)?;
    if flow["status"] == "ready" && flow["proposed"].is_null() {
        return Ok(
            json!({"text": format!("{name} is ready, and needs no approval"), "name": name, "status": "ready"}),
        );
    }
    confirm(
        &format!("flows approve {name}"),
        &format!("{}\nLet it run with any arguments?", model_text(&flow)),
    )?;
    session.approve_flow_as_shown(name, flow["fingerprint"].as_str().unwrap_or_default())?;
    Ok(json!({"text": format!("approved {name}"), "name": name, "status": "ready"}))
}
