//! What each command asks of the library.

mod bench;
mod browse;
mod confirm;
mod extension;
mod flows;
mod grants;
mod install;
mod interrupt;
mod macros;
mod mcp;
mod record;
mod registry;
mod runs;
#[cfg_attr(not(unix), expect(dead_code, reason = "only a session reads the names and the flags"))]
mod shell;
mod sites;
mod skill;

use std::path::Path;

use clap::CommandFactory;
use serde_json::{Map, Value, json};
use wellworn::{Code, Session};

pub use bench::Bench;
pub use browse::Browse;
use confirm::confirm;
pub use extension::Extension;
pub use flows::Flows;
pub use grants::Grants;
pub use install::Install;
pub use macros::Macros;
pub use mcp::Mcp;
pub use record::Record;
pub use registry::Registry;
pub use runs::Runs;
pub use shell::Shell;
#[cfg(unix)]
pub use shell::Start;
pub use sites::Sites;
pub use skill::Skill;

use crate::args::{Cli, Command};
use crate::{CommandResult, Failure, Status};

pub fn run(cli: &Cli) -> CommandResult {
    let session = Session::new(cli.config())?;
    let result = match &cli.command {
        Command::Run { script, intent, from, resume, redo, idempotency_key, args } => {
            resume.iter().filter(|_| *redo).for_each(|id| session.allow_redo(id));
            refuse_program(script)?;
            let args = object(args)?;
            let run = |script| {
                let params = json!({"script": script, "from": from, "resume": resume, "idempotencyKey": idempotency_key, "args": args});
                match intent {
                    Some(intent) => session.record_script(intent, params),
                    None => session.call("run_script", params),
                }
            };
            match script.as_os_str() == "-" {
                true => wellworn::with_json_from(std::io::stdin(), "standard input", run)?,
                false => wellworn::with_json_file(script, run)?,
            }
        }
        Command::Shell(command) => return command.run(cli, &session),
        Command::Skill(command) => return command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "wellworn", &mut script);
            String::from_utf8_lossy(&script).into()
        }
        Command::Bench(command) => return command.run(&session, || cli.config()),
        Command::Browse(command) => return command.run(&session),
        Command::Flows(command) => return command.run(&session),
        Command::Macros(command) => return command.run(&session),
        Command::Mcp(command) => return command.run(session, cli.config()),
        Command::Record(command) => return command.run(&session),
        Command::Registry(command) => return command.run(&session),
        Command::Runs(command) => return command.run(&session),
        Command::Sites(command) => return command.run(&session),
        Command::Recipe { script } => {
            json!({"text": wellworn::with_json_file(script, |it| Session::recipe(&it))?})
        }
        Command::Install(command) => return command.run(&session, cli.config().browser.headed),
        Command::Extension(command) => return command.run(session.home(), cli),
        Command::Stats => session.host().call("stats", Value::Null)?,
        Command::Doctor => session.host().call("doctor", Value::Null)?,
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
            return Err(Failure::new(Code::BadInput, message));
        }
    }
    Ok(object)
}

fn write(file: &Path, text: &str) -> Result<(), Failure> {
    std::fs::write(file, text)
        .map_err(|error| Failure::new(Code::Storage, format!("cannot write {}: {error}", file.display())))
}

/// Other tools' files that are not JSON. The library knows those that are.
fn refuse_program(file: &Path) -> Result<(), Failure> {
    let format = match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("js" | "mjs" | "cjs" | "ts") => "JavaScript, such as a Playwright, Puppeteer or Cypress script",
        Some("py") => "Python, such as a Playwright or Selenium script",
        Some("robot") => "a Robot Framework suite",
        Some("feature") => "a Gherkin feature",
        Some("zip") => "a zip archive, such as a Playwright trace",
        _ => return Ok(()),
    };
    let message = format!(
        "{}: this is {format}, which Wellworn does not read. Record the task with Chrome DevTools Recorder, and run its \
         JSON export.",
        file.display()
    );
    Err(Failure::new(Code::BadInput, message))
}
