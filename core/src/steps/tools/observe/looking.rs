//! `scout` and `find`.

use super::folding::ShownMenus;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::target::check_role;
use crate::model::script::traits::{Action, Gives, Kind, Param, Parameters};
use crate::model::text::pattern::regex;
use crate::page::{Digest, Findings, Needle};
use crate::steps::tools::paging::Budget;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Scout>().add::<Find>();
}

/// List the page's fields, buttons, links, headings and alerts, each with a ref.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Scout {
    /// Default: 800.
    max_tokens: Option<Budget>,
}

impl Tool for Scout {
    const NAME: &str = "scout";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    const GIVES: Gives = Gives::Digest;
    type Output = Digest;

    fn run(self, cx: &mut Context) -> Result<Digest> {
        let with_targets = !cx.mode.is_for_model || cx.prepared.is_some_and(|it| it.step.output.is_some());
        let mut digest = cx.page()?.scout(self.max_tokens.unwrap_or(Budget(800)).0, with_targets)?;
        if !cx.mode.has_no_memory {
            let document = cx.workspace.tabs.document_in(None).map(|(document, _)| document);
            cx.workspace.state::<ShownMenus>().fold(&mut digest, document);
        }
        Ok(digest)
    }
}

/// Search the whole page by text, role or regular expression, and get refs with a line of context.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Find {
    /// Any part of a name, a value or the page's text. Case does not count.
    text: Option<String>,
    role: Option<String>,
    /// Start it with `(?i)` to ignore case.
    regex: Option<String>,
    /// Default: 400.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

impl Find {
    fn needle(&self) -> Result<Needle> {
        let text = self.text.clone().filter(|text| !text.trim().is_empty());
        if text.is_none() && self.role.is_none() && self.regex.is_none() {
            return Err(Error::bad_input("give \"text\", \"role\" or \"regex\""));
        }
        self.role.as_deref().map(check_role).transpose()?;
        Ok(Needle { text, role: self.role.clone(), regex: self.regex.as_deref().map(regex).transpose()? })
    }
}

impl Tool for Find {
    const NAME: &str = "find";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("role", Param::Word), ("regex", Param::Regex)];
    type Output = Findings;

    fn check(&self, _: &Policy) -> Result<()> {
        self.needle().map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Findings> {
        cx.page()?.find(&self.needle()?, self.cursor.unwrap_or(0), self.max_tokens.unwrap_or(Budget(400)).0)
    }
}
