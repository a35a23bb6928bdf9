//! `localStorage` and `sessionStorage`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cdp::protocol::runtime::{Argument, CallFunctionOn, Evaluate, Evaluated};
use crate::error::{Code, Error, Result};
use crate::model::text::quote;
use crate::page::Page;
use crate::tab::HiddenTab;

const SCRIPT: &str = include_str!("../script/storage.js");
const GLOBAL: &str = "globalThis";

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

fn items_in(Evaluated { result, exception_details }: Evaluated) -> Result<Vec<Item>> {
    if let Some(thrown) = exception_details {
        return Err(Error::new(Code::Protocol, format!("the browser refused: {}", thrown.message())));
    }
    match result.parse() {
        Ok(Edited::Items(items)) => Ok(items),
        Ok(Edited::Failure(name)) if name == "QuotaExceededError" => {
            Err(Error::new(Code::ValueRejected, "the origin's storage has no room for it. Store less."))
        }
        Ok(Edited::Failure(name)) => Err(Error::new(
            Code::NotFound,
            format!("this page has no storage ({}). Navigate to the site first.", quote(&name, 80)),
        )),
        Err(error) => Err(Error::new(Code::Protocol, format!("the browser's answer is unreadable: {error}"))),
    }
}

impl Edit {
    pub(in crate::page) fn apply_at(&self, origin: &str, hidden: &HiddenTab) -> Result<Vec<Item>> {
        hidden.visit(origin)?;
        let global = hidden.call(Evaluate::of(GLOBAL))?;
        items_in(hidden.call(self.call_on(&global)?)?).map_err(|error| error.within(origin))
    }

    /// An object's id dies with its document, so a secret cannot land in the next one.
    fn call_on<'a>(&'a self, global: &'a Evaluated) -> Result<CallFunctionOn<'a, [Argument<&'a Self>; 1]>> {
        let global = global.result.object_id.as_deref().ok_or_else(Error::stale)?;
        let function = SCRIPT.split_once("export default ").map_or(SCRIPT, |(_, function)| function);
        Ok(CallFunctionOn::new(function, global, [Argument::Value(self)]))
    }
}

impl Page {
    /// Applies the edit to the main frame's storage, and gives what that then holds.
    pub fn storage(&mut self, edit: &Edit) -> Result<Vec<Item>> {
        self.reading(|page| {
            let (tab, deadline) = (&page.tab, page.deadline());
            let document = tab.main_document(deadline)?;
            let world = tab.isolated_world(&tab.channel, &document.frame, deadline)?;
            let global = tab.call(Evaluate::in_context(GLOBAL, world), deadline)?;
            if !edit.set.is_empty() {
                page.admit(&document, None)?;
            }
            items_in(tab.call(edit.call_on(&global)?, deadline)?)
        })
    }
}
