//! Web storage, which has a script of its own, since it is also read where no other script has run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Area")]
pub(crate) enum StorageArea {
    #[default]
    Local,
    Session,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Item")]
pub(crate) struct Item {
    pub name: String,
    pub value: String,
}

/// Changes to one area, in the order that they are made. With none, it is only read.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Edit {
    pub area: StorageArea,
    pub clear: bool,
    pub remove: Vec<String>,
    pub set: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Edited {
    Items(Vec<Item>),
    Failure(String),
}
