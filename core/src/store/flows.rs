//! Flows: their revisions, their approvals, and the index of their words.

use rusqlite::Params;
use serde_json::Value;

use super::Store;
use crate::error::{Code, Error, Result};
use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::parse::{parse, unknown};
use crate::model::script::step::NEWEST_FORMAT;
use crate::model::text::plain;
use crate::model::to_json;

/// Halts in a row, each the flow's own fault, after which it is not run again.
pub(crate) const MOST_FAILURES: u32 = 3;

const CURRENT: &str = "r.revision = f.revision";
const NAMESAKE: &str = "name = ? AND origin = ? AND r.revision = f.revision";
const TWINS: &str = "fingerprint = ? AND r.revision = f.revision ORDER BY f.id";
const UNHASHED: &str = "fingerprint IS NULL";

/// One revision, and how its flow stands.
#[derive(Clone)]
pub(crate) struct StoredFlow {
    id: i64,
    pub flow: Flow,
    pub cause: Cause,
    pub created_at: String,
    approved: Option<String>,
    is_rejected: bool,
    /// It is the revision that runs.
    pub is_current: bool,
    pub proposed: Option<u32>,
    pub failures: u32,
}

impl StoredFlow {
    pub fn status(&self) -> Status {
        match () {
            () if self.is_rejected => Status::Rejected,
            () if !self.is_approved() => Status::Pending,
            () if self.is_current && self.failures >= MOST_FAILURES => Status::Quarantined,
            () => Status::Ready,
        }
    }

    /// A flow may run only as it was when it was allowed to.
    pub fn is_approved(&self) -> bool {
        self.approved == Some(self.flow.fingerprint())
    }
}

impl Store {
    /// Stores the flow under its name, or under that name with a number if it is taken.
    pub fn add_flow(&self, mut flow: Flow, cause: Cause, is_approved: bool) -> Result<StoredFlow> {
        let (slug, mut number) = (flow.name.clone(), 1);
        let insert =
            "INSERT INTO flows (name, origin, revision) VALUES (?, ?, 1) ON CONFLICT (name) DO NOTHING";
        while self.db.execute(insert, (&flow.name, &flow.origin))? == 0 {
            number += 1;
            flow.name = format!("{slug}-{number}");
        }
        let id = self.db.last_insert_rowid();
        self.db.execute("INSERT INTO flow_words (rowid, words) VALUES (?, '')", [id])?;
        self.write_revision(id, Flow { revision: 1, ..flow }, cause, is_approved)
    }

    /// One that is not approved never displaces one that is: it waits beside it.
    pub fn add_revision(
        &self,
        of: &StoredFlow,
        flow: Flow,
        cause: Cause,
        is_approved: bool,
    ) -> Result<StoredFlow> {
        let next = "SELECT max(revision) + 1 FROM flow_revisions WHERE flow = ?";
        let revision: u32 = self.db.query_row(next, [of.id], |row| row.get(0))?;
        let update = match is_approved || !self.flow(&of.flow.name)?.is_approved() {
            true => "UPDATE flows SET revision = ?, failures = 0 WHERE id = ?",
            false => "UPDATE flows SET proposed = ? WHERE id = ?",
        };
        self.db.execute(update, (revision, of.id))?;
        self.write_revision(of.id, Flow { name: of.flow.name.clone(), revision, ..flow }, cause, is_approved)
    }

    fn write_revision(&self, id: i64, flow: Flow, cause: Cause, is_approved: bool) -> Result<StoredFlow> {
        let flow = flow.versioned();
        let fingerprint = flow.fingerprint();
        let approved = is_approved.then_some(&fingerprint);
        self.db.execute(
            "INSERT INTO flow_revisions (flow, revision, cause, approved, fingerprint, body) VALUES (?, ?, ?, ?, ?, ?)",
            (id, flow.revision, plain(&to_json(cause)), approved, &fingerprint, to_json(&flow).to_string()),
        )?;
        self.revision(&flow.name, flow.revision)
    }

    /// Has the flow answer to these words too.
    pub fn add_wording(&self, of: &StoredFlow, wording: &str) -> Result<()> {
        let extend = "UPDATE flow_words SET words = words || ?1
                      WHERE rowid = ?2 AND length(words) < 2000 AND NOT instr(char(10) || words, char(10) || ?1)";
        Ok(self.db.execute(extend, (format!("{}\n", wording.replace('\n', " ")), of.id)).map(drop)?)
    }

    /// The revision that runs.
    pub fn flow(&self, name: &str) -> Result<StoredFlow> {
        if let Some(found) = self.revisions_where(&format!("{CURRENT} AND name = ?"), [name])?.pop() {
            return found;
        }
        let mut query =
            self.db.prepare("SELECT name FROM flows WHERE NOT rejected ORDER BY id DESC LIMIT 50")?;
        let names: Vec<String> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Err(Error::new(Code::NotFound, unknown("flow", name, names.iter().map(String::as_str))))
    }

    pub fn revision(&self, name: &str, revision: u32) -> Result<StoredFlow> {
        self.revisions_where("name = ? AND r.revision = ?", (name, revision))?.pop().unwrap_or_else(|| {
            let current = self.flow(name)?.flow.revision;
            Err(Error::new(Code::NotFound, format!("{name} has no revision {revision}; it is at {current}.")))
        })
    }

    /// Those that can be read, oldest first.
    pub fn revisions(&self, name: &str) -> Result<Vec<StoredFlow>> {
        Ok(self.revisions_where("name = ? ORDER BY r.revision", [name])?.into_iter().flatten().collect())
    }

    /// The rejected ones too.
    pub fn flows(&self) -> Result<Vec<StoredFlow>> {
        self.revisions_where(&format!("{CURRENT} ORDER BY name"), [])?.into_iter().collect()
    }

    pub fn flows_on(&self, origin: &str) -> Result<Vec<StoredFlow>> {
        let found = self.revisions_where(&format!("{CURRENT} AND origin = ? ORDER BY f.id"), [origin])?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The flow of the same site and name as this one.
    pub fn namesake(&self, flow: &Flow) -> Result<Option<StoredFlow>> {
        let found = self.revisions_where(NAMESAKE, (&flow.name, &flow.origin))?;
        Ok(found.into_iter().flatten().next())
    }

    /// The first flow that does just what this one does, whatever it is called.
    pub fn twin(&self, flow: &Flow) -> Result<Option<StoredFlow>> {
        for StoredFlow { id, flow, .. } in self.revisions_where(UNHASHED, [])?.into_iter().flatten() {
            let fill = "UPDATE flow_revisions SET fingerprint = ? WHERE flow = ? AND revision = ?";
            self.db.prepare_cached(fill)?.execute((flow.fingerprint(), id, flow.revision))?;
        }
        let fingerprint = flow.fingerprint();
        let found = self.revisions_where(TWINS, [&fingerprint])?;
        Ok(found.into_iter().flatten().find(|it| it.flow.fingerprint() == fingerprint))
    }

    pub fn flow_names_on(&self, origin: &str) -> Result<Vec<String>> {
        let mut query = self.db.prepare_cached("SELECT name FROM flows WHERE origin = ?")?;
        Ok(query.query_map([origin], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The name and the wordings of each flow that fits an FTS5 query, best first.
    pub fn search_flows(
        &self,
        query: &str,
        origin: Option<&str>,
        most: u32,
    ) -> Result<Vec<(String, String)>> {
        let mut search = self.db.prepare_cached(
            "SELECT name, words FROM flow_words JOIN flows ON id = flow_words.rowid
             WHERE flow_words MATCH ?1 AND origin = coalesce(?2, origin) AND NOT rejected ORDER BY rank, id DESC LIMIT ?3",
        )?;
        let found = search.query_map((query, origin, most), |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(found.collect::<Result<_, _>>()?)
    }

    /// As a person does. The flow's side requests are then allowed on its site, so the site's other flows that only
    /// read, and were waiting for no more than that, are ready too.
    pub fn approve_flow(&self, stored: &StoredFlow) -> Result<()> {
        self.make_ready(stored)?;
        self.approve_requests(&stored.flow)?;
        if stored.flow.side.is_empty() {
            return Ok(());
        }
        for other in self.flows_on(&stored.flow.origin)? {
            let is_waiting = other.status() == Status::Pending && other.cause == Cause::Recorded;
            if is_waiting && self.needs_no_approval(&other.flow)? {
                self.make_ready(&other)?;
            }
        }
        Ok(())
    }

    /// Whether it only reads, and sends no side request that its site's record does not allow.
    pub fn needs_no_approval(&self, flow: &Flow) -> Result<bool> {
        let approved = self.site_requests(&flow.origin)?.approved;
        Ok(flow.side_effects == SideEffects::ReadOnly && flow.side.iter().all(|side| approved.contains(side)))
    }

    /// Makes this revision the one that runs, and ends any quarantine or rejection.
    fn make_ready(&self, StoredFlow { id, flow, .. }: &StoredFlow) -> Result<()> {
        self.db.execute(
            "UPDATE flow_revisions SET approved = ?, rejected = 0 WHERE flow = ? AND revision = ?",
            (flow.fingerprint(), id, flow.revision),
        )?;
        let promote = "UPDATE flows SET revision = ?1, proposed = nullif(proposed, ?1), failures = 0, rejected = 0 WHERE id = ?2";
        Ok(self.db.execute(promote, (flow.revision, id)).map(drop)?)
    }

    /// The proposal stays among the revisions, and a later replay may make it again.
    pub fn withdraw_proposal(&self, of: &StoredFlow) -> Result<StoredFlow> {
        self.db.execute("UPDATE flows SET proposed = NULL WHERE id = ?", [of.id])?;
        self.flow(&of.flow.name)
    }

    /// A proposed revision, or else the whole flow.
    pub fn reject_flow(&self, StoredFlow { id, flow, is_current, .. }: &StoredFlow) -> Result<()> {
        let reject = "UPDATE flow_revisions SET rejected = 1 WHERE flow = ? AND revision = ?";
        self.db.execute(reject, (id, flow.revision))?;
        Ok(self
            .db
            .execute("UPDATE flows SET proposed = NULL, rejected = ? WHERE id = ?", (is_current, id))
            .map(drop)?)
    }

    /// It need not be readable. Says whether it was there.
    pub fn remove_flow(&self, name: &str) -> Result<bool> {
        self.db
            .execute("DELETE FROM flow_words WHERE rowid = (SELECT id FROM flows WHERE name = ?)", [name])?;
        Ok(self.db.execute("DELETE FROM flows WHERE name = ?", [name])? > 0)
    }

    /// Adds a failure or clears them all, unless another revision has taken over. Gives how many there are.
    pub fn count_failure(&self, StoredFlow { id, flow, .. }: &StoredFlow, has_failed: bool) -> Result<u32> {
        let count =
            "UPDATE flows SET failures = (failures + 1) * ? WHERE id = ? AND revision = ? RETURNING failures";
        let counted = self.db.query_row(count, (has_failed, id, flow.revision), |row| row.get(0));
        Ok(rusqlite::OptionalExtension::optional(counted)?.unwrap_or(0))
    }

    fn revisions_where(&self, condition: &str, params: impl Params) -> Result<Vec<Result<StoredFlow>>> {
        let mut query = self.db.prepare_cached(&selecting(condition))?;
        let rows = query.query_map(params, |row| {
            let name: String = row.get(1)?;
            let flow = serde_json::from_str::<Flow>(&row.get::<_, String>(2)?)
                .ok()
                .filter(|it| it.version <= NEWEST_FORMAT);
            let Some((flow, cause)) = flow.zip(parse(&Value::String(row.get(3)?)).ok()) else {
                let message =
                    format!("flow {name} is damaged, or from a newer Wellworn. Upgrade, or remove the flow.");
                return Ok(Err(Error::new(Code::Storage, message)));
            };
            Ok(Ok(StoredFlow {
                id: row.get(0)?,
                flow,
                cause,
                created_at: row.get(4)?,
                approved: row.get(5)?,
                is_rejected: row.get(6)?,
                is_current: row.get(7)?,
                proposed: row.get(8)?,
                failures: row.get(9)?,
            }))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

fn selecting(condition: &str) -> String {
    format!(
        "SELECT f.id, name, body, cause, created_at, approved, f.rejected OR r.rejected, {CURRENT}, proposed, failures
         FROM flows f JOIN flow_revisions r ON r.flow = f.id WHERE {condition}"
    )
}

#[cfg(test)]
mod tests {
    use rusqlite::StatementStatus;
    use serde_json::json;

    use super::*;

    #[test]
    fn looking_for_a_twin_or_a_namesake_reads_no_other_flow() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).unwrap();
        let flow = |n: usize| -> Flow {
            let steps = json!([{"tool": "navigate", "params": {"url": format!("https://a.test/{n}")}}]);
            let flow = json!({"version": 1, "name": format!("f{n}"), "intent": "", "origin": "https://a.test", "sideEffects": "read-only", "steps": steps});
            parse(&flow).unwrap()
        };
        let work_to_find = |n| {
            assert_eq!(
                store.twin(&flow(n)).unwrap().unwrap().flow.name,
                store.namesake(&flow(n)).unwrap().unwrap().flow.name
            );
            let work = |condition| {
                store.db.prepare_cached(&selecting(condition)).unwrap().reset_status(StatementStatus::VmStep)
            };
            [UNHASHED, TWINS, NAMESAKE].map(work)
        };
        (0..3).for_each(|n| _ = store.add_flow(flow(n), Cause::Imported, false).unwrap());
        let among_few = work_to_find(1);
        (3..100).for_each(|n| _ = store.add_flow(flow(n), Cause::Imported, false).unwrap());
        // Where an entry stands in its index makes a difference of a step or two.
        assert!(work_to_find(50).iter().zip(among_few).all(|(many, few)| few > 0 && *many < few + 5));
    }
}
