//! The buttons of a pointer, and the keys that are held with them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Button")]
pub(crate) enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Modifier")]
pub(crate) enum Modifier {
    Alt = 1,
    Control = 2,
    Meta = 4,
    Shift = 8,
}
