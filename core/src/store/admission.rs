//! Decides, before anything is written, whether a file is a store that this build may use.

use std::path::PathBuf;
use std::time::SystemTime;

use parking_lot::Mutex;
use rusqlite::config::DbConfig;

use super::{MIGRATIONS, Store};
use crate::error::{Code, Error, Result};
use crate::model::text::quote;

/// A larger store would take too long to read through each time that it is opened.
const MOST_BYTES_CHECKED: u64 = 8 << 20;

/// The file that was last found sound, and when it had last changed. A host may open hundreds of sessions.
static SOUND: Mutex<Option<(PathBuf, SystemTime)>> = Mutex::new(None);

pub(super) fn damaged(cause: &str) -> Error {
    let message = format!(
        "the store is damaged ({cause}). Restore it, or move it aside with its -wal file. A new store will not \
         know which idempotency keys have been used."
    );
    Error::new(Code::Storage, message)
}

impl Store {
    pub(super) fn admit(&self) -> Result<()> {
        self.examine().map_err(|error| {
            // Closing would otherwise move the log into the file. An empty log is only removed.
            let _ = self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, self.has_log());
            error.map_text(|text| format!("{text} It was left untouched."))
        })
    }

    fn has_log(&self) -> bool {
        self.path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0)
    }

    fn examine(&self) -> Result<()> {
        // SQLite would delete the log. The file has its first page before there is one, so this order has no race.
        let (has_log, file) = (self.has_log(), self.path.metadata().ok());
        if has_log && file.as_ref().is_some_and(|file| file.len() == 0) {
            return Err(damaged("the file is empty, and its log is not"));
        }
        let ask = "SELECT user_version, (SELECT count(*) FROM sqlite_schema),
                          EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'flow_revisions')
                   FROM pragma_user_version";
        let problem = match self.db.query_row(ask, [], |row| <(i64, i64, bool)>::try_from(row))? {
            (0, 0, _) => return Ok(()),
            (version, ..) if version > MIGRATIONS.len() as i64 => {
                format!("a newer Wellworn wrote this store (schema {version}). Upgrade, or use another home.")
            }
            (1.., _, true) => {
                let small = file.filter(|file| file.len() <= MOST_BYTES_CHECKED);
                return small.and_then(|file| file.modified().ok()).map_or(Ok(()), |at| self.check_once(at));
            }
            _ => "this database is not a Wellworn store. Move it, or use another home.".to_owned(),
        };
        Err(Error::new(Code::Storage, problem))
    }

    fn check_once(&self, changed_at: SystemTime) -> Result<()> {
        let this = Some((self.path.clone(), changed_at));
        if *SOUND.lock() != this {
            self.check("PRAGMA quick_check(1)")?;
            *SOUND.lock() = this;
        }
        Ok(())
    }

    /// Reads all of it, and compares each index with its table.
    pub fn check_integrity(&self) -> Result<()> {
        self.check("PRAGMA integrity_check(1)")
    }

    fn check(&self, pragma: &str) -> Result<()> {
        match self.db.query_row(pragma, [], |row| row.get::<_, String>(0))?.as_str() {
            "ok" => Ok(()),
            finding => Err(damaged(&quote(finding.lines().last().unwrap_or_default(), 120))),
        }
    }
}
