//! `get_text` and `get_url`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Gives, Kind, Param, Parameters};
use crate::model::text::pattern::{percent_decode, regex};
use crate::model::text::quote;
use crate::steps::tools::paging::{Budget, Paged, page_of};
use crate::steps::{Catalogue, Context, Sight, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<GetText>().add::<GetUrl>();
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
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target), ("match", Param::Regex)];
    const GIVES: Gives = Gives::Text;
    type Output = Paged;

    fn check(&self, _: &Policy) -> Result<()> {
        self.pattern.as_deref().map(regex).transpose().map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Paged> {
        let text = cx.page()?.text(Some(Action::Read), self.target.as_ref())?;
        self.shape(&text, cx)
    }

    fn present(self, sight: Sight, cx: &mut Context) -> Option<Result<Paged>> {
        if let Sight::Text(text) = sight { Some(self.shape(&text, cx)) } else { None }
    }
}

impl GetText {
    fn shape(self, text: &str, cx: &Context) -> Result<Paged> {
        let text = part_of(cx.redact(text), self.pattern.as_deref())?;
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
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("match", Param::Regex)];
    type Output = Address;

    fn check(&self, _: &Policy) -> Result<()> {
        self.pattern.as_deref().map(regex).transpose().map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Address> {
        let (url, tab) = cx.page().map(|page| (page.url(), page.tab_id()))?;
        self.shape(&url, tab, cx)
    }

    fn present(self, sight: Sight, cx: &mut Context) -> Option<Result<Address>> {
        if let Sight::Url(url) = sight { Some(self.shape(&url, String::new(), cx)) } else { None }
    }
}

impl GetUrl {
    fn shape(self, url: &str, tab: String, cx: &Context) -> Result<Address> {
        let part = part_of(cx.redact(url), self.pattern.as_deref())?;
        if self.pattern.is_none() {
            return Ok(Address { text: part, tab });
        }
        // A secret that decoding would spell otherwise cannot be put back as it was taken out.
        cx.redact(&percent_decode(url));
        Ok(Address { text: percent_decode(&part), tab })
    }
}
