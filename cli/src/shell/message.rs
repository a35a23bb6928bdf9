//! What crosses a session's socket, as a line of JSON each. It can name a tool, and nothing of the host's.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wellworn::Code;

/// The process speaks first, so a request is never sent to one that is on its way out.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub pid: u32,
    /// Those of the command that started it.
    pub words: Words,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Call {
        tool: String,
        params: Value,
    },
    /// The live view's address, which the `browser` tool tells under the same grant.
    View,
    Close,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub text: String,
    /// The files of its screenshots, which last as long as the session.
    pub images: Vec<PathBuf>,
    pub is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The task stands at a gate.
    pub is_gated: bool,
}

/// What a new process is told: the words of the command that starts it, which would otherwise stay in view of `ps`.
pub type Words = Vec<OsString>;

/// What it answers, once it is listening or has failed.
pub type Started = Result<(), (Code, String)>;

pub fn write(mut output: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line).and_then(|()| output.flush())
}

/// Nothing if the other end has gone, or makes no sense.
pub fn read<T: DeserializeOwned>(input: &mut impl BufRead) -> Option<T> {
    let mut line = String::new();
    input.read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}
