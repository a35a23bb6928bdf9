//! Site records and quirks. One that is damaged, or from a newer Wellworn, counts as absent.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, TransactionBehavior};

use super::Store;
use crate::error::{Error, Result};
use crate::model::memory::site::{Place, Quirk, Record};
use crate::model::to_json;

const VERSION: u32 = 1;
const PAGES_OF_A_SITE: u32 = 200;
const PAGES_IN_ALL: u32 = 5000;
const QUIRKS_OF_A_SITE: u32 = 10;
const QUIRKS_IN_ALL: u32 = 1000;

pub(crate) struct SavedRecord {
    pub pattern: String,
    pub saved_at: SystemTime,
    pub record: Record,
}

impl Store {
    /// Adds what has been learnt to what is stored. It waits no longer than `patience` for another writer.
    pub fn save_records(&mut self, news: &BTreeMap<Place, Record>, patience: Duration) -> Result<()> {
        self.db.busy_timeout(patience)?;
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (Place { origin, pattern }, news) in news {
            let known = records(&transaction, origin, Some(pattern))?.pop();
            let is_new = known.is_none();
            let mut record = known.map(|saved| saved.record).unwrap_or_default();
            record.absorb(news);
            // A replaced row gets the highest rowid, so rowids are in order of last use.
            let save = "INSERT OR REPLACE INTO site_pages (origin, pattern, version, body, digested_at)
                        VALUES (?1, ?2, ?3, ?4, iif(?5, unixepoch(),
                            (SELECT digested_at FROM site_pages WHERE origin = ?1 AND pattern = ?2)))";
            let row = (origin, pattern, VERSION, to_json(record).to_string(), !news.digest.is_empty());
            transaction.prepare_cached(save)?.execute(row)?;
            if is_new {
                let trim = "DELETE FROM site_pages WHERE rowid IN (
                                SELECT rowid FROM site_pages WHERE origin = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)";
                transaction.prepare_cached(trim)?.execute((origin, PAGES_OF_A_SITE))?;
                let trim =
                    "DELETE FROM site_pages WHERE rowid IN (SELECT rowid FROM site_pages ORDER BY rowid
                                LIMIT max(0, (SELECT count(*) FROM site_pages) - ?))";
                transaction.prepare_cached(trim)?.execute([PAGES_IN_ALL])?;
            }
        }
        Ok(transaction.commit()?)
    }

    /// The origin's records in order of pattern, or its one record for `pattern`.
    pub fn site_records(&self, origin: &str, pattern: Option<&str>) -> Result<Vec<SavedRecord>> {
        records(&self.db, origin, pattern)
    }

    /// Whether the place has a digest that is younger than `age`.
    pub fn has_digest(&self, Place { origin, pattern }: &Place, age: Duration) -> Result<bool> {
        let query =
            "SELECT 1 FROM site_pages WHERE origin = ? AND pattern = ? AND digested_at > unixepoch() - ?";
        Ok(self.db.prepare_cached(query)?.exists((origin, pattern, age.as_secs_f64()))?)
    }

    pub fn site_patterns(&self, origin: &str) -> Result<Vec<String>> {
        let mut query = self.db.prepare_cached("SELECT pattern FROM site_pages WHERE origin = ?")?;
        Ok(query.query_map([origin], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Each origin of which something is known, with its number of records.
    pub fn site_origins(&self) -> Result<Vec<(String, u32)>> {
        let mut query = self.db.prepare(
            "SELECT origin, sum(pages) FROM (SELECT origin, 1 AS pages FROM site_pages
             UNION ALL SELECT origin, 0 FROM site_quirks) GROUP BY origin ORDER BY origin",
        )?;
        Ok(query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }

    /// Oldest first.
    pub fn quirks(&self, origin: &str) -> Result<Vec<Quirk>> {
        let query = "SELECT body FROM site_quirks WHERE origin = ? AND version = ? ORDER BY rowid";
        let mut query = self.db.prepare_cached(query)?;
        let bodies: Vec<String> =
            query.query_map((origin, VERSION), |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(bodies.iter().filter_map(|body| serde_json::from_str(body).ok()).collect())
    }

    /// It replaces the origin's quirk of the same name.
    pub fn add_quirk(&mut self, origin: &str, quirk: &Quirk) -> Result<()> {
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let row = (origin, &quirk.name, VERSION, to_json(quirk).to_string());
        transaction.execute("INSERT OR REPLACE INTO site_quirks VALUES (?, ?, ?, ?)", row)?;
        let count = "SELECT count(*) FILTER (WHERE origin = ?), count(*) FROM site_quirks";
        let (here, in_all): (u32, u32) =
            transaction.query_row(count, [origin], |row| Ok((row.get(0)?, row.get(1)?)))?;
        if here > QUIRKS_OF_A_SITE || in_all > QUIRKS_IN_ALL {
            return Err(Error::bad_input(format!(
                "a site may have {QUIRKS_OF_A_SITE} quirks, and a store {QUIRKS_IN_ALL}. Forget one first, with forget_site."
            )));
        }
        Ok(transaction.commit()?)
    }

    /// Removes the origin's records, or its one for `pattern`, and gives their number.
    pub fn forget_records(&self, origin: &str, pattern: Option<&str>) -> Result<usize> {
        let forget = "DELETE FROM site_pages WHERE origin = ?1 AND pattern = coalesce(?2, pattern)";
        Ok(self.db.execute(forget, (origin, pattern))?)
    }

    /// Removes the origin's quirks, or its one of this name, and gives their number.
    pub fn forget_quirks(&self, origin: &str, name: Option<&str>) -> Result<usize> {
        let forget = "DELETE FROM site_quirks WHERE origin = ?1 AND name = coalesce(?2, name)";
        Ok(self.db.execute(forget, (origin, name))?)
    }
}

fn records(db: &Connection, origin: &str, pattern: Option<&str>) -> Result<Vec<SavedRecord>> {
    let mut query = db.prepare_cached(
        "SELECT pattern, saved_at, body FROM site_pages
         WHERE origin = ?1 AND pattern = coalesce(?2, pattern) AND version = ?3 ORDER BY pattern",
    )?;
    let rows = query.query_map((origin, pattern, VERSION), |row| {
        let (pattern, seconds): (String, i64) = (row.get(0)?, row.get(1)?);
        let saved_at = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.clamp(0, u32::MAX.into()) as u64);
        let record = serde_json::from_str(&row.get::<_, String>(2)?).ok();
        Ok(record.map(|record| SavedRecord { pattern, saved_at, record }))
    })?;
    Ok(rows.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}
