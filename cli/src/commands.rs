//! What each command asks of the library.

use std::io::{self, IsTerminal};
use std::path::Path;

use serde_json::{Map, Value, json};
use wellworn::{Code, Session, model_text};

use crate::args::{Cli, Command, Flows, Runs};
use crate::{Failure, Status};

pub fn run(cli: &Cli) -> Result<(Value, Status), Failure> {
    let session = Session::new(cli.config())?;
    let result = match &cli.command {
        Command::Run { script, intent, from, resume, redo, idempotency_key, args } => {
            resume.iter().filter(|_| *redo).for_each(|id| session.allow_redo(id));
            let params = json!({"script": wellworn::read_json(script)?, "from": from, "resume": resume, "idempotencyKey": idempotency_key, "args": object(args)?});
            match intent {
                Some(intent) => session.record_script(intent, params)?,
                None => session.call("run_script", params)?,
            }
        }
        Command::Scout { url, max_tokens } => {
            session.call("navigate", json!({"url": url}))?;
            session.call("scout", json!({"maxTokens": max_tokens}))?
        }
        Command::Flows(Flows::Compile) => session.compile_flows()?,
        Command::Flows(Flows::List) => session.list_flows()?,
        Command::Flows(Flows::Show { name }) => session.show_flow(name)?,
        Command::Flows(Flows::Approve { name }) => approve(&session, name)?,
        Command::Flows(Flows::Find { intent, origin }) => {
            session.call("find_flows", json!({"intent": intent, "origin": origin}))?
        }
        Command::Flows(Flows::Run { name, args, origin, idempotency_key }) => session.call(
            "run_flow",
            json!({"name": name, "args": object(args)?, "origin": origin, "idempotencyKey": idempotency_key}),
        )?,
        Command::Runs(Runs::List) => session.list_runs()?,
        // Showing a halted run is not a failure.
        Command::Runs(Runs::Show { run_id, html: None }) => {
            return Ok((session.show_run(run_id)?, Status::Done));
        }
        Command::Runs(Runs::Show { run_id, html: Some(file) }) => {
            write_page(session.run_page(run_id)?, file.as_deref())?
        }
        Command::Recipe { script } => json!({"text": Session::recipe(&wellworn::read_json(script)?)?}),
        Command::Doctor => session.doctor(),
    };
    let status = match result["outcome"].as_str() {
        Some("halted" | "completed_with_errors") => Status::Failed,
        _ if result["ok"] == false => Status::Environment,
        _ => Status::Done,
    };
    Ok((result, status))
}

fn write_page(page: String, file: Option<&Path>) -> Result<Value, Failure> {
    let Some(file) = file else { return Ok(json!({"text": page})) };
    std::fs::write(file, page).map_err(|error| Failure {
        code: Code::Storage,
        message: format!("cannot write {}: {error}", file.display()),
        status: Status::Environment,
    })?;
    Ok(json!({"text": format!("wrote {}", file.display()), "path": file.to_string_lossy()}))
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
