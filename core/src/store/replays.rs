//! Totals of how each flow's replays have ended.

use super::Store;
use crate::error::Result;

/// The replays of one flow that ended alike.
pub(crate) struct Replays {
    pub flow: String,
    pub outcome: String,
    pub healed: bool,
    pub count: u32,
    pub calls_saved: u32,
}

impl Store {
    pub fn add_replays(&self, Replays { flow, outcome, healed, count, calls_saved }: Replays) -> Result<()> {
        let mut add = self.db.prepare_cached(
            "INSERT INTO replays (flow, outcome, healed, count, calls_saved) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET count = count + ?4, calls_saved = calls_saved + ?5",
        )?;
        Ok(add.execute((flow, outcome, healed, count, calls_saved)).map(drop)?)
    }

    pub fn replays(&self) -> Result<Vec<Replays>> {
        let mut query = self.db.prepare("SELECT flow, outcome, healed, count, calls_saved FROM replays")?;
        let rows = query.query_map([], |row| {
            let (flow, outcome, healed, count, calls_saved) = row.try_into()?;
            Ok(Replays { flow, outcome, healed, count, calls_saved })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
