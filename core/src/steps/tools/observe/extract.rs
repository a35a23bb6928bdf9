//! `extract`.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::parse::parse;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Gives, Kind, Param, Parameters};
use crate::model::text::cells::{ColumnType, typed};
use crate::model::text::plural;
use crate::page::{Page, Pages, Paging, RowQuery};
use crate::steps::tools::paging::{Budget, Paged, Rest, json_line, page_of_items};
use crate::steps::{Catalogue, Context, Sight, Tool};

const MOST_ROWS: usize = 100_000;
const MOST_PAGES: usize = 200;

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Extract>();
}

/// Read a row of fields from each match of a container. A table needs no fields.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Extract {
    /// A CSS selector, or a target. Absent or empty: the page's main table or list.
    #[serde(default, deserialize_with = "selector_or_target")]
    #[schemars(with = "Option<Container>")]
    container: Option<Target>,
    /// By name: a selector inside the container (`h3`), its attribute (`a@href`), or the container's own (`@id`).
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    fields: Option<Map<String, Value>>,
    /// Default: 4000, for the text alone. With this or a cursor, `rows` is cut to it too.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
    /// Go on by Next, a numbered pager, Load more or scrolling.
    #[serde(default)]
    all_pages: bool,
    /// With allPages: the control that leads on, if it is not found unaided.
    #[serde(default, deserialize_with = "selector_or_target")]
    #[schemars(with = "Option<Container>")]
    next: Option<Target>,
    /// With allPages. Default: 100000.
    max_rows: Option<usize>,
    /// With allPages. Default: 200.
    max_pages: Option<usize>,
    /// By column: what to make of its text. Rows then have these columns alone.
    types: Option<BTreeMap<String, ColumnType>>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes what `selector_or_target` takes")]
#[schemars(rename = "Container")]
enum Container {
    Selector(String),
    Target(Target),
}

fn selector_or_target<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Target>, D::Error> {
    let value = Some(Value::deserialize(input)?).filter(|value| !value.is_null() && value != "");
    let read = |value: Value| {
        parse(&value)
            .or_else(|error| value.as_str().map(Target::css).ok_or_else(|| serde::de::Error::custom(error)))
    };
    value.map(read).transpose()
}

#[derive(Serialize, JsonSchema)]
struct Rows {
    /// A line of JSON for each row.
    #[serde(flatten)]
    page: Paged,
    /// A field that a row lacks is null.
    rows: Vec<Value>,
    /// How many rows there are in all.
    total: usize,
    /// With allPages, or if rows are missing: whether there is evidence that these are all.
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    /// Why there may be more.
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<String>,
    /// With allPages: how many pages were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<usize>,
}

impl Tool for Extract {
    const NAME: &str = "extract";
    const KIND: Kind = Kind::Read;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters =
        &[("container", Param::TargetOrCss), ("fields", Param::Css), ("next", Param::TargetOrCss)];
    const GIVES: Gives = Gives::Rows;
    type Output = Rows;

    fn time(&self) -> Option<Duration> {
        self.all_pages.then_some(Duration::from_secs(180))
    }

    fn check(&self, _: &Policy) -> Result<()> {
        if let Some((name, _)) = self.fields.iter().flatten().find(|(_, selector)| !selector.is_string()) {
            return Err(Error::bad_input(format!("fields.{name} must be a selector, such as \"a@href\"")));
        }
        let problem = match (self.all_pages, &self.next) {
            (false, _) if self.next.is_some() || self.max_rows.or(self.max_pages).is_some() => {
                "next, maxRows and maxPages are for allPages. Set it, or leave them out."
            }
            (_, Some(next)) if !next.is_durable() => {
                "a ref is for one page. Give next as a selector or a description."
            }
            (true, _) if self.cursor.is_some() => {
                "allPages has left the first page, so a cursor cannot go on from there. Go back, and raise maxTokens."
            }
            _ => return Ok(()),
        };
        Err(Error::bad_input(problem))
    }

    fn run(self, cx: &mut Context) -> Result<Rows> {
        let banners = cx.caller().map(|replay| replay.dismiss.clone()).unwrap_or_default();
        let pages = self.read(cx.page()?, &banners)?;
        self.shape(pages, cx)
    }

    fn present(self, sight: Sight, cx: &mut Context) -> Option<Result<Rows>> {
        if let Sight::Rows(rows) = sight {
            Some(self.shape(Pages { rows, count: 1, lack: None }, cx))
        } else {
            None
        }
    }
}

impl Extract {
    fn shape(self, Pages { mut rows, count, lack }: Pages, cx: &Context) -> Result<Rows> {
        if let Some(types) = self.types.clone() {
            // A secret that became a number would no longer be found.
            rows = typed(
                &Vec::from_iter(rows.into_iter().map(|row| cx.redactor.redact_json(row))),
                &Vec::from_iter(types),
            )?;
        }
        let (total, budget) = (rows.len(), self.max_tokens.unwrap_or(Budget(4000)));
        let is_paged = self.max_tokens.is_some() || self.cursor.is_some();
        let whole = (!is_paged).then(|| rows.clone());
        let (shown, mut page) = page_of_items(rows, json_line, self.cursor, budget);
        if let Some(cursor) = page.rest.cursor.filter(|_| !is_paged || self.all_pages) {
            let way_on =
                if self.all_pages { "raise maxTokens".to_owned() } else { format!("pass cursor {cursor}") };
            page.text += &format!("\n[{} not shown: {way_on}]", plural(total - cursor, "more row"));
            page.rest = Rest { cursor: None, ..page.rest };
        }
        if total == 0 {
            page.text = match &self.container {
                Some(container) => format!("no rows: nothing matches {container}"),
                None => "no rows: the page has no table or list. Give a container.".to_owned(),
            };
        }
        page.text.extend(lack.iter().map(|lack| format!("\n[incomplete: {lack}]")));
        Ok(Rows {
            page,
            rows: whole.unwrap_or(shown),
            total,
            complete: (self.all_pages || lack.is_some()).then_some(lack.is_none()),
            missing: lack,
            pages: self.all_pages.then_some(count),
        })
    }

    fn read(&self, page: &mut Page, banners: &[Target]) -> Result<Pages> {
        let fields = self.fields.as_ref().filter(|fields| !fields.is_empty());
        let Some(container) = page.rows_meant(self.container.as_ref(), fields.is_none())? else {
            return Ok(Pages { rows: Vec::new(), count: 1, lack: None });
        };
        let query = RowQuery { container, fields };
        if !self.all_pages {
            return page.extract(&query).map(|it| Pages { lack: it.lack(), rows: it.rows, count: 1 });
        }
        let paging = Paging {
            next: self.next.as_ref(),
            most_rows: self.max_rows.unwrap_or(MOST_ROWS),
            most_pages: self.max_pages.unwrap_or(MOST_PAGES),
            banners,
        };
        page.extract_pages(&query, &paging)
    }
}
