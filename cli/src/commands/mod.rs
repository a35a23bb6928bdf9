//! What each command asks of the library.

mod bench;
mod browse;
mod confirm;
mod flows;
mod install;
mod macros;
mod mcp;
mod registry;
mod results;
mod rows;
mod runs;
mod sites;

use serde_json::{Map, Value, json};
use wellworn::{Code, Session};

pub use bench::Bench;
pub use browse::Browse;
use confirm::confirm;
pub use flows::Flows;
pub use install::Install;
pub use macros::Macros;
pub use mcp::Mcp;
pub use registry::Registry;
pub use runs::Runs;
pub use sites::Sites;

use crate::args::{Cli, Command};
use crate::{CommandResult, Failure, Status};

pub fn run(cli: &Cli) -> CommandResult {
    let session = Session::new(cli.config())?;
    let result = match &cli.command {
        Command::Run { script, intent, from, resume, redo, idempotency_key, args } => {
            resume.iter().filter(|_| *redo).for_each(|id| session.allow_redo(id));
            let args = object(args)?;
            wellworn::with_json_file(script, |script| {
                let params = json!({"script": script, "from": from, "resume": resume, "idempotencyKey": idempotency_key, "args": args});
                match intent {
                    Some(intent) => session.record_script(intent, params),
                    None => session.call("run_script", params),
                }
            })?
        }
        Command::Scout { url, max_tokens } => {
            session.call("navigate", json!({"url": url}))?;
            session.call("scout", json!({"maxTokens": max_tokens}))?
        }
        Command::Bench(command) => return command.run(&session, || cli.config()),
        Command::Browse(command) => return command.run(&session),
        Command::Flows(command) => return command.run(&session),
        Command::Macros(command) => return command.run(&session),
        Command::Mcp(command) => return command.run(session),
        Command::Registry(command) => return command.run(&session),
        Command::Runs(command) => return command.run(&session),
        Command::Sites(command) => return command.run(&session),
        Command::Recipe { script } => {
            json!({"text": wellworn::with_json_file(script, |it| Session::recipe(&it))?})
        }
        Command::Install(command) => return command.run(&session, cli.config().browser.headed),
        Command::Stats => session.stats()?,
        Command::Doctor => session.doctor(),
    };
    judged(result)
}

/// A result, with the exit status that it calls for.
fn judged(result: Value) -> CommandResult {
    let status = match result["outcome"].as_str() {
        Some("halted" | "completed_with_errors") => Status::Failed,
        _ if result["ok"] == false => Status::Environment,
        _ => Status::Done,
    };
    Ok((result, status))
}

fn object(args: &[(String, String)]) -> Result<Map<String, Value>, Failure> {
    let mut object = Map::new();
    for (key, value) in args {
        if object.insert(key.clone(), value.as_str().into()).is_some() {
            let message = format!("--arg {key} is given twice. Keep one.");
            return Err(Failure { code: Code::BadInput, message, status: Status::BadInput });
        }
    }
    Ok(object)
}
