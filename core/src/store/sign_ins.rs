//! Whom a flow last signed each profile in as.

use rusqlite::OptionalExtension;

use super::Store;
use crate::error::Result;

impl Store {
    pub fn note_sign_in(&self, profile: &str, origin: &str, user: &str) -> Result<()> {
        let note = "INSERT OR REPLACE INTO sign_ins (profile, origin, user) VALUES (?, ?, ?)";
        Ok(self.db.execute(note, (profile, origin, user)).map(drop)?)
    }

    pub fn signed_in_user(&self, profile: &str, origin: &str) -> Result<Option<String>> {
        let ask = "SELECT user FROM sign_ins WHERE profile = ? AND origin = ?";
        Ok(self.db.query_row(ask, (profile, origin), |row| row.get(0)).optional()?)
    }
}
