//! What passes between the host and a macro's code.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Code, Error, Result};
use crate::model::limits::MACRO_CODE;
use crate::model::text::template::{SlotKind, slots};
use crate::model::text::{clip, quote};

/// A function to call, as `script/main.js` takes it.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Program {
    code: String,
    pub args: Map<String, Value>,
    /// The arguments that are names of secrets.
    pub secrets: Vec<String>,
    /// Compile it, and run nothing.
    pub only_compile: bool,
}

impl Program {
    pub fn new(code: &str) -> Result<Self> {
        static QUOTED_SECRET: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r#"["'`]\$\{SECRET:([\w.-]+)\}["'`]"#).ok());

        if code.trim().is_empty() {
            return Err(Error::bad_input("the code is empty. Give `async (page, args) => {...}`."));
        }
        if code.len() > MACRO_CODE {
            return Err(Error::bad_input(format!("the code is over {MACRO_CODE} bytes. Pass data in args.")));
        }
        // Steps write a secret this way, and so does a recording of code that had a password in it.
        let code = QUOTED_SECRET.as_ref().map_or(code.into(), |it| it.replace_all(code, r#"secret("$1")"#));
        if slots(&code).any(|slot| slot.kind == SlotKind::Secret) {
            return Err(Error::bad_input(
                "a secret cannot be part of a string in a macro. Pass secret(\"name\") to fill, by itself.",
            ));
        }
        Ok(Self { code: code.into_owned(), ..Self::default() })
    }
}

/// Where in the code something happened.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Place {
    pub call: Option<String>,
    pub line: Option<u32>,
}

/// What the code asks of the host.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub(super) enum Request {
    Step {
        tool: String,
        params: Value,
        place: Place,
    },
    Url,
    /// The whole form of an address that may be relative.
    Resolve {
        url: String,
    },
    Sleep {
        ms: f64,
    },
    Log {
        line: String,
    },
    /// The code has been given something from the page, or has waited for it. The step does the same, if any can.
    Told {
        tool: Option<String>,
        #[serde(default)]
        params: Value,
    },
    /// The value to give if the function fails.
    Keep {
        value: Value,
    },
    Returned {
        value: Value,
    },
    Threw(Thrown),
}

#[derive(Deserialize)]
pub(super) struct Thrown {
    pub code: Code,
    pub message: String,
    cause: Cause,
    pub place: Place,
    /// The step whose failure it is.
    pub step: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Cause {
    /// The `page` script refused a call, in its own words.
    Page,
    /// The code threw, in words that may be the page's.
    Code,
    Memory,
}

impl Thrown {
    pub fn error(&self) -> Error {
        match self.cause {
            Cause::Page => Error::new(self.code, one_line(&self.message, 600)),
            Cause::Code => Error::new(self.code, format!("it threw {}", quote(&self.message, 600))),
            Cause::Memory => super::sandbox::out_of_memory(),
        }
    }
}

/// Text from the code that cannot pass for a line of a report.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    clip(text, limit).replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Reply {
    Value(Value),
    Failure { code: Code, message: String, step: Option<usize> },
}
