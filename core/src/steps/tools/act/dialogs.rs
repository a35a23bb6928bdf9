//! `dialog`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Dialog>();
}

/// Answer the `confirm` or `prompt` that is open, or else arm the answer for the next one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Dialog {
    accept: bool,
    /// What to enter in a prompt. Default: what the prompt offers.
    prompt_text: Option<String>,
}

impl Tool for Dialog {
    const NAME: &str = "dialog";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Answer;
    const PARAMS: Parameters = &[("promptText", Param::Value)];
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let was_open = cx.page()?.answer_dialog(self.accept, self.prompt_text)?;
        let acted = cx.act(|_| Ok(()))?;
        Ok(if was_open { acted } else { acted.saying("armed for the next dialog".to_owned()) })
    }
}
