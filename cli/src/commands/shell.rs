//! The commands of a session in the shell, each as the call of a tool.

use std::time::Duration;

use clap::{Args, Subcommand};
use serde_json::json;
use wellworn::Session;

use super::{Grants, judged};
use crate::args::Cli;
use crate::{CommandResult, Status};

#[derive(Subcommand)]
pub enum Shell {
    /// Open a page in a session that stays for the next commands, and scout it
    Open {
        /// The page to open
        url: String,
        /// Begin a task, which `call finish_task` turns into a flow
        #[arg(long, value_name = "TEXT")]
        intent: Option<String>,
        #[command(flatten)]
        session: Name,
        #[command(flatten)]
        start: Start,
    },
    /// Show a page as an agent sees it
    Scout {
        /// A page to open in a browser of its own [default: the session's page]
        url: Option<String>,
        /// The most tokens to print [default: 800]
        #[arg(long, value_name = "N")]
        max_tokens: Option<usize>,
        #[command(flatten)]
        session: Name,
    },
    /// Search the session's page, and get refs
    Find {
        /// Any part of a name, a value or the page's text
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        session: Name,
    },
    /// Click in the session's page
    Click {
        /// A ref such as e5, 'button "Save"', css=SELECTOR, JSON, or the element's text
        target: String,
        #[command(flatten)]
        session: Name,
    },
    /// Replace the text of a field in the session's page
    Type {
        /// A ref such as e3, 'textbox "Email"', css=SELECTOR, JSON, or the field's label
        target: String,
        /// What to type, in which ${SECRET:name} stands for a secret
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        session: Name,
    },
    /// Call any tool in the session
    Call {
        /// Its name, or help for a list
        tool: String,
        /// Its parameters, or - for standard input
        #[arg(value_name = "JSON")]
        params: Option<String>,
        #[command(flatten)]
        session: Name,
        #[command(flatten)]
        start: Start,
    },
    /// Open the live view of a session that has --allow-live-view
    View {
        /// Only print its address
        #[arg(long)]
        no_open: bool,
        #[command(flatten)]
        session: Name,
    },
    /// End the session and its browser
    Close {
        #[command(flatten)]
        session: Name,
    },
    /// The background process, which reads the words of the command that starts it from standard input
    #[command(hide = true)]
    HoldSession,
}

#[derive(Args)]
pub struct Name {
    /// Which session, so that several can run side by side [default: WELLWORN_SESSION, or default]
    #[arg(long = "session", value_name = "NAME", env = "WELLWORN_SESSION", hide_env = true, value_parser = word)]
    name: Option<String>,
}

/// What only the command that starts a session can decide.
#[derive(Args, Clone, Default, PartialEq)]
pub struct Start {
    /// End the session after so many seconds without a command [default: 3600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    idle_timeout: Option<u32>,
    #[command(flatten)]
    pub grants: Grants,
}

impl Start {
    pub fn idle_timeout(&self) -> Duration {
        Duration::from_secs(self.idle_timeout.unwrap_or(3600).into())
    }
}

fn word(name: &str) -> Result<String, &'static str> {
    let is_word =
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    is_word.then(|| name.to_owned()).ok_or("use up to 64 letters, digits, - and _")
}

impl Shell {
    pub fn name(&self) -> &str {
        self.given_name().unwrap_or("default")
    }

    pub fn given_name(&self) -> Option<&str> {
        match self {
            Self::Open { session, .. }
            | Self::Scout { session, .. }
            | Self::Find { session, .. }
            | Self::Click { session, .. }
            | Self::Type { session, .. }
            | Self::Call { session, .. }
            | Self::View { session, .. }
            | Self::Close { session } => session.name.as_deref(),
            Self::HoldSession => None,
        }
    }

    /// Present if it may start a session. The others are about a page, which a new one would lack.
    pub fn start(&self) -> Option<&Start> {
        if let Self::Open { start, .. } | Self::Call { start, .. } = self { Some(start) } else { None }
    }

    pub(super) fn run(&self, cli: &Cli, session: &Session) -> CommandResult {
        if let Self::Scout { url: Some(url), max_tokens, .. } = self {
            session.call("navigate", json!({"url": url}))?;
            return judged(session.call("scout", json!({"maxTokens": max_tokens}))?);
        }
        let done = self.in_session(cli, session)?;
        if let Self::View { no_open: false, .. } = self
            && let Some(url) = done.0["text"].as_str().filter(|_| matches!(done.1, Status::Done))
            && let Err(error) = open::that_detached(url)
        {
            eprintln!("no browser could be opened ({error}), so open the address yourself");
        }
        Ok(done)
    }

    #[cfg(unix)]
    fn in_session(&self, cli: &Cli, session: &Session) -> CommandResult {
        match self {
            Self::HoldSession => crate::shell::hold(),
            _ => crate::shell::send(cli, self, session.home()),
        }
    }

    #[cfg(not(unix))]
    fn in_session(&self, _: &Cli, _: &Session) -> CommandResult {
        Err(crate::Failure::new(
            wellworn::Code::NotAllowed,
            "a session in the shell needs Linux or macOS. Here, use `wellworn mcp`.",
        ))
    }
}
