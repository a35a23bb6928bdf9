//! `wellworn flows`.

mod replay;
mod results;
mod rows;

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};
use wellworn::{Session, model_text};

use super::confirm::confirm;
use super::{judged, object, refuse_program, write};
use crate::args::key_value;
use crate::{CommandResult, Failure};
use replay::Replay;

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
    /// Show a flow's steps and its fingerprint
    Show {
        /// The flow's name, or its file
        #[arg(value_name = "NAME_OR_FILE")]
        name: String,
        /// Show this revision instead of the current one
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
    },
    /// Show a flow that is pending, quarantined or has a revision proposed, and ask on the terminal whether it may run
    Approve {
        /// The flow's name
        name: String,
        /// Ask instead whether it may run with no browser, by its proven request plan
        #[arg(long)]
        http: bool,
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
    /// Print a flow, with those that it calls, as JSON or as a Playwright script
    Export {
        /// The flow's name
        name: String,
        /// What to print it as
        #[arg(long, value_parser = ["json", "playwright"], default_value = "json")]
        format: String,
    },
    /// Write wellworn_flows.py and wellworn_flows.ts, which have a typed function for each flow
    Stubs {
        /// The folder to write them in
        #[arg(long, value_name = "DIR", default_value = ".")]
        out: PathBuf,
        /// Write only this language's
        #[arg(long, value_parser = ["python", "typescript"])]
        language: Option<String>,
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
    Run(Box<Replay>),
}

impl Flows {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        let host = |method: &str, params: Value| session.host().call(method, params);
        judged(match self {
            Self::Compile { args } => host("compile_flows", json!({"args": object(args)?}))?,
            Self::List => host("list_flows", Value::Null)?,
            Self::Show { name, revision: None } if is_file(name) => {
                host("show_flow_file", json!({"file": name}))?
            }
            Self::Show { name, revision } => host("show_flow", json!({"name": name, "revision": revision}))?,
            Self::Reject { name } => {
                let proposed = session.host().show_flow(name, None)?.proposed.map(|it| it.revision);
                session.reject_flow(name)?;
                let what = proposed.map_or(name.clone(), |revision| format!("revision {revision} of {name}"));
                json!({"text": format!("rejected {what}"), "name": name, "status": session.host().show_flow(name, None)?.status})
            }
            Self::Remove { name } => {
                session.remove_flow(name)?;
                json!({"text": format!("removed {name}"), "name": name})
            }
            // With or without --json, it prints the flow itself.
            Self::Export { name, format } => {
                let text = host("export_flow", json!({"name": name, "format": format}))?;
                text.as_str().unwrap_or_default().trim_end().into()
            }
            Self::Stubs { out, language } => stubs(session, out, language.as_deref())?,
            Self::Import { file } => {
                refuse_program(file)?;
                wellworn::with_json_file(file, |flow| host("import_flow", json!({"flow": flow})))?
            }
            Self::Approve { name, http: false } => approve(session, name)?,
            Self::Approve { name, http: true } => approve_plan(session, name)?,
            Self::Find { intent, origin } => {
                session.call("find_flows", json!({"intent": intent, "origin": origin}))?
            }
            Self::Run(replay) => return replay.run(session),
        })
    }
}

/// A flow's name has no folder, and is not taken for a file that is not there.
pub(super) fn is_file(name: &str) -> bool {
    name.contains(std::path::is_separator) || (name.contains('.') && Path::new(name).is_file())
}

fn stubs(session: &Session, folder: &Path, only: Option<&str>) -> Result<Value, Failure> {
    let mut paths = Vec::new();
    for (language, extension) in [("python", "py"), ("typescript", "ts")] {
        if only.is_none_or(|only| only == language) {
            let source = session.host().call("flow_stubs", json!({"language": language}))?;
            let path = folder.join("wellworn_flows").with_extension(extension);
            write(&path, source.as_str().unwrap_or_default())?;
            paths.push(path.to_string_lossy().into_owned());
        }
    }
    Ok(json!({"text": format!("wrote {}", paths.join(" and ")), "paths": paths}))
}

fn approve(session: &Session, name: &str) -> Result<Value, Failure> {
    let flow = session.host().call("show_flow", json!({"name": name}))?;
    if flow["awaitsApproval"] != true {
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

fn approve_plan(session: &Session, name: &str) -> Result<Value, Failure> {
    let flow = session.host().call("show_flow", json!({"name": name}))?;
    if flow["plan"]["status"] == "proven" {
        let question = format!("{}\nLet it send these requests with no browser?", model_text(&flow));
        confirm(&format!("flows approve {name} --http"), &question)?;
    }
    session.host().call("approve_plan", json!({"name": name, "fingerprint": flow["plan"]["fingerprint"]}))?;
    Ok(
        json!({"text": format!("{name} now runs with no browser"), "name": name, "status": flow["status"], "engine": "http"}),
    )
}
