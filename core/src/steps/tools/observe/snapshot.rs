//! `snapshot` and `diff`.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::steps::tools::paging::{Budget, Paged, page_of_items};
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Snapshot>().add::<Diff>();
}

/// Pages by whole lines, so that a result never starts in the middle of a page's words.
fn page_of_lines(lines: Vec<String>, none: &str, cursor: Option<usize>, budget: Option<Budget>) -> Paged {
    let lines = if lines.is_empty() { vec![none.to_owned()] } else { lines };
    page_of_items(lines, String::clone, cursor, budget.unwrap_or(Budget(2000))).1
}

/// Show the page, or a part of it, as a tree of roles, names and text, with refs. scout costs less.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Snapshot {
    target: Option<Target>,
    /// How many levels to show.
    depth: Option<NonZeroUsize>,
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

impl Tool for Snapshot {
    const NAME: &str = "snapshot";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    const PARAMS: Parameters = &[("target", Param::Target)];
    type Output = Paged;

    fn run(self, cx: &mut Context) -> Result<Paged> {
        let (redactor, depth) = (cx.redactor.clone(), self.depth.map(usize::from));
        let redact = |text: &str| redactor.redact(text);
        let lines = cx.page()?.snapshot(self.target.as_ref(), depth, self.cursor.is_none(), &redact)?;
        Ok(page_of_lines(lines, "nothing is on show", self.cursor, self.max_tokens))
    }
}

/// Show the lines added (+) and removed (-) since this tab's last snapshot or diff.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Diff {
    /// Default: 2000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

impl Tool for Diff {
    const NAME: &str = "diff";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    type Output = Paged;

    fn run(self, cx: &mut Context) -> Result<Paged> {
        let redactor = cx.redactor.clone();
        let lines = match self.cursor {
            Some(_) => cx.page()?.last_diff(),
            None => cx.page()?.diff(&|text| redactor.redact(text))?,
        };
        Ok(page_of_lines(lines, "no change", self.cursor, self.max_tokens))
    }
}
