//! Finished tasks, until they are compiled.

use super::Store;
use crate::error::Result;
use crate::model::memory::recording::Recording;
use crate::model::script::step::FORMAT;
use crate::model::to_json;

pub(crate) struct Finished {
    pub id: i64,
    pub success: bool,
    /// Absent if it cannot be read.
    pub recording: Option<Recording>,
}

impl Store {
    pub fn add_recording(&self, recording: &Recording, success: bool) -> Result<i64> {
        let body = to_json(recording).to_string();
        self.db.execute(
            "INSERT INTO recordings (success, unprompted, body) VALUES (?, ?, ?)",
            (success, recording.unprompted, body),
        )?;
        let id = self.db.last_insert_rowid();
        self.prune_recordings(id).map(|()| id)
    }

    /// Those that have been neither compiled nor skipped, oldest first.
    pub fn unswept_recordings(&self) -> Result<Vec<Finished>> {
        let mut query =
            self.db.prepare("SELECT id, success, body FROM recordings WHERE NOT swept ORDER BY id")?;
        let rows = query.query_map([], |row| {
            let recording = serde_json::from_str::<Recording>(&row.get::<_, String>(2)?).ok();
            Ok(Finished {
                id: row.get(0)?,
                success: row.get(1)?,
                recording: recording.filter(|it| it.version <= FORMAT),
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn mark_swept(&self, id: i64) -> Result<()> {
        Ok(self.db.execute("UPDATE recordings SET swept = 1 WHERE id = ?", [id]).map(drop)?)
    }
}
