//! `run_js`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::paging::{Budget, json_line};
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::script::traits::{Action, Gives, Kind, Param, Parameters};
use crate::model::text::tokens;
use crate::steps::{Catalogue, Context, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<RunJs>();
}

/// Run JavaScript in the page: an expression, a function, or statements with `await` and `return`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RunJs {
    code: String,
    /// Passed to the code, if it is a function.
    #[serde(default)]
    args: Value,
    /// Default: 25000.
    max_tokens: Option<Budget>,
}

#[derive(Serialize, JsonSchema)]
struct Returned {
    value: Value,
}

impl Tool for RunJs {
    const NAME: &str = "run_js";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Code;
    const PARAMS: Parameters = &[("code", Param::Code)];
    const GIVES: Gives = Gives::Value;
    type Output = Returned;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_run_js()
    }

    fn run(self, cx: &mut Context) -> Result<Returned> {
        let value = cx.page()?.run_js(&self.code, &self.args);
        cx.wrote = cx.page()?.trace.ledger.was_sent();
        let value = cx.take_changes().and(value)?;
        // A value cannot be paged without running the code again.
        let (size, Budget(budget)) = (tokens(&json_line(&value)), self.max_tokens.unwrap_or(Budget(25_000)));
        if size > budget {
            let message = format!(
                "the code ran, and its value is about {size} tokens. Return less, or raise maxTokens."
            );
            return Err(Error::new(Code::ScriptError, message));
        }
        Ok(Returned { value })
    }
}
