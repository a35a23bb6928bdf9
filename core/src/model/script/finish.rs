//! How a task ends, for a call that ends it on the way.

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::GivenArgs;

/// What `finish_task` takes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Finish")]
pub(crate) struct Finish {
    pub success: Option<bool>,
    pub name: Option<String>,
    #[serde(default)]
    pub args: GivenArgs,
}
