//! `get_markdown`, `get_html` and `extract_links`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::text::quote;
use crate::page::documents::Link;
use crate::steps::tools::paging::{Budget, Paged, page_of, page_of_items};
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<GetMarkdown>().add::<GetHtml>().add::<ExtractLinks>();
}

/// Read the page's main content, or an element, as Markdown with its tables, lists, links and code.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GetMarkdown {
    target: Option<Target>,
    /// Default: 4000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

impl Tool for GetMarkdown {
    const NAME: &str = "get_markdown";
    const KIND: Kind = Kind::Read;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target)];
    type Output = Paged;

    fn run(self, cx: &mut Context) -> Result<Paged> {
        let markdown = cx.page()?.markdown(self.target.as_ref())?;
        let redacted: String = markdown.split_inclusive('\n').map(|line| redact_escaped(line, cx)).collect();
        Ok(page_of(&cx.redact(&redacted), self.cursor, self.max_tokens.unwrap_or(Budget(4000))))
    }
}

/// Markdown's backslashes would disguise a secret, so a line that holds one loses them.
fn redact_escaped(line: &str, cx: &Context) -> String {
    if !line.contains('\\') {
        return line.to_owned();
    }
    let mut letters = line.chars();
    let plain: String =
        std::iter::from_fn(|| letters.next().and_then(|c| if c == '\\' { letters.next() } else { Some(c) }))
            .collect();
    Some(cx.redact(&plain)).filter(|redacted| *redacted != plain).unwrap_or_else(|| line.to_owned())
}

/// Read the HTML of an element, or of the whole page, as it stands now.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GetHtml {
    target: Option<Target>,
    /// Default: 4000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

impl Tool for GetHtml {
    const NAME: &str = "get_html";
    const KIND: Kind = Kind::Read;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target)];
    type Output = Paged;

    fn run(self, cx: &mut Context) -> Result<Paged> {
        let html = cx.page()?.html(self.target.as_ref())?;
        Ok(page_of(&cx.redact(&html), self.cursor, self.max_tokens.unwrap_or(Budget(4000))))
    }
}

/// List the links of the page, or of an element, each with a ref and its whole URL.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ExtractLinks {
    target: Option<Target>,
    /// Also those that are not on show, as in a closed menu.
    #[serde(default)]
    include_hidden: bool,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Links {
    #[serde(flatten)]
    page: Paged,
    links: Vec<Link>,
    /// How many links there are in all.
    total: usize,
}

impl Tool for ExtractLinks {
    const NAME: &str = "extract_links";
    const KIND: Kind = Kind::Read;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target)];
    type Output = Links;

    fn run(self, cx: &mut Context) -> Result<Links> {
        let mut links = cx.page()?.links(self.target.as_ref(), self.include_hidden)?;
        for link in &mut links {
            (link.text, link.url) = (cx.redact(&link.text), cx.redact(&link.url));
        }
        let total = links.len();
        let line = |Link { handle, text, url }: &Link| format!("{handle} {} {url}", quote(text, 120));
        let (links, mut page) =
            page_of_items(links, line, self.cursor, self.max_tokens.unwrap_or(Budget(2000)));
        if total == 0 {
            page.text = "no links".to_owned();
        }
        Ok(Links { page, links, total })
    }
}
