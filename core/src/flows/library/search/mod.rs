//! `find_flows`: finds flows by what they are for. The index proposes, and [`Intent`] judges.

mod intent;
mod terms;
mod vocabulary;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use intent::{Closeness, Intent};

use crate::error::Result;
use crate::flows::Offer;
use crate::model::script::traits::{Impact, Kind};
use crate::model::text::pattern::parse_origin;
use crate::steps::{Context, Tool, Workspace};

const MOST_JUDGED: u32 = 40;
const MOST_CANDIDATES: usize = 5;
/// A flow that scores under this share of the best one's score is not worth its tokens.
const RIVALRY: f32 = 0.7;

/// Best first.
pub(crate) fn find(
    workspace: &mut Workspace,
    intent: &str,
    origin: Option<&str>,
) -> Result<Vec<(Offer, Closeness)>> {
    let intent = Intent::of(intent);
    let Some(query) = intent.query() else { return Ok(Vec::new()) };
    let judge = |(name, wordings): (String, String)| {
        let each = wordings.lines().filter_map(|wording| intent.closeness(&Intent::of(wording)));
        Some((name, each.max_by(|a, b| a.score.total_cmp(&b.score))?))
    };
    let store = workspace.store()?;
    let mut judged: Vec<_> =
        store.search_flows(&query, origin, MOST_JUDGED)?.into_iter().filter_map(judge).collect();
    judged.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    let least = judged.first().map_or(0.0, |(_, best)| best.score * RIVALRY);
    judged.retain(|(_, closeness)| closeness.score >= least);
    // One that is damaged must not hide the others.
    let stored: Vec<_> = judged
        .into_iter()
        .filter_map(|(name, it)| Some((store.flow(&name).ok()?, it)))
        .take(MOST_CANDIDATES)
        .collect();
    let vault = workspace.vault.lock();
    let mut found: Vec<_> =
        stored.iter().map(|(flow, closeness)| (Offer::new(flow, &vault), *closeness)).collect();
    found.sort_by(|(a, near_a), (b, near_b)| {
        near_b.score.total_cmp(&near_a.score).then(b.runnable.cmp(&a.runnable))
    });
    Ok(found)
}

/// Find stored flows that do a task, best first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FindFlows {
    intent: String,
    /// Only flows for this site.
    origin: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Candidates {
    text: String,
    candidates: Vec<Offer>,
}

impl Tool for FindFlows {
    const NAME: &str = "find_flows";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::None;
    type Output = Candidates;

    fn run(self, cx: &mut Context) -> Result<Candidates> {
        let origin = self.origin.as_deref().map(parse_origin).transpose()?;
        let found = find(cx.workspace, &self.intent, origin.as_deref())?;
        let candidates: Vec<Offer> = found.into_iter().map(|(offer, _)| offer).collect();
        let lines: Vec<String> = candidates.iter().map(Offer::to_string).collect();
        let text =
            if lines.is_empty() { "no flow does that. Use start_task.".to_owned() } else { lines.join("\n") };
        Ok(Candidates { text, candidates })
    }
}
