//! `browser`: one tool for hosts whose prompts use that shape. Each call becomes a call of another tool, and
//! goes the way that one would.

mod mode;
mod params;
mod routes;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::error::Result;
use crate::model::run::report::model_text;
use crate::model::script::step::Params;
use crate::model::script::traits::{Action, Kind};
use crate::steps::{Catalogue, Context, Tool};
use crate::task;
use params::Browser;
use routes::Route;

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Browser>();
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Relayed {
    text: String,
    /// The tool that the call stood for. That tool's other fields are here too.
    tool: &'static str,
    /// For `panel`: the live view's address, if the host lets the caller have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    live_view: Option<String>,
    #[serde(flatten)]
    fields: Params,
}

impl Tool for Browser {
    const NAME: &str = "browser";
    const KIND: Kind = Kind::Call;
    const ACTION: Action = Action::Relay;
    type Output = Relayed;

    fn run(self, cx: &mut Context) -> Result<Relayed> {
        let mut common = Params::new();
        common.extend(cx.tab.take().map(|tab| ("tab".to_owned(), tab.into())));
        common.extend(cx.timeout.map(|time| ("timeoutMs".to_owned(), (time.as_millis() as u64).into())));
        let Route { tool, params, modes, receipt } = Route::of(self, common)?;
        modes.iter().try_for_each(|mode| mode.check(cx.workspace))?;

        let result = task::call(cx.workspace, tool, params.into(), cx.mode)?.into_json();
        let mut text = result["text"].as_str().map_or_else(|| model_text(&result), str::to_owned);
        let mut fields = if let Value::Object(fields) = result { fields } else { Params::new() };
        fields.shift_remove("text");
        if let Some(receipt) = receipt.filter(|_| !fields.contains_key("gate")) {
            (text, fields) = (receipt.to_owned(), Params::new());
        }
        let mut live_view = None;
        for mode in modes {
            let shown = mode.show(cx.workspace);
            text.extend(shown.remark.map(|remark| format!("\n{remark}")));
            live_view = live_view.or(shown.url);
        }
        Ok(Relayed { text, tool, live_view, fields })
    }
}
