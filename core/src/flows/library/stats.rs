//! How well the stored flows have been doing.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::model::memory::flow::Status;
use crate::model::text::plural;
use crate::store::{Replays, Store};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stats {
    text: String,
    flows: usize,
    replays: u64,
    /// How many replays ended each way.
    outcomes: BTreeMap<String, u64>,
    /// The share of replays that reached their end with the help of a repair.
    heal_rate: f64,
    /// The share that completed with no repair and no warning.
    clean_rate: f64,
    /// How many flows are quarantined now.
    quarantined: usize,
    /// How many flows have been healed at least once.
    flows_healed: usize,
    /// For each replay that reached its end: the calls that the recorded task took, less its own one.
    calls_saved: u64,
}

impl Stats {
    pub fn of(store: &Store) -> Result<Self> {
        let (totals, mut stored) = (store.replays()?, store.flows()?);
        stored.retain(|flow| flow.status() != Status::Rejected);
        let count = |is_counted: &dyn Fn(&Replays) -> bool| -> u64 {
            totals.iter().filter(|it| is_counted(it)).map(|it| u64::from(it.count)).sum()
        };
        let replays = count(&|_| true);
        let share = |part: u64| part as f64 / replays.max(1) as f64;
        let outcomes: BTreeMap<String, u64> =
            ["completed", "completed_with_warnings", "completed_with_errors", "halted"]
                .into_iter()
                .map(|outcome| (outcome.to_owned(), count(&|it| it.outcome == outcome)))
                .collect();
        let heal_rate = share(count(&|it| it.healed));
        let clean_rate = share(count(&|it| !it.healed && it.outcome == "completed"));
        let quarantined = stored.iter().filter(|flow| flow.status() == Status::Quarantined).count();
        let flows_healed = BTreeSet::from_iter(totals.iter().filter(|it| it.healed).map(|it| &it.flow)).len();
        let calls_saved = totals.iter().map(|it| u64::from(it.calls_saved)).sum();
        let ends = outcomes
            .iter()
            .filter(|(_, count)| **count > 0)
            .map(|(outcome, count)| format!(", {count} {outcome}"));
        let text = format!(
            "{}: {flows_healed} healed, {quarantined} quarantined\n{}{}\n{:.0}% clean, {:.0}% healed, {} saved",
            plural(stored.len(), "flow"),
            plural(replays as usize, "replay"),
            ends.collect::<String>(),
            clean_rate * 100.0,
            heal_rate * 100.0,
            plural(calls_saved as usize, "call"),
        );
        let flows = stored.len();
        Ok(Self {
            text,
            flows,
            replays,
            outcomes,
            heal_rate,
            clean_rate,
            quarantined,
            flows_healed,
            calls_saved,
        })
    }
}
