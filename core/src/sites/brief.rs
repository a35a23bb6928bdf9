//! What a site record adds to a fresh scout, in a few lines.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::place_of;
use super::tools::affordances;
use crate::error::Result;
use crate::model::memory::site::{Edge, Place, Quirk, Record, Used};
use crate::model::text::pattern::origin_of;
use crate::model::text::{clip, cost};
use crate::steps::Workspace;

const TOKENS: f32 = 120.0;
const TOKENS_AHEAD: f32 = 200.0;
const PAGES_AHEAD: usize = 6;
const TARGETS_AHEAD: usize = 8;
const LAST_LINE: &str = "more in site_affordances";

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Brief")]
pub(crate) struct Brief {
    /// The record was saved more than 72 hours ago.
    stale: bool,
    quirks: Vec<Quirk>,
    edges: Vec<Edge>,
    /// The pages that the most used ways lead on to, in order.
    ahead: Vec<Ahead>,
}

/// A page further on, with what has worked there.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PageAhead")]
struct Ahead {
    pattern: String,
    worked: Vec<Used>,
}

/// Follows the ways that have been used, the nearest pages first.
fn pages_ahead(workspace: &mut Workspace, from: &Place, edges: &[Edge]) -> Result<Vec<Ahead>> {
    let mut patterns =
        Vec::from_iter([from.pattern.clone()].into_iter().chain(edges.iter().map(|it| it.to.clone())));
    let (mut ahead, mut next) = (Vec::new(), 1);
    while let Some(pattern) = patterns.get(next).filter(|_| ahead.len() < PAGES_AHEAD).cloned() {
        let is_new = !patterns[..next].contains(&pattern);
        next += 1;
        if let Some(saved) =
            workspace.store()?.site_records(&from.origin, Some(&pattern))?.pop().filter(|_| is_new)
        {
            let Record { mut inventory, edges, .. } = saved.record;
            inventory.truncate(TARGETS_AHEAD);
            patterns.extend(edges.into_iter().map(|edge| edge.to));
            ahead.extend((!inventory.is_empty()).then_some(Ahead { pattern, worked: inventory }));
        }
    }
    Ok(ahead)
}

impl fmt::Display for Ahead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each =
            |it: &Used| format!("{} {}{}", it.tool, it.target, if it.in_row { " in a row" } else { "" });
        write!(f, "on {}: {}", self.pattern, Vec::from_iter(self.worked.iter().map(each)).join("; "))
    }
}

/// `None` if nothing is known of the page that a scout would not show.
pub(crate) fn brief(workspace: &mut Workspace, url: &str) -> Result<Option<Brief>> {
    if !url.starts_with("http") || origin_of(url).is_none() {
        return Ok(None);
    }
    let place = place_of(workspace, url)?;
    let known = affordances(workspace, place.clone())?;
    let ahead = pages_ahead(workspace, &place, &known.page.record.edges)?;
    let brief =
        Brief { stale: known.page.stale, quirks: known.quirks, edges: known.page.record.edges, ahead };
    Ok(Some(brief).filter(|brief| !brief.quirks.is_empty() || !brief.edges.is_empty()))
}

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = if self.stale { "from earlier visits (stale):" } else { "from earlier visits:" };
        let shortened = |quirk: &Quirk| Quirk { description: clip(&quirk.description, 100), ..quirk.clone() };
        let quirks = self.quirks.iter().map(|quirk| shortened(quirk).to_string());
        let (mut left, mut is_whole) = (TOKENS - cost(heading) - cost(LAST_LINE) - 1.0, true);
        f.write_str(heading)?;
        let here = Vec::from_iter(quirks.chain(self.edges.iter().map(Edge::to_string)));
        for lines in [here, self.ahead.iter().map(Ahead::to_string).collect()] {
            for line in lines.iter().map(|line| format!("\n{line}")) {
                if cost(&line) <= left {
                    left -= cost(&line);
                    f.write_str(&line)?;
                } else {
                    is_whole = false;
                }
            }
            left += TOKENS_AHEAD;
        }
        if is_whole { Ok(()) } else { write!(f, "\n{LAST_LINE}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::script::target::Target;

    #[test]
    fn a_long_record_is_cut_to_its_budget_and_says_so() {
        let edge = |n| Edge {
            to: format!("/admin/section{n}/:id/change/"),
            tool: "click".into(),
            via: Some(Target::css("#save")),
            writes: true,
            uses: 1,
        };
        let text =
            Brief { stale: false, quirks: Vec::new(), edges: (0..20).map(edge).collect(), ahead: Vec::new() }
                .to_string();
        assert!(tiktoken_rs::o200k_base_singleton().encode_ordinary(&text).len() <= 120, "{text}");
        assert!(
            text.contains("css \"#save\" (writes) -> /admin/section0/:id/change/")
                && text.ends_with(LAST_LINE)
        );
    }
}
