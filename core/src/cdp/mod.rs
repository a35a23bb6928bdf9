//! A pipelined connection to the browser's DevTools protocol, with flat sessions.
//!
//! One thread reads. It hands each reply to its [`Pending`] and each event to its session's [`Listener`].

mod connection;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
pub(crate) mod message;
mod outbox;
pub(crate) mod protocol;
mod signal;
pub(crate) mod surrogates;
mod wire;

pub(crate) use connection::{Channel, Connection, Listener, Pending};
pub(crate) use message::Event;
pub(crate) use protocol::{Command, EventParams};
pub(crate) use signal::Signal;
pub(crate) use wire::Wire;

use crate::error::{Code, Error};

/// Why a command has no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the browser answered: {0}")]
    Refused(String),
    #[error("the tab or frame was closed")]
    Detached,
    /// A person, or Chrome, has taken the tab from the extension.
    #[error("{0}")]
    Withdrawn(String),
    #[error("the page crashed. Navigate to open it again.")]
    Crashed,
    #[error("the browser has exited, or its connection was cut")]
    Disconnected,
    #[error("the browser did not answer in time. The page may be busy; if it stays so, close the tab.")]
    TimedOut,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let code = match fault {
            Fault::Refused(_) => Code::Protocol,
            Fault::Detached => Code::NoTab,
            Fault::Crashed | Fault::Disconnected | Fault::Withdrawn(_) => Code::BrowserLost,
            Fault::TimedOut => Code::Timeout,
        };
        Self::new(code, fault.to_string())
    }
}
