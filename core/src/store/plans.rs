//! Request plans, of flows and of sites' sign-ins.

use rusqlite::OptionalExtension;

use super::Store;
use crate::error::Result;

impl Store {
    pub fn flow_plan(&self, name: &str) -> Result<Option<String>> {
        let ask = "SELECT body FROM flow_plans JOIN flows ON id = flow WHERE name = ?";
        Ok(self.db.prepare_cached(ask)?.query_row([name], |row| row.get(0)).optional()?)
    }

    pub fn save_flow_plan(&self, name: &str, body: &str) -> Result<()> {
        let save = "INSERT OR REPLACE INTO flow_plans SELECT id, ?2 FROM flows WHERE name = ?1";
        Ok(self.db.execute(save, (name, body)).map(drop)?)
    }

    pub fn sign_in_plan(&self, origin: &str, account: &str) -> Result<Option<String>> {
        let ask = "SELECT body FROM sign_in_plans WHERE origin = ? AND account = ?";
        Ok(self.db.prepare_cached(ask)?.query_row((origin, account), |row| row.get(0)).optional()?)
    }

    /// With no body, it is forgotten.
    pub fn save_sign_in_plan(&self, origin: &str, account: &str, body: Option<&str>) -> Result<()> {
        match body {
            Some(body) => self
                .db
                .execute("INSERT OR REPLACE INTO sign_in_plans VALUES (?, ?, ?)", (origin, account, body)),
            None => self
                .db
                .execute("DELETE FROM sign_in_plans WHERE origin = ? AND account = ?", (origin, account)),
        }?;
        Ok(())
    }
}
