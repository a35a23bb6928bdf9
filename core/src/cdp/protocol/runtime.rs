use serde::Deserialize;
use serde_json::value::RawValue;

use crate::model::text::clip;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluated {
    pub result: Remote,
    pub exception_details: Option<Thrown>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Remote {
    pub value: Option<Box<RawValue>>,
    pub object_id: Option<String>,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Thrown {
    text: String,
    exception: Option<Remote>,
}

impl Thrown {
    /// An error thrown while code runs has a stack, and one found while compiling it has none.
    pub fn is_compile_error(&self) -> bool {
        let description = self.exception.as_ref().and_then(|thrown| thrown.description.as_deref());
        description.is_some_and(|text| text.starts_with("SyntaxError: ") && !text.contains("\n    at "))
    }

    /// The error's message, without its stack.
    pub fn message(&self) -> String {
        let said = self.exception.as_ref().and_then(|thrown| {
            thrown.description.clone().or_else(|| Some(thrown.value.as_ref()?.get().to_owned()))
        });
        clip(said.as_deref().unwrap_or(&self.text).split("\n    at ").next().unwrap_or_default(), 500)
    }
}
