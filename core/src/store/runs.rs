//! Runs and their journals.

use rusqlite::{OptionalExtension, Params};
use serde::de::DeserializeOwned;

use super::Store;
use crate::error::{Code, Error, Result};
use crate::model::run::journal::{Head, JournalStep, StoredRun};
use crate::model::run::report::Report;
use crate::model::run::trace::RunTrace;
use crate::model::text::quote;
use crate::model::to_json;

fn decode<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        Error::new(Code::Storage, format!("a run's record is damaged, or from a newer Wellworn ({error})."))
    })
}

impl Store {
    /// Enters a new run, unless its key is taken: then gives the run that has it.
    pub fn begin_run(&self, id: &str, key: Option<&str>, head: &Head) -> Result<Option<StoredRun>> {
        let insert = "INSERT INTO runs (id, idempotency_key, head) VALUES (?, ?, ?) ON CONFLICT (idempotency_key) DO NOTHING";
        let take_over =
            "UPDATE runs SET idempotency_key = NULL WHERE idempotency_key = ? AND head ->> 'freesKey'";
        self.atomically(|store| {
            key.map(|key| store.db.execute(take_over, [key])).transpose()?;
            match store.db.prepare_cached(insert)?.execute((id, key, to_json(head).to_string()))? {
                0 => store.run_with_key(key.unwrap_or_default()),
                _ => store.prune_runs(store.db.last_insert_rowid()).map(|()| None),
            }
        })
    }

    /// Lets the next run with this one's key take it over, if this one has ended and wrote nothing. Until then the key
    /// still finds it, since the keys of a row's tries are looked up in order.
    pub fn free_key(&self, id: &str, is_going: impl Fn(&StoredRun) -> bool) -> Result<()> {
        self.atomically(|store| {
            let is_spent =
                |run: &StoredRun| is_going(run) || run.steps.iter().any(JournalStep::may_have_written);
            let run = store.runs_where("WHERE id = ? AND idempotency_key NOTNULL", [id])?.pop();
            let Some(run) = run.filter(|run| !is_spent(run)) else { return Ok(()) };
            let head = to_json(Head { frees_key: true, ..run.head }).to_string();
            Ok(store.db.execute("UPDATE runs SET head = ? WHERE id = ?", (head, id)).map(drop)?)
        })
    }

    /// Marks a halted run as going again, and forgets what it knew of its steps from the count `from` on.
    pub fn reopen_run(&self, id: &str, head: &Head, from: usize) -> Result<()> {
        self.atomically(|store| {
            let reopen = "UPDATE runs SET head = ?, report = NULL, screenshot = NULL
                          WHERE id = ? AND (idempotency_key NOTNULL OR head ->> 'freesKey' ISNULL)";
            if store.db.execute(reopen, (to_json(head).to_string(), id))? == 0 {
                return Err(Error::not_allowed(format!(
                    "another run has taken over the idempotency key of run {id}, and may have done its work. Call with \
                     that key for its report."
                )));
            }
            store.db.execute("DELETE FROM traces WHERE run = ?", [id])?;
            Ok(store
                .db
                .execute("DELETE FROM journal WHERE run = ? AND i >= ?", (id, from as i64))
                .map(drop)?)
        })
    }

    /// Begins another try of a run, with only these steps in its journal. It gives false, and changes nothing, if
    /// another try has begun since the run was read.
    pub fn take_up_run(&self, read: &StoredRun, head: &Head, kept: &[JournalStep]) -> Result<bool> {
        self.atomically(|store| {
            let now = store.run(&read.id)?;
            let state = |run: &StoredRun| to_json((&run.head, &run.steps, run.report.is_some()));
            if state(&now) != state(read) {
                return Ok(false);
            }
            let reopen = "UPDATE runs SET head = ?, report = NULL, screenshot = NULL WHERE id = ?";
            store.db.execute(reopen, (to_json(head).to_string(), &read.id))?;
            store.db.execute("DELETE FROM journal WHERE run = ?", [&read.id])?;
            store.db.execute("DELETE FROM traces WHERE run = ?", [&read.id])?;
            kept.iter().try_for_each(|step| store.journal(&read.id, step)).map(|()| true)
        })
    }

    /// The runs of the flows and macros that were steps of this one.
    pub fn runs_called_by(&self, id: &str) -> Result<Vec<StoredRun>> {
        let later = "serial > (SELECT serial FROM runs WHERE id = ?1)";
        self.runs_where(&format!("WHERE {later} AND head ->> '$.caller.run' = ?1"), [id])
    }

    pub fn save_trace(&self, id: &str, trace: &RunTrace) -> Result<()> {
        self.db.execute(
            "INSERT OR REPLACE INTO traces (run, body) VALUES (?, ?)",
            (id, to_json(trace).to_string()),
        )?;
        self.prune_traces(self.db.last_insert_rowid())
    }

    pub fn trace(&self, id: &str) -> Result<Option<RunTrace>> {
        let body =
            self.db.query_row("SELECT body FROM traces WHERE run = ?", [id], |row| row.get::<_, String>(0));
        body.optional()?.as_deref().map(decode).transpose()
    }

    /// For a run that never sent anything, so that its key is free again.
    pub fn remove_run(&self, id: &str) -> Result<()> {
        Ok(self.db.execute("DELETE FROM runs WHERE id = ?", [id]).map(drop)?)
    }

    pub fn journal(&self, id: &str, step: &JournalStep) -> Result<()> {
        let mut write =
            self.db.prepare_cached("INSERT OR REPLACE INTO journal (run, i, body) VALUES (?, ?, ?)")?;
        Ok(write.execute((id, step.n as i64, to_json(step).to_string())).map(drop)?)
    }

    pub fn end_run(&self, head: &Head, report: &Report, screenshot: Option<&[u8]>) -> Result<()> {
        let row = (to_json(head).to_string(), to_json(report).to_string(), screenshot, &report.run_id);
        Ok(self
            .db
            .prepare_cached("UPDATE runs SET head = ?, report = ?, screenshot = ? WHERE id = ?")?
            .execute(row)
            .map(drop)?)
    }

    pub fn run(&self, id: &str) -> Result<StoredRun> {
        let unknown = || {
            Error::new(
                Code::NotFound,
                format!("there is no run {}. `wellworn runs list` shows them.", quote(id, 60)),
            )
        };
        self.runs_where("WHERE id = ?", [id])?.pop().ok_or_else(unknown)
    }

    pub fn run_with_key(&self, key: &str) -> Result<Option<StoredRun>> {
        Ok(self.runs_where("WHERE idempotency_key = ?", [key])?.pop())
    }

    /// The latest that are wanted, of those with this name and outcome that began at this time or later. One with no
    /// outcome yet may be wanted whatever the outcome that is asked for.
    pub fn runs(
        &self,
        name: Option<&str>,
        since: Option<&str>,
        outcome: Option<&str>,
        is_wanted: impl Fn(&StoredRun) -> bool,
        most: u32,
    ) -> Result<Vec<StoredRun>> {
        let mut query = self.db.prepare(
            "SELECT id FROM runs WHERE (?1 ISNULL OR head ->> 'name' = ?1) AND started_at >= coalesce(?2, '')
             AND (?3 ISNULL OR report ISNULL OR report ->> 'outcome' = ?3) ORDER BY serial DESC",
        )?;
        let runs = query.query_and_then((name, since, outcome), |row| self.run(&row.get::<_, String>(0)?))?;
        runs.filter(|run| run.as_ref().map_or(true, &is_wanted)).take(most as usize).collect()
    }

    /// A JPEG of the page where the run halted.
    pub fn screenshot(&self, id: &str) -> Result<Option<Vec<u8>>> {
        Ok(self
            .db
            .query_row("SELECT screenshot FROM runs WHERE id = ?", [id], |row| row.get(0))
            .optional()?
            .flatten())
    }

    fn runs_where(&self, clause: &str, params: impl Params) -> Result<Vec<StoredRun>> {
        let mut runs = self.db.prepare(&format!("SELECT id, started_at, head, report FROM runs {clause}"))?;
        let mut journal = self.db.prepare_cached("SELECT i, body FROM journal WHERE run = ? ORDER BY i")?;
        let rows = runs.query_and_then(params, |row| {
            let id: String = row.get(0)?;
            let steps = journal
                .query_and_then([&id], |step| -> Result<_> {
                    Ok(JournalStep {
                        n: step.get::<_, u32>(0)? as usize,
                        ..decode(&step.get::<_, String>(1)?)?
                    })
                })?
                .collect::<Result<_>>()?;
            let report = row.get::<_, Option<String>>(3)?.as_deref().map(decode).transpose()?;
            Ok(StoredRun {
                id,
                started_at: row.get(1)?,
                head: decode(&row.get::<_, String>(2)?)?,
                steps,
                report,
            })
        })?;
        rows.collect()
    }
}
