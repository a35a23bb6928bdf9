//! `localStorage` and `sessionStorage`.

use crate::cdp::protocol::runtime::{Argument, CallFunctionOn, Evaluate, Evaluated};
use crate::error::{Code, Error, Result};
use crate::model::text::quote;
use crate::page::Page;
use crate::page::calls::{Edit, Edited, Item};
use crate::tab::HiddenTab;

const SCRIPT: &str = include_str!("../script/generated/storage.js");
const GLOBAL: &str = "globalThis";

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
    pub(super) fn apply_at(&self, origin: &str, hidden: &HiddenTab) -> Result<Vec<Item>> {
        hidden.visit(origin)?;
        let global = hidden.call(Evaluate::of(GLOBAL))?;
        items_in(hidden.call(self.call_on(&global)?)?).map_err(|error| error.within(origin))
    }

    /// An object's id dies with its document, so a secret cannot land in the next one.
    fn call_on<'a>(&'a self, global: &'a Evaluated) -> Result<CallFunctionOn<'a, [Argument<&'a Self>; 1]>> {
        let global = global.result.object_id.as_deref().ok_or_else(Error::stale)?;

        Ok(CallFunctionOn::new(SCRIPT, global, [Argument::Value(self)]))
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
