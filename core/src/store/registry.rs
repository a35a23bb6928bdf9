//! What has been seen of each registry.

use super::Store;
use crate::error::Result;

/// The newest entry that was pulled or pushed under a name.
pub(crate) struct Seen {
    pub name: String,
    pub serial: u32,
    pub digest: String,
    /// The flow here that it was pushed from or pulled into.
    pub flow: String,
}

impl Store {
    pub fn seen_entries(&self, registry: &str) -> Result<Vec<Seen>> {
        let mut query = self.db.prepare_cached(
            "SELECT name, serial, digest, flow FROM registry_entries WHERE registry = ? ORDER BY name",
        )?;
        let rows = query.query_map([registry], |row| {
            Ok(Seen { name: row.get(0)?, serial: row.get(1)?, digest: row.get(2)?, flow: row.get(3)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn note_entry(&self, registry: &str, seen: &Seen) -> Result<()> {
        let put = "INSERT OR REPLACE INTO registry_entries (registry, name, serial, digest, flow) VALUES (?, ?, ?, ?, ?)";
        Ok(self.db.execute(put, (registry, &seen.name, seen.serial, &seen.digest, &seen.flow)).map(drop)?)
    }
}
