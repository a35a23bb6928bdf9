//! How a caller names an element.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::is_default;
use crate::model::parse::{parse, unknown};
use crate::model::text::quote;
use crate::model::text::template::sole_slot;
use crate::model::text::texts::{Texts, Visit, texts};

/// ARIA's concrete roles, and `clickable` and `iframe` for what has none.
pub(crate) const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell \
    checkbox clickable code columnheader combobox complementary contentinfo definition deletion dialog \
    document emphasis feed figure form generic grid gridcell group heading iframe img insertion link list \
    listbox listitem log main mark marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter \
    navigation none note option paragraph progressbar radio radiogroup region row rowgroup rowheader \
    scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch tab \
    table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem";

/// A handle on one element, written `e12`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Ref(pub u32);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

impl Serialize for Ref {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl JsonSchema for Ref {
    fn schema_name() -> Cow<'static, str> {
        "Ref".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^@?e[0-9]+$"})
    }
}

/// A ref from an observation (`"e12"`), or a description of the element.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Target")]
pub(crate) enum Target {
    Ref(Ref),
    Query(Box<Query>),
}

impl Texts for Target {
    fn each_text(&mut self, visit: Visit) {
        if let Self::Query(query) = self {
            query.each_text(visit);
            query.settle_place();
        }
    }
}

/// Exactly one of `role`, `label`, `text`, `placeholder`, `testId` and `css`, and what narrows it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Query")]
pub(crate) struct Query {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// The accessible name; goes with `role`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    /// Look only inside this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Target>,
    /// Keep only elements that contain this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has: Option<Target>,
    /// Which of the equal matches, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<usize>,
    /// Refuse a name that merely contains the words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
    /// In place of `nth`, a placeholder for it, such as `${PASS:line-1}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

texts!(Query { role as Word, name, label, text, placeholder, test_id, css as Css, within, has, at as Word; nth, exact });

impl Target {
    pub fn css(selector: &str) -> Self {
        Query { css: Some(selector.to_owned()), ..Query::default() }.into()
    }

    pub fn exact_text(text: &str) -> Self {
        Query { text: Some(text.to_owned()), exact: true, ..Query::default() }.into()
    }

    /// Whether it says what the element is called.
    pub fn has_words(&self) -> bool {
        self.query().is_some_and(|query| query.words().is_some())
    }

    /// What picks out the row that it is looked for in.
    pub fn row_key(&self) -> Option<Self> {
        let query = self.query()?;
        let row_name = query.name.as_deref().filter(|_| query.role.as_deref() == Some("row"));
        query.has.clone().or(row_name.map(Self::exact_text)).or_else(|| query.within.as_ref()?.row_key())
    }

    pub fn query(&self) -> Option<&Query> {
        match self {
            Self::Query(query) => Some(query),
            Self::Ref(_) => None,
        }
    }

    /// Whether it means anything once this page is gone.
    pub fn is_durable(&self) -> bool {
        self.query().is_some_and(|query| query.within.as_ref().is_none_or(Self::is_durable))
    }

    /// Whether it picks by place, so that a change of order changes what it picks.
    pub fn is_positional(&self) -> bool {
        self.query().is_some_and(|query| {
            query.nth.is_some()
                || query.at.is_some()
                || query.css.as_ref().is_some_and(|css| css.contains(":nth-"))
                || query.within.as_ref().is_some_and(Self::is_positional)
        })
    }

    /// Whether it is a row of a table or a list, or is looked for inside one.
    pub fn is_in_row(&self) -> bool {
        self.query().is_some_and(|query| {
            let is_row =
                matches!(query.role.as_deref(), Some("row" | "listitem" | "article" | "listbox" | "option"));
            is_row || query.has.is_some() || query.within.as_ref().is_some_and(Self::is_in_row)
        })
    }

    /// The same target, looked for only inside `frame`.
    pub fn inside(self, frame: Option<&Self>) -> Self {
        match (self, frame) {
            (Self::Query(query), Some(frame)) => {
                let within =
                    query.within.clone().map_or_else(|| frame.clone(), |within| within.inside(Some(frame)));
                Query { within: Some(within), ..*query }.into()
            }
            (target, _) => target,
        }
    }

    /// Refuses one that a placeholder's value has left with nothing to look for.
    pub fn check(&self) -> Result<()> {
        let Some(query) = self.query() else { return Ok(()) };
        query.check()?;
        query.within.iter().chain(&query.has).try_for_each(Self::check)
    }

    fn from_json(value: &Value) -> Result<Self> {
        match value {
            Value::Object(_) => {
                let mut query = parse::<Query>(value)?;
                query.settle_place();
                query.check().map(|()| query.into())
            }
            Value::String(text) => {
                let number = text.trim_start_matches('@').strip_prefix('e').and_then(|n| n.parse().ok());
                number.map(|number| Self::Ref(Ref(number))).ok_or_else(|| {
                    let text = quote(text, 60);
                    Error::bad_input(format!(
                        "{text} is not a ref such as \"e12\". Use {{\"text\": {text}}} or {{\"css\": {text}}}."
                    ))
                })
            }
            _ => Err(Error::bad_input(
                "a target is a ref such as \"e12\", or an object such as {\"label\": …}",
            )),
        }
    }
}

impl Query {
    pub fn words(&self) -> Option<&str> {
        [&self.name, &self.label, &self.text, &self.placeholder].into_iter().find_map(Option::as_deref)
    }

    /// `at` is `nth`, once its placeholder is filled in.
    fn settle_place(&mut self) {
        if let Some(nth) = self.at.as_ref().filter(|_| self.nth.is_none()).and_then(|at| at.parse().ok()) {
            (self.nth, self.at) = (Some(nth), None);
        }
    }

    fn kinds(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [
            ("role", &self.role),
            ("label", &self.label),
            ("text", &self.text),
            ("placeholder", &self.placeholder),
            ("testId", &self.test_id),
            ("css", &self.css),
        ]
        .into_iter()
        .filter_map(|(kind, value)| Some((kind, value.as_deref()?)))
    }

    fn check(&self) -> Result<()> {
        let problem = match self.kinds().collect::<Vec<_>>()[..] {
            _ if self.name.is_some() && self.role.is_none() => {
                "\"name\" needs a \"role\" beside it".to_owned()
            }
            _ if self.has.as_ref().is_some_and(|has| !has.is_durable()) => "\"has\" takes no ref".to_owned(),
            _ if self.at.as_ref().is_some_and(|at| self.nth.is_some() || sole_slot(at).is_none()) => {
                "\"at\" stands in place of \"nth\", and must come to a number from 0".to_owned()
            }
            [(kind, value)] if value.trim().is_empty() => format!("\"{kind}\" is empty"),
            [("role", role)] => return check_role(role),
            [_] => return Ok(()),
            _ => "give exactly one of role, label, text, placeholder, testId and css".to_owned(),
        };
        Err(Error::bad_input(problem))
    }
}

pub(crate) fn check_role(role: &str) -> Result<()> {
    match ROLES.split(' ').any(|known| known == role) {
        true => Ok(()),
        false => Err(Error::bad_input(unknown("role", role, ROLES.split(' ')))),
    }
}

impl From<Query> for Target {
    fn from(query: Query) -> Self {
        Self::Query(Box::new(query))
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = match self {
            Self::Ref(handle) => return handle.fmt(f),
            Self::Query(query) => query,
        };
        match (query.kinds().next().unwrap_or_default(), &query.name) {
            (("role", role), Some(name)) => write!(f, "{role} {}", quote(name, 80))?,
            (("role", role), None) => f.write_str(role)?,
            ((kind, value), _) => write!(f, "{kind} {}", quote(value, 120))?,
        }
        if let Some(has) = &query.has {
            write!(f, " with {has}")?;
        }
        if let Some(nth) = query.nth.map(|nth| nth.to_string()).or(query.at.clone()) {
            write!(f, " (nth {nth})")?;
        }
        query.within.as_ref().map_or(Ok(()), |within| write!(f, " in {within}"))
    }
}
