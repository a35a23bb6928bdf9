//! `wellworn macros`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Map, Value, json};
use wellworn::{Session, model_text};

use super::{confirm, judged, object};
use crate::args::key_value;
use crate::{CommandResult, Failure};

#[derive(Subcommand)]
pub enum Macros {
    /// Store the function in a JavaScript file as a macro
    Add {
        /// The macro's name
        name: String,
        /// A file that holds `async (page, args) => {...}`
        file: PathBuf,
        /// What it does, in a line
        #[arg(long, value_name = "TEXT")]
        description: String,
        /// The only site that it may work on
        #[arg(long)]
        origin: String,
        /// A parameter, as in `user:string`, `note?:string` or `days:integer=30`; may be repeated
        #[arg(long = "param", value_name = "NAME:TYPE", value_parser = parameter)]
        params: Vec<(String, Value)>,
        /// Declare that it writes, so it needs `macros approve`; otherwise it runs with writes blocked
        #[arg(long)]
        mutating: bool,
        /// Take the place of the macro that has this name
        #[arg(long)]
        replace: bool,
    },
    /// List the stored and the built-in macros
    List {
        /// Only those that work on this site
        #[arg(long)]
        origin: Option<String>,
    },
    /// Show a macro's parameters and code
    Show {
        /// The macro's name
        name: String,
    },
    /// Show a macro that writes, and ask on the terminal whether it may run
    Approve {
        /// The macro's name
        name: String,
    },
    /// Run a macro
    Run {
        /// The macro's name
        name: String,
        /// An argument of the macro; may be repeated
        #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_value)]
        args: Vec<(String, String)>,
        /// Open this page first
        #[arg(long)]
        url: Option<String>,
        /// If a run had this key, print its report and run nothing
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
        /// Stop it after this long [default: 300000]
        #[arg(long, value_name = "MS")]
        timeout_ms: Option<u64>,
    },
    /// Forget a macro
    Remove {
        /// The macro's name
        name: String,
    },
}

fn parameter(text: &str) -> Result<(String, Value), &'static str> {
    let (name, rest) =
        text.split_once(':').ok_or("write it as NAME:TYPE, NAME?:TYPE or NAME:TYPE=DEFAULT")?;
    let (kind, default) = rest.split_once('=').map_or((rest, None), |(kind, default)| (kind, Some(default)));
    let required = name.ends_with('?').then_some(false);
    Ok((
        name.trim_end_matches('?').to_owned(),
        json!({"type": kind.trim(), "default": default, "required": required}),
    ))
}

impl Macros {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        judged(match self {
            Self::Add { name, file, description, origin, params, mutating, replace } => {
                let definition = json!({
                    "name": name, "description": description, "origin": origin,
                    "params": Map::from_iter(params.clone()), "code": wellworn::read_text(file)?,
                    "sideEffects": if *mutating { "mutating" } else { "read-only" },
                });
                session.host().call("add_macro", json!({"definition": definition, "replace": replace}))?
            }
            Self::List { origin } => session.call("list_macros", json!({"origin": origin}))?,
            Self::Show { name } => session.call("show_macro", json!({"name": name}))?,
            Self::Approve { name } => approve(session, name)?,
            Self::Run { name, args, url, idempotency_key, timeout_ms } => {
                // A terminal has no budget, so the whole value is printed.
                let params = json!({
                    "name": name, "args": object(args)?, "idempotencyKey": idempotency_key,
                    "timeoutMs": timeout_ms, "maxTokens": u32::MAX,
                });
                url.as_ref().map(|url| session.call("navigate", json!({"url": url}))).transpose()?;
                session.call("run_macro", params)?
            }
            Self::Remove { name } => {
                session.remove_macro(name)?;
                json!({"text": format!("removed {name}"), "name": name})
            }
        })
    }
}

fn approve(session: &Session, name: &str) -> Result<Value, Failure> {
    let shown = session.call("show_macro", json!({"name": name}))?;
    if shown["runnable"] == true {
        return Ok(json!({"text": format!("{name} is ready, and needs no approval"), "name": name}));
    }
    confirm(
        &format!("macros approve {name}"),
        &format!("{}\nLet it run with any arguments?", model_text(&shown)),
    )?;
    session.approve_macro(name, shown["fingerprint"].as_str().unwrap_or_default())?;
    Ok(json!({"text": format!("approved {name}"), "name": name}))
}
