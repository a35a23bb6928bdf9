//! `wellworn record`.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Args;
use serde_json::{Map, Value, json};
use wellworn::{Session, model_text};

use super::confirm::confirm;
use super::interrupt::catch_interrupt;
use super::object;
use crate::args::key_value;
use crate::{CommandResult, Failure, Status};

#[derive(Args)]
pub struct Record {
    /// Where the task begins
    url: String,
    /// What the task is, in a few general words
    #[arg(long, value_name = "TEXT")]
    intent: String,
    /// The flow's name [default: from the intent]
    #[arg(long)]
    name: Option<String>,
    /// A value that you will use, to become an argument of this name; may be repeated
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = key_value)]
    args: Vec<(String, String)>,
    /// Open no window, and print the address of the live view to work in
    #[arg(long)]
    live_view: bool,
}

impl Record {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        let task =
            json!({"intent": self.intent, "url": self.url, "name": self.name, "args": object(&self.args)?});
        let (interrupted, is_over) = (catch_interrupt(), AtomicBool::new(false));
        if self.live_view {
            eprintln!("Open {}", session.live_view()?);
        }
        let mut shown = std::thread::scope(|scope| {
            scope.spawn(|| end_at_interrupt(session, &interrupted, &is_over));
            let shown = session.host().call("record_person", task);
            is_over.store(true, Ordering::SeqCst);
            shown
        })?;
        // From here on, Ctrl-C ends the process. The flow is stored already.
        interrupted.store(true, Ordering::SeqCst);
        if shown["flow"].is_null() {
            return Ok((shown, Status::Failed));
        }
        if io::stdin().is_terminal() {
            shown = review(session, shown)?;
        }
        Ok((shown, Status::Done))
    }
}

/// A signal's handler can do no more than set a flag.
fn end_at_interrupt(session: &Session, interrupted: &AtomicBool, is_over: &AtomicBool) {
    let mut has_begun = false;
    while !is_over.load(Ordering::SeqCst) {
        if !has_begun && session.human_wait(Duration::ZERO).is_some() {
            has_begun = true;
            eprintln!("Recording. Do the task once, and then press Done in the page, or Ctrl-C here.");
        }
        if interrupted.load(Ordering::SeqCst) {
            session.proceed();
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Shows the flow, and lets the person name its arguments and approve it.
fn review(session: &Session, mut shown: Value) -> Result<Value, Failure> {
    let name = shown["flow"]["name"].as_str().unwrap_or_default().to_owned();
    eprintln!("{}", model_text(&shown));
    while let Some(args) = ask_for_names(&shown) {
        match session.host().call("name_arguments", json!({"args": args, "name": name})) {
            Ok(renamed) if !renamed["flow"].is_null() => shown = renamed,
            Ok(renamed) => eprintln!("{}", model_text(&renamed)),
            Err(error) => eprintln!("error: {error}"),
        }
        eprintln!("{}", model_text(&shown));
    }
    let name = shown["flow"]["name"].as_str().unwrap_or_default().to_owned();
    if session.host().show_flow(&name, None)?.awaits_approval == Some(true) {
        if confirm(&format!("flows approve {name}"), "Let it run with any arguments?").is_err() {
            shown["text"] = format!("saved {name}. To let it run: wellworn flows approve {name}").into();
            return Ok(shown);
        }
        session.approve_flow_as_shown(&name, shown["fingerprint"].as_str().unwrap_or_default())?;
    }
    let listed = session.host().call("list_flows", Value::Null)?;
    let now = listed["flows"].as_array().into_iter().flatten().find(|flow| flow["name"] == *name);
    shown["flow"] = now.cloned().unwrap_or_default();
    shown["text"] = format!("saved {name}. To run it: wellworn flows run {name}").into();
    Ok(shown)
}

/// The arguments as the person's answer changes them, or `None` if they are content.
fn ask_for_names(shown: &Value) -> Option<Map<String, Value>> {
    eprint!(
        "To rename an argument, write NEW=OLD. To make one of a value, write NAME=VALUE. Or press Enter: "
    );
    let mut line = String::new();
    io::stdin().read_line(&mut line).ok()?;
    let (name, old) = key_value(line.trim()).ok()?;
    let each =
        shown["flow"]["args"].as_object()?.iter().map(|(name, it)| (name.clone(), it["example"].clone()));
    let mut args = Map::from_iter(each.filter(|(_, example)| example.is_string()));
    let value = args.shift_remove(old.trim()).unwrap_or_else(|| old.trim().into());
    args.insert(name.trim().to_owned(), value);
    Some(args)
}
