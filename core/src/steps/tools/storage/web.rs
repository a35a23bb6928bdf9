//! `get_storage`, `set_storage`, `delete_storage` and `clear_storage`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Done;
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::parse::unknown;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::text::{plural, quote};
use crate::page::storage::{Area, Edit, Item};
use crate::steps::tools::paging::{Budget, Paged, page_of, page_of_items};
use crate::steps::{Catalogue, Context, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<GetStorage>().add::<SetStorage>().add::<DeleteStorage>().add::<ClearStorage>();
}

fn apply(cx: &mut Context, edit: &Edit) -> Result<Done> {
    let items = cx.page()?.storage(edit)?;
    Ok(Done { text: format!("ok: it now holds {}", plural(items.len(), "item")) })
}

/// Read the page's `localStorage` or `sessionStorage`: all of it, or the value of one key.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GetStorage {
    #[serde(default)]
    area: Area,
    key: Option<String>,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Items {
    #[serde(flatten)]
    page: Paged,
    items: Vec<Item>,
}

impl Tool for GetStorage {
    const NAME: &str = "get_storage";
    const KIND: Kind = Kind::Read;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("area", Param::Word)];
    type Output = Items;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_storage()
    }

    fn run(self, cx: &mut Context) -> Result<Items> {
        let mut items = cx.page()?.storage(&Edit { area: self.area, ..Edit::default() })?;
        for Item { name, value } in &mut items {
            (*name, *value) = (cx.redact(name), cx.redact(value));
        }
        let budget = self.max_tokens.unwrap_or(Budget(2000));
        if let Some(key) = self.key.map(|key| cx.redact(&key)) {
            let item = items.iter().find(|item| item.name == key).ok_or_else(|| {
                // The page chose these names.
                let names: Vec<_> = items.iter().take(20).map(|item| quote(&item.name, 60)).collect();
                Error::new(Code::NotFound, unknown("key", &key, names.iter().map(|it| it.trim_matches('"'))))
            })?;
            return Ok(Items { page: page_of(&item.value, self.cursor, budget), items: vec![item.clone()] });
        }
        let is_empty = items.is_empty();
        let line = |item: &Item| format!("{} = {}", quote(&item.name, 200), quote(&item.value, 500));
        let (items, mut page) = page_of_items(items, line, self.cursor, budget);
        page.text.extend(is_empty.then_some("no items"));
        Ok(Items { page, items })
    }
}

/// Set one key of the page's `localStorage` or `sessionStorage`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetStorage {
    #[serde(default)]
    area: Area,
    key: String,
    /// Text is stored as it is, and anything else as JSON.
    value: Value,
}

impl Tool for SetStorage {
    const NAME: &str = "set_storage";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("area", Param::Word), ("value", Param::Value)];
    type Output = Done;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_storage()
    }

    fn run(self, cx: &mut Context) -> Result<Done> {
        let value = self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned);
        apply(cx, &Edit { area: self.area, set: vec![Item { name: self.key, value }], ..Edit::default() })
    }
}

/// Remove one key from the page's `localStorage` or `sessionStorage`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DeleteStorage {
    #[serde(default)]
    area: Area,
    key: String,
}

impl Tool for DeleteStorage {
    const NAME: &str = "delete_storage";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("area", Param::Word)];
    type Output = Done;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_storage()
    }

    fn run(self, cx: &mut Context) -> Result<Done> {
        apply(cx, &Edit { area: self.area, remove: vec![self.key], ..Edit::default() })
    }
}

/// Empty the page's `localStorage` or `sessionStorage`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClearStorage {
    #[serde(default)]
    area: Area,
}

impl Tool for ClearStorage {
    const NAME: &str = "clear_storage";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Storage;
    const PARAMS: Parameters = &[("area", Param::Word)];
    type Output = Done;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_storage()
    }

    fn run(self, cx: &mut Context) -> Result<Done> {
        apply(cx, &Edit { area: self.area, clear: true, ..Edit::default() })
    }
}
