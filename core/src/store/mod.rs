//! One SQLite file that holds everything Wellworn remembers.

mod admission;
pub(crate) mod files;
mod flows;
mod liveness;
mod macros;
mod plans;
mod pruning;
mod recordings;
mod registry;
mod replays;
mod requests;
mod runs;
mod sign_ins;
mod sites;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

pub(crate) use flows::{MOST_FAILURES, StoredFlow};
pub(crate) use liveness::is_alive;
pub(crate) use replays::Replays;
pub(crate) use requests::SiteRequests;
pub(crate) use sites::SavedRecord;

pub(crate) use macros::StoredMacro;
pub(crate) use registry::Seen;

use crate::error::{Code, Error, Result};

/// Each takes the schema one version further. A released one is never edited.
const MIGRATIONS: &[&str] = &[
    concat!(
        include_str!("migrations/1/recordings.sql"),
        include_str!("migrations/1/flows.sql"),
        include_str!("migrations/1/runs.sql"),
        include_str!("migrations/1/sites.sql"),
        include_str!("migrations/1/macros.sql"),
    ),
    include_str!("migrations/2/sites.sql"),
    include_str!("migrations/3/flows.sql"),
    include_str!("migrations/4/runs.sql"),
    include_str!("migrations/5/plans.sql"),
];
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Store {
    db: Connection,
    pub path: PathBuf,
}

impl Store {
    pub fn open(home: &Path) -> Result<Self> {
        let path = home.join("wellworn.db");
        // SQLite gives its other files the mode of this one.
        files::create_private(home, &path)?;
        let open = || {
            let db = Connection::open(&path)?;
            db.busy_timeout(PATIENCE)?;
            let mut store = Self { db, path: path.clone() };
            store.admit()?;
            store.migrate().map(|()| store)
        };
        open().map_err(|error| error.within(path.display()))
    }

    /// Does all of `work` or none of it, with no other writer in between.
    pub fn atomically<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let transaction = rusqlite::Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let done = work(self)?;
        transaction.commit()?;
        Ok(done)
    }

    pub fn version(&self) -> Result<usize> {
        Ok(self.db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
    }

    fn migrate(&mut self) -> Result<()> {
        self.db.pragma_update(None, "foreign_keys", true)?;
        let version = self.version()?;
        // A commit then outlives its process, though not a power cut, and costs a step no disk flush.
        self.db.pragma_update(None, "synchronous", "NORMAL")?;
        if version == MIGRATIONS.len() {
            return Ok(());
        }
        // Changing the journal's mode ignores the busy timeout, and processes may be starting together.
        let deadline = crate::deadline::Deadline::after(PATIENCE).despite_cancel();
        while let Err(error) = self.db.pragma_update(None, "journal_mode", "WAL") {
            if error.sqlite_error_code() != Some(rusqlite::ErrorCode::DatabaseBusy) || deadline.passed() {
                return Err(error.into());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
        for (done, migration) in (1_u32..).zip(MIGRATIONS).skip(version as usize) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", done)?;
        }
        Ok(transaction.commit()?)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, NotADatabase};

        let advice = match error.sqlite_error_code() {
            Some(NotADatabase | DatabaseCorrupt) => return admission::damaged(&error.to_string()),
            Some(DatabaseBusy) => "Another process is holding it: try again",
            _ => "Check the folder's permissions and free space",
        };
        Self::new(Code::Storage, format!("the store cannot be used ({error}). {advice}."))
    }
}
