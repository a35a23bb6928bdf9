//! `get_text`, `get_url` and `extract`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::paging::{Budget, Paged, json_line, page_of, page_of_items};
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::parse::parse;
use crate::model::pattern::{percent_decode, regex};
use crate::model::recording::Kind;
use crate::model::target::Target;
use crate::model::text::quote;
use crate::steps::{Catalogue, Context, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<GetText>().add::<GetUrl>().add::<Extract>();
}

/// The pattern's first group, or all that it matched.
fn part_of(text: String, pattern: Option<&str>) -> Result<String> {
    let Some(pattern) = pattern else { return Ok(text) };
    let found = regex(pattern)?.captures(&text).and_then(|groups| groups.get(1).or(groups.get(0)));
    found.map(|part| part.as_str().to_owned()).ok_or_else(|| {
        Error::new(Code::NotFound, format!("{} does not match {}.", quote(&text, 200), quote(pattern, 120)))
    })
}

/// Read the text of an element, or of the whole page. A field gives its value.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GetText {
    target: Option<Target>,
    /// A regular expression: gives only its first group.
    #[serde(rename = "match")]
    pattern: Option<String>,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

impl Tool for GetText {
    const NAME: &str = "get_text";
    const KIND: Kind = Kind::Read;
    type Output = Paged;

    fn check(&self, _: &Policy) -> Result<()> {
        self.pattern.as_deref().map(regex).transpose().map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Paged> {
        let text = cx.page()?.text(Some(Self::NAME), self.target.as_ref())?;
        let text = part_of(cx.redact(&text), self.pattern.as_deref())?;
        Ok(page_of(&text, self.cursor, self.max_tokens.unwrap_or(Budget(2000))))
    }
}

/// Read the tab's address, or a part of it such as a new record's id.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetUrl {
    /// A regular expression: gives only its first group, decoded.
    #[serde(rename = "match")]
    pattern: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Address {
    text: String,
    /// The tab's id.
    tab: String,
}

impl Tool for GetUrl {
    const NAME: &str = "get_url";
    const KIND: Kind = Kind::Read;
    type Output = Address;

    fn check(&self, _: &Policy) -> Result<()> {
        self.pattern.as_deref().map(regex).transpose().map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Address> {
        let (url, tab) = cx.page().map(|page| (page.url(), page.tab_id()))?;
        let part = part_of(cx.redact(&url), self.pattern.as_deref())?;
        Ok(Address { text: if self.pattern.is_some() { percent_decode(&part) } else { part }, tab })
    }
}

/// Read a row of fields from each match of a container. A table needs no fields.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Extract {
    /// A CSS selector, or a target.
    #[serde(deserialize_with = "selector_or_target")]
    #[schemars(with = "Container")]
    container: Target,
    /// By name: a selector inside the container (`h3`), its attribute (`a@href`), or the container's own (`@id`).
    #[schemars(with = "Option<std::collections::BTreeMap<String, String>>")]
    fields: Option<Map<String, Value>>,
    /// Default: 4000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes what `selector_or_target` takes")]
enum Container {
    Selector(String),
    Target(Target),
}

fn selector_or_target<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Target, D::Error> {
    let value = Value::deserialize(input)?;
    parse(&value)
        .or_else(|error| value.as_str().map(Target::css).ok_or_else(|| serde::de::Error::custom(error)))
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
}

impl Tool for Extract {
    const NAME: &str = "extract";
    const KIND: Kind = Kind::Read;
    type Output = Rows;

    fn check(&self, _: &Policy) -> Result<()> {
        let odd = self.fields.iter().flatten().find(|(_, selector)| !selector.is_string());
        odd.map_or(Ok(()), |(name, _)| {
            Err(Error::bad_input(format!("fields.{name} must be a selector, such as \"a@href\"")))
        })
    }

    fn run(self, cx: &mut Context) -> Result<Rows> {
        let rows =
            cx.page()?.extract(&self.container, self.fields.as_ref().filter(|fields| !fields.is_empty()))?;
        let total = rows.len();
        let (rows, mut page) =
            page_of_items(rows, json_line, self.cursor, self.max_tokens.unwrap_or(Budget(4000)));
        if total == 0 {
            page.text = format!("no rows: nothing matches {}", self.container);
        }
        Ok(Rows { page, rows, total })
    }
}
