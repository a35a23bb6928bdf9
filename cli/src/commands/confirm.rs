//! Asks a person.

use std::io::{self, IsTerminal};

use wellworn::Code;

use crate::Failure;

/// An agent with a shell can pipe "y" into a command, so the answer must come from a terminal.
pub(super) fn confirm(command: &str, question: &str) -> Result<(), Failure> {
    let refuse = |message: String| Err(Failure::new(Code::NotAllowed, message));
    if !io::stdin().is_terminal() {
        return refuse(format!("a person must decide this. Run `wellworn {command}` in a terminal."));
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    match io::stdin().read_line(&mut answer).map(|_| answer.trim().to_lowercase()).as_deref() {
        Ok("y" | "yes") => Ok(()),
        _ => refuse("the answer was not yes, so nothing has changed.".to_owned()),
    }
}
