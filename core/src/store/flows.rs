//! Flows, their approvals, and the index of their words.

use rusqlite::{OptionalExtension, Params, TransactionBehavior};

use super::Store;
use crate::error::{Code, Error, Result};
use crate::model::flow::{Flow, SideEffects};
use crate::model::parse::unknown;
use crate::model::step::FORMAT;
use crate::model::to_json;

pub(crate) struct StoredFlow {
    pub flow: Flow,
    approved: Option<String>,
}

impl StoredFlow {
    /// A flow that writes may run only as a person last saw it.
    pub fn is_pending(&self) -> bool {
        self.flow.side_effects == SideEffects::Mutating && self.approved != Some(self.flow.fingerprint())
    }
}

impl Store {
    /// Stores the flow under its name, or under that name with a number if it is taken. If the store
    /// already has a flow that does the same, gives that one, which then answers to `words` too.
    pub fn add_flow(&mut self, mut flow: Flow, words: &str) -> Result<StoredFlow> {
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let fingerprint = flow.fingerprint();
        let twin = "SELECT id, name FROM flows WHERE fingerprint = ?";
        let twin =
            transaction.query_row(twin, [&fingerprint], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)));
        if let Some((id, name)) = twin.optional()? {
            let extend =
                "UPDATE flow_words SET words = words || ' ' || ?1 WHERE rowid = ?2 AND NOT instr(words, ?1)";
            transaction.execute(extend, (words, id))?;
            flow.name = name;
        } else {
            let slug = flow.name.clone();
            let is_taken = |name: &str| {
                transaction.query_row("SELECT count(*) FROM flows WHERE name = ?", [name], |row| row.get(0))
            };
            let mut number = 1;
            while is_taken(&flow.name)? {
                number += 1;
                flow.name = format!("{slug}-{number}");
            }
            let row = (&flow.name, &flow.origin, fingerprint, to_json(&flow).to_string());
            transaction
                .execute("INSERT INTO flows (name, origin, fingerprint, body) VALUES (?, ?, ?, ?)", row)?;
            transaction
                .execute("INSERT INTO flow_words (rowid, words) VALUES (last_insert_rowid(), ?)", [words])?;
        }
        transaction.commit()?;
        self.flow(&flow.name)
    }

    pub fn flow(&self, name: &str) -> Result<StoredFlow> {
        if let Some(found) = self.flows_where("WHERE name = ?", [name])?.pop() {
            return found;
        }
        let mut query = self.db.prepare("SELECT name FROM flows ORDER BY id DESC LIMIT 50")?;
        let names: Vec<String> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Err(Error::new(Code::NotFound, unknown("flow", name, names.iter().map(String::as_str))))
    }

    pub fn flows(&self) -> Result<Vec<StoredFlow>> {
        self.flows_where("ORDER BY name", [])?.into_iter().collect()
    }

    /// The flows whose words fit an FTS5 query, best first.
    pub fn search_flows(&self, query: &str, origin: Option<&str>, most: u32) -> Result<Vec<StoredFlow>> {
        let clause = "JOIN flow_words ON flow_words.rowid = id WHERE flow_words MATCH ?1 AND origin = coalesce(?2, origin)
                      ORDER BY rank, id DESC LIMIT ?3";
        Ok(self.flows_where(clause, (query, origin, most))?.into_iter().flatten().collect())
    }

    pub fn approve_flow(&self, flow: &Flow) -> Result<()> {
        Ok(self
            .db
            .execute("UPDATE flows SET approved = ? WHERE name = ?", (flow.fingerprint(), &flow.name))
            .map(drop)?)
    }

    fn flows_where(&self, clause: &str, params: impl Params) -> Result<Vec<Result<StoredFlow>>> {
        let mut query =
            self.db.prepare_cached(&format!("SELECT name, body, approved FROM flows {clause}"))?;
        let rows = query.query_map(params, |row| {
            let (name, approved): (String, _) = (row.get(0)?, row.get(2)?);
            let flow = serde_json::from_str::<Flow>(&row.get::<_, String>(1)?)
                .ok()
                .filter(|flow| flow.version <= FORMAT);
            let unreadable = || {
                Error::new(
                    Code::Storage,
                    format!("flow {name} is damaged, or from a newer Wellworn. Upgrade it."),
                )
            };
            Ok(flow.map(|flow| StoredFlow { flow, approved }).ok_or_else(unreadable))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
