//! `get_elements`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::parse::unknown;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::to_json;
use crate::page::listing::{Listed, PROPERTIES};
use crate::steps::tools::paging::{Budget, Paged, json_line, page_of_items};
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<GetElements>();
}

/// List a target's matches as they are now, each with a ref and the properties asked for.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct GetElements {
    target: Target,
    /// Any of name, text, textContent, html, value, visible, enabled, editable, checked, focused, tag, path
    /// and `@attribute`. Default: name.
    read: Option<Vec<String>>,
    /// List what this XPath reaches from the matches, in their place.
    xpath: Option<String>,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Elements {
    /// A line of JSON for each element.
    #[serde(flatten)]
    page: Paged,
    elements: Vec<Listed>,
    /// How many there are in all.
    total: usize,
}

impl Tool for GetElements {
    const NAME: &str = "get_elements";
    const KIND: Kind = Kind::Read;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target)];
    type Output = Elements;

    fn check(&self, _: &Policy) -> Result<()> {
        let is_known = |name: &str| name.starts_with('@') || PROPERTIES.split(' ').any(|it| it == name);
        let odd = self.read.iter().flatten().find(|name| !is_known(name));
        odd.map_or(Ok(()), |name| Err(Error::bad_input(unknown("property", name, PROPERTIES.split(' ')))))
    }

    fn run(self, cx: &mut Context) -> Result<Elements> {
        let read = self.read.unwrap_or_else(|| vec!["name".to_owned()]);
        let listed = cx.page()?.listing(&self.target, &read, self.xpath.as_deref())?;
        let total = listed.len();
        // Redacted first, or a cut could split a secret.
        let line = |element: &Listed| json_line(&cx.redactor.redact_json(to_json(element)));
        let (elements, mut page) =
            page_of_items(listed, line, self.cursor, self.max_tokens.unwrap_or(Budget(2000)));
        if total == 0 {
            page.text = format!("nothing matches {}", self.target);
        }
        Ok(Elements { page, elements, total })
    }
}
