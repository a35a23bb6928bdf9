//! The `wellworn` command: it converts arguments, calls the library, and prints.

mod args;
mod commands;
#[cfg(unix)]
mod extension;
mod mcp;
#[cfg(unix)]
mod private_socket;
#[cfg(unix)]
mod shell;

use std::ffi::OsString;
use std::io::Write;

use serde_json::{Value, json};
use wellworn::{Code, Error};

/// What the exit status says.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    /// The task failed or was refused.
    Failed = 1,
    BadInput = 2,
    /// The machine is at fault: no browser, or a store that cannot be used.
    Environment = 3,
}

/// A command that has no result to print.
struct Failure {
    code: Code,
    message: String,
    status: Status,
}

/// What a command prints, and how it exits.
type CommandResult = Result<(Value, Status), Failure>;

impl From<Code> for Status {
    fn from(code: Code) -> Self {
        match code {
            Code::BadInput | Code::NotFound => Self::BadInput,
            Code::NoBrowser | Code::NoModel | Code::Storage => Self::Environment,
            _ => Self::Failed,
        }
    }
}

impl Failure {
    fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), status: code.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string())
    }
}

/// Runs the command with these arguments, the first of which is its name, and gives its exit status.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    main_as(Vec::from_iter(std::env::current_exe().map(OsString::from)), args)
}

/// The same inside an interpreter. `program` is the words that start the command again, which Chrome and
/// a session in the shell have to do.
pub fn main_as(program: Vec<OsString>, args: impl IntoIterator<Item = OsString>) -> u8 {
    let words = Vec::from_iter(args);
    let mut cli = args::Cli::read(&words);
    (cli.program, cli.words) = (program, words);
    let filter = tracing_subscriber::EnvFilter::try_from_env("WELLWORN_LOG").unwrap_or_else(|_| "off".into());
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).init();
    let status = match commands::run(&cli) {
        // The command has had standard output to itself.
        Ok((Value::Null, status)) => status,
        Ok((result, status)) => {
            print(&match result {
                // A document, which is printed as it is.
                Value::String(text) => text,
                _ if cli.json => pretty(&result),
                _ => wellworn::model_text(&result),
            });
            status
        }
        Err(Failure { code, message, status }) => {
            if cli.json {
                print(&pretty(&json!({"code": code, "error": message})));
            }
            eprintln!("error: {message}");
            status
        }
    };
    status as u8
}

fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

/// `println!` would panic when the reader has gone, as `head` does.
fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
