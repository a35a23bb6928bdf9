//! `localStorage` and `sessionStorage`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Code, Error, Result};
use crate::model::text::quote;
use crate::model::to_json;
use crate::page::Page;
use crate::tab::{HiddenTab, WORLD};

const SCRIPT: &str = include_str!("../script/storage.js");

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Area")]
pub(crate) enum Area {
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
#[derive(Default, Serialize)]
pub(crate) struct Edit {
    pub area: Area,
    pub clear: bool,
    pub remove: Vec<String>,
    pub set: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Edited {
    Items(Vec<Item>),
    Failure(String),
}

impl Edited {
    fn items(self) -> Result<Vec<Item>> {
        match self {
            Self::Items(items) => Ok(items),
            Self::Failure(name) if name == "QuotaExceededError" => {
                Err(Error::new(Code::ValueRejected, "the origin's storage has no room for it. Store less."))
            }
            Self::Failure(name) => Err(Error::new(
                Code::NotFound,
                format!("this page has no storage ({}). Navigate to the site first.", quote(&name, 80)),
            )),
        }
    }
}

impl Edit {
    pub(in crate::page) fn apply_at(&self, origin: &str, hidden: &HiddenTab) -> Result<Vec<Item>> {
        hidden.visit(origin)?;
        hidden.call::<Edited>(SCRIPT, to_json(self))?.items().map_err(|error| error.within(origin))
    }
}

impl Page {
    /// Applies the edit to the main frame's storage, and gives what that then holds.
    pub fn storage(&mut self, edit: &Edit) -> Result<Vec<Item>> {
        self.reading(|page| {
            let (tab, deadline) = (&page.tab, page.deadline());
            let document = tab.main_document(deadline)?;
            let world = tab
                .channel
                .send("Page.createIsolatedWorld", json!({"frameId": document.frame, "worldName": WORLD}));
            let world: serde_json::Value = tab.reply(&world, deadline)?;
            // An object's id dies with its document, so a secret cannot land in the next one.
            let global = json!({"expression": "globalThis", "contextId": world["executionContextId"]});
            let global: serde_json::Value =
                tab.reply(&tab.channel.send("Runtime.evaluate", global), deadline)?;
            if !edit.set.is_empty() {
                page.admit(&document, None)?;
            }
            let mut params = HiddenTab::call_params(SCRIPT, to_json(edit));
            params["objectId"] = global["result"]["objectId"].clone();
            HiddenTab::returned::<Edited>(
                tab.reply(&tab.channel.send("Runtime.callFunctionOn", params), deadline)?,
            )?
            .items()
        })
    }
}
