//! A request with all that was seen of it: what set it off, what it carried, and what came back.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Field, Sent};
use super::{RequestLine, is_safe_method};
use crate::model::is_default;
use crate::model::text::texts::{Texts, Visit, texts};

/// The method that stands for what was sent on a WebSocket.
pub(crate) const FRAME: &str = "WS";

/// The part that a request which may change something plays in a task.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RequestRole")]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// The task's own change.
    Commit,
    /// A password, a one-time code or a token refresh.
    SignIn,
    /// Housekeeping, or a look-up.
    Side,
}

/// What set a request off.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    /// A timer that no input set, a poll, a socket's message, or another tab.
    Idle,
    /// A new page, as it started up.
    Load,
    /// It followed the move to another view of the same page.
    View,
    /// It followed the input, by a way that cannot be traced.
    #[default]
    Unclear,
    /// A timer that an earlier step's input set.
    Earlier,
    /// The input's own chain of events.
    Input,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Transport {
    #[default]
    Script,
    Document,
    Beacon,
    Socket,
}

/// Why a request was not let out.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Stop {
    /// Nothing allows it.
    Unknown,
    /// It had been sent as often as it may be.
    Again,
    /// It lacks an argument. The text says which.
    Mangled(String),
    /// It is the commit, and the run is a dry one.
    DryRun,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Exchange {
    #[serde(flatten)]
    pub line: RequestLine,
    #[serde(skip_serializing_if = "is_default")]
    pub cause: Cause,
    #[serde(skip_serializing_if = "is_default")]
    pub transport: Transport,
    /// It continues an earlier request that was redirected.
    #[serde(skip_serializing_if = "is_default")]
    pub is_hop: bool,
    /// It left after the page had come to rest.
    #[serde(skip_serializing_if = "is_default")]
    pub is_late: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
    /// Not all of its body could be read, as with a file.
    #[serde(skip_serializing_if = "is_default")]
    pub is_partial: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Answer,
    /// It is no GET, or its address gives an order; and it is neither a GraphQL query nor listed by the host.
    #[serde(skip)]
    pub may_change: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub renews_token: bool,
    /// It came from a shared or service worker, or from a tab that the step was not in.
    #[serde(skip)]
    pub is_elsewhere: bool,
    /// Its answer may yet come.
    #[serde(skip)]
    pub is_open: bool,
    /// It has no answer, and no fault of the network's either: the page gave it up, or left.
    #[serde(skip)]
    pub was_dropped: bool,
    /// The browser may have sent it a second time, because its connection dropped.
    #[serde(skip)]
    pub was_resent: bool,
    #[serde(skip)]
    pub stop: Option<Stop>,
    /// Its place among all requests, by which its answer is looked up.
    #[serde(skip)]
    pub serial: u64,
    /// The permit that it left under, in a replay.
    #[serde(skip)]
    pub permit: Option<u64>,
}

texts!(Exchange {
    line, fields, answer;
    cause, transport, is_hop, is_late, is_partial, may_change, renews_token, is_elsewhere, is_open, was_dropped,
    was_resent, stop, serial, permit
});

impl Exchange {
    /// What a recording keeps of it, with these fields.
    pub fn recorded(&self, fields: Vec<Field>) -> Self {
        let Self { cause, transport, is_hop, is_late, is_partial, renews_token, .. } = *self;
        let (line, answer) = (self.line.clone(), self.answer.clone());
        Self {
            line,
            cause,
            transport,
            is_hop,
            is_late,
            fields,
            is_partial,
            answer,
            renews_token,
            ..Self::default()
        }
    }

    pub fn of(sent: &Sent) -> Self {
        let operation = sent.operation();
        Self {
            line: RequestLine {
                method: sent.method.clone(),
                url: sent.url.clone(),
                operation,
                ..Default::default()
            },
            fields: sent.fields().to_vec(),
            is_partial: sent.body.is_partial,
            renews_token: sent.renews_token(),
            ..Self::default()
        }
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.line.role == Some(role) && !self.line.stopped
    }

    pub fn is_commit(&self) -> bool {
        self.has_role(Role::Commit)
    }

    /// Whether the step's input set it off, or may have.
    pub fn follows_input(&self) -> bool {
        matches!(self.cause, Cause::Input | Cause::Unclear)
    }

    /// The one test of whether a site turned a request down.
    pub fn refusal(&self) -> Option<Refusal> {
        let line = || self.line.to_string();
        match &self.answer {
            _ if self.line.status.is_some_and(|status| status >= 400) => Some(Refusal::Status(line())),
            Answer { error_status: Some(status), .. } => {
                Some(Refusal::Status(format!("{}, then {status}", line())))
            }
            Answer { failure: Some(words), .. } => Some(Refusal::Body(line(), words.clone())),
            _ => None,
        }
    }

    /// Recordings from before there were roles say only whether a request was known to read.
    pub fn with_former_role(mut self, role: Role) -> Self {
        let wrote = !is_safe_method(&self.line.method) && !self.line.reads && !self.line.stopped;
        self.line.role = self.line.role.or(wrote.then_some(role));
        self
    }
}

/// How a site said no.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Refusal {
    Status(String),
    /// The request, and the part of its JSON answer that says so.
    Body(String, String),
    Wall(String),
    Message(String),
}

impl Texts for Refusal {
    fn each_text(&mut self, visit: Visit) {
        match self {
            Self::Status(text) | Self::Wall(text) | Self::Message(text) => text.each_text(visit),
            Self::Body(request, text) => [request, text].into_iter().for_each(|it| it.each_text(visit)),
        }
    }
}

impl Refusal {
    /// Whether the site said in so many words that it did not do it. After a bare 500, it may have.
    pub fn is_explained(&self) -> bool {
        matches!(self, Self::Message(_) | Self::Body(..))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(request) => f.write_str(request),
            Self::Body(request, words) => write!(f, "{request} with {words}"),
            Self::Wall(wall) => write!(f, "a {wall}"),
            Self::Message(text) => write!(f, "the message {text}"),
        }
    }
}
