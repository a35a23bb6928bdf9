//! `wellworn flows`.

use std::io::{self, IsTerminal};

use clap::Subcommand;
use serde_json::{Value, json};
use wellworn::{Code, Session, model_text};

use super::rows::RowArgs;
use super::{judged, object};
use crate::args::key_value;
use crate::{Failure, Outcome, Status};

#[derive(Subcommand)]
pub enum Flows {
    /// Turn recorded tasks into flows
    Compile,
    /// List the stored flows
    List,
    /// Show a flow's steps
    Show { name: String },
    /// Show a flow that writes, and ask whether it may run
    Approve { name: String },
    /// Find flows by what they do
    Find {
        #[arg(long, value_name = "TEXT")]
        intent: String,
        #[arg(long)]
        origin: Option<String>,
    },
    /// Replay a flow
    Run {
        name: String,
        /// An argument of the flow; may be repeated
        #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_value)]
        args: Vec<(String, String)>,
        /// Run it on this origin, and not the one where it was recorded
        #[arg(long)]
        origin: Option<String>,
        /// If a run had this key, print its report and run nothing
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
        #[command(flatten)]
        many: RowArgs,
    },
}

impl Flows {
    pub(super) fn run(&self, session: &Session) -> Outcome {
        judged(match self {
            Self::Compile => session.compile_flows()?,
            Self::List => session.list_flows()?,
            Self::Show { name } => session.show_flow(name)?,
            Self::Approve { name } => approve(session, name)?,
            Self::Find { intent, origin } => session.call("find_flows", json!({"intent": intent, "origin": origin}))?,
            Self::Run { name, args, origin, idempotency_key, many } if many.rows.is_some() => {
                return many.run(session, name, args, origin, idempotency_key);
            }
            Self::Run { name, args, origin, idempotency_key, .. } => session.call(
                "run_flow",
                json!({"name": name, "args": object(args)?, "origin": origin, "idempotencyKey": idempotency_key}),
            )?,
        })
    }
}

/// An agent with a shell can pipe "y" into a command, so the answer must come from a terminal.
fn approve(session: &Session, name: &str) -> Result<Value, Failure> {
    let refuse = |message: String| Failure { code: Code::NotAllowed, message, status: Status::Failed };
    let flow = session.show_flow(name)?;
    if flow["status"] != "pending" {
        return Ok(
            json!({"text": format!("{name} is ready, and needs no approval"), "name": name, "status": "ready"}),
        );
    }
    if !io::stdin().is_terminal() {
        return Err(refuse(format!(
            "a person must approve a flow. Run `wellworn flows approve {name}` in a terminal."
        )));
    }
    eprint!("{}\nLet it run with any arguments? [y/N] ", model_text(&flow));
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).is_err()
        || !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    {
        return Err(refuse(format!("{name} was not approved, and stays pending.")));
    }
    session.approve_flow(name)?;
    Ok(json!({"text": format!("approved {name}"), "name": name, "status": "ready"}))
}
