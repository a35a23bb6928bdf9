//! How to sign in to each site, whom a flow last signed each profile in as, and the one-time codes that are spent.

use rusqlite::OptionalExtension;

use super::Store;
use crate::error::Result;
use crate::model::memory::sign_in::SignIn;
use crate::model::to_json;

impl Store {
    /// It replaces the site's earlier way for that account.
    pub fn save_sign_in(&self, origin: &str, sign_in: &SignIn) -> Result<()> {
        let row = (origin, sign_in.key(), to_json(sign_in).to_string());
        Ok(self.db.execute("INSERT OR REPLACE INTO site_sign_ins VALUES (?, ?, ?)", row).map(drop)?)
    }

    /// Those that can be read.
    pub fn sign_ins(&self, origin: &str) -> Result<Vec<SignIn>> {
        let mut query = self.db.prepare_cached("SELECT body FROM site_sign_ins WHERE origin = ?")?;
        let bodies: Vec<String> = query.query_map([origin], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(bodies.iter().filter_map(|body| serde_json::from_str(body).ok()).collect())
    }

    pub fn forget_sign_ins(&self, origin: &str) -> Result<usize> {
        self.db.execute("DELETE FROM sign_in_plans WHERE origin = ?", [origin])?;
        Ok(self.db.execute("DELETE FROM site_sign_ins WHERE origin = ?", [origin])?)
    }

    /// Takes the secret's code that runs out at this time, unless some session on this store has it.
    pub fn claim_code(&self, secret: &str, expires_at: u64) -> Result<bool> {
        let claim = "INSERT INTO used_codes VALUES (?1, ?2)
                     ON CONFLICT (secret) DO UPDATE SET expires_at = ?2 WHERE expires_at != ?2";
        Ok(self.db.execute(claim, (secret, expires_at as i64))? > 0)
    }

    /// For a code that was claimed and never typed.
    pub fn release_code(&self, secret: &str, expires_at: u64) -> Result<()> {
        let release = "DELETE FROM used_codes WHERE secret = ? AND expires_at = ?";
        Ok(self.db.execute(release, (secret, expires_at as i64)).map(drop)?)
    }

    pub fn note_sign_in(&self, profile: &str, origin: &str, user: &str) -> Result<()> {
        let note = "INSERT OR REPLACE INTO sign_ins (profile, origin, user) VALUES (?, ?, ?)";
        Ok(self.db.execute(note, (profile, origin, user)).map(drop)?)
    }

    pub fn signed_in_user(&self, profile: &str, origin: &str) -> Result<Option<String>> {
        let ask = "SELECT user FROM sign_ins WHERE profile = ? AND origin = ?";
        Ok(self.db.query_row(ask, (profile, origin), |row| row.get(0)).optional()?)
    }
}
