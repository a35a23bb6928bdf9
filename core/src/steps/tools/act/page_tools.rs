//! `call_page_tool`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::Result;
use crate::model::script::traits::{Action, Gives, Kind, Param, Parameters};
use crate::model::text::{clip, plain};
use crate::steps::{Catalogue, Context, Tool};

/// How many characters of the tool's value a model is given.
const LONGEST_TEXT: usize = 8000;

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<CallPageTool>();
}

/// Call a WebMCP tool that scout has listed. It counts as a write, whatever the page says of it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CallPageTool {
    name: String,
    #[serde(default)]
    input: Map<String, Value>,
    /// The keys of `input` whose text is to be sent as a number, as a flow's argument may have to be.
    #[serde(default)]
    numbers: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PageToolResult")]
struct Answered {
    text: String,
    value: Value,
}

impl Tool for CallPageTool {
    const NAME: &str = "call_page_tool";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::PageTool;
    const PARAMS: Parameters = &[("name", Param::Word), ("input", Param::Value)];
    const GIVES: Gives = Gives::Value;
    type Output = Answered;

    fn run(self, cx: &mut Context) -> Result<Answered> {
        let value = cx.page()?.call_tool(&self.name, self.input, &self.numbers);
        cx.wrote = cx.page()?.trace.ledger.was_sent();
        let value = value?;
        let told =
            if value.is_null() { "ok".to_owned() } else { clip(&cx.redact(&plain(&value)), LONGEST_TEXT) };
        Ok(Answered { text: cx.act(|_| Ok(()))?.saying(told).text, value })
    }
}
