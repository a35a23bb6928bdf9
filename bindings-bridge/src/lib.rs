//! What the Python, Node and Swift bindings share, so that each only converts. The MCP server uses the
//! same [`Worker`].
//!
//! Everything crosses as JSON text, and no method blocks. A session's calls run in
//! order on a thread of its own. Each tells its [`Listener`] of some [`Event`]s, the last of which is its result
//! or its error.

mod call;
mod session;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};
use wellworn::Code;

pub use call::{Call, Event, Listener};
pub use session::{Hooks, Session, close_all};
pub use worker::{PANICKED, Worker};

/// The JSON of an error: its `code`, its message as `error`, and perhaps `candidates` and `runId`.
#[derive(Debug)]
pub struct Failure(pub String);

impl Failure {
    fn new(code: Code, message: &str) -> Self {
        Self(json!({"code": code, "error": message}).to_string())
    }
}

impl From<wellworn::Error> for Failure {
    fn from(error: wellworn::Error) -> Self {
        Self(json!(error).to_string())
    }
}

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The catalogue, as a JSON list.
pub fn tools() -> Result<String, Failure> {
    contain(|| Ok(Value::from(wellworn::Session::tools()).to_string()))
}

/// What a model should be shown of a result.
pub fn model_text(result: &str) -> Result<String, Failure> {
    contain(|| Ok(wellworn::model_text(&read(result)?)))
}

/// Runs the command, whose status after a panic is the one that its own binary would have.
pub fn command(main: impl FnOnce() -> u8) -> u8 {
    contain(|| Ok(main())).unwrap_or(101)
}

/// Turns a panic into an error.
fn contain<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Failure::new(Code::Internal, PANICKED)))
}

fn read(json: &str) -> Result<Value, Failure> {
    serde_json::from_str(json).map_err(|error| {
        let advice = "Text must be whole Unicode, with no lone surrogate, and nesting at most 100 deep";
        Failure::new(Code::BadInput, &format!("a value cannot be read: {error}. {advice}."))
    })
}
