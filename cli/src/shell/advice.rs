//! The command to run after a failure, spelt so that it reaches the same session.

use serde_json::json;
use wellworn::Code;

use super::message::Answer;
use crate::args::Cli;
use crate::commands::Shell;

pub struct Advice {
    /// Each is a flag with a space before it, or nothing.
    home: String,
    session: String,
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

impl Advice {
    pub fn new(cli: &Cli, command: &Shell) -> Self {
        let home = cli.settings.home.as_ref().map(|it| format!(" --home {}", quoted(&it.to_string_lossy())));
        let session = command.given_name().map(|name| format!(" --session={}", quoted(name)));
        Self { home: home.unwrap_or_default(), session: session.unwrap_or_default() }
    }

    pub fn for_the_store(&self, words: &str) -> String {
        format!("wellworn {words}{}", self.home)
    }

    pub fn in_session(&self, words: &str) -> String {
        self.for_the_store(words) + &self.session
    }

    pub fn opening(&self) -> String {
        self.in_session("open URL")
    }

    /// It only ever looks, or ends the task. Which step to take again is for the caller to judge.
    pub fn after(&self, tool: &str, answer: &Answer) -> Option<String> {
        let call =
            |tool: &str, params: serde_json::Value| self.in_session(&format!("call {tool} '{params}'"));
        Some(match answer.code {
            _ if !answer.is_error => return None,
            _ if answer.is_gated => call("finish_task", json!({"success": false})),
            Some(Code::DialogOpen) => call("dialog", json!({"accept": false})),
            Some(Code::BadInput)
                if answer.text.starts_with(&format!("BAD_INPUT: {tool}: "))
                    && tool != "help"
                    && tool != "browser" =>
            {
                call("help", json!({"tool": tool}))
            }
            Some(Code::BadInput) => self.in_session("call help"),
            Some(Code::NoBrowser | Code::Storage) => self.for_the_store("doctor"),
            Some(Code::BrowserLost | Code::Interrupted | Code::Cancelled) => self.for_the_store("runs list"),
            Some(Code::NoTab) => self.in_session("call list_tabs"),
            _ => self.in_session("scout"),
        })
    }
}
