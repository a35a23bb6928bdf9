//! Macros and their approvals.

use rusqlite::Params;

use super::Store;
use crate::error::{Code, Error, Result};
use crate::model::memory::flow::SideEffects;
use crate::model::memory::macros::Macro;
use crate::model::script::step::FORMAT;
use crate::model::to_json;

pub(crate) struct StoredMacro {
    pub definition: Macro,
    pub approved: Option<String>,
}

impl StoredMacro {
    pub fn is_approved(&self) -> bool {
        self.approved == Some(self.definition.fingerprint())
    }

    /// A macro that writes may run only as a person last saw it.
    pub fn is_pending(&self) -> bool {
        self.definition.side_effects == SideEffects::Mutating && !self.is_approved()
    }
}

impl Store {
    /// Stores the macro, in place of any that has its name.
    pub fn put_macro(&self, definition: &Macro) -> Result<()> {
        let put = "INSERT INTO macros (name, body) VALUES (?, ?)
                   ON CONFLICT (name) DO UPDATE SET body = excluded.body, saved_at = excluded.saved_at";
        Ok(self.db.execute(put, (&definition.name, to_json(definition).to_string())).map(drop)?)
    }

    pub fn find_macro(&self, name: &str) -> Result<Option<StoredMacro>> {
        self.macros_where("WHERE name = ?", [name])?.pop().transpose()
    }

    /// Those that can be read, by name.
    pub fn macros(&self) -> Result<Vec<StoredMacro>> {
        Ok(self.macros_where("ORDER BY name", [])?.into_iter().flatten().collect())
    }

    pub fn approve_macro(&self, name: &str, fingerprint: &str) -> Result<()> {
        Ok(self.db.execute("UPDATE macros SET approved = ? WHERE name = ?", (fingerprint, name)).map(drop)?)
    }

    /// Says whether there was one.
    pub fn remove_macro(&self, name: &str) -> Result<bool> {
        Ok(self.db.execute("DELETE FROM macros WHERE name = ?", [name])? > 0)
    }

    fn macros_where(&self, clause: &str, params: impl Params) -> Result<Vec<Result<StoredMacro>>> {
        let mut query =
            self.db.prepare_cached(&format!("SELECT name, body, approved FROM macros {clause}"))?;
        let rows = query.query_map(params, |row| {
            let (name, body, approved): (String, String, _) = (row.get(0)?, row.get(1)?, row.get(2)?);
            let definition = serde_json::from_str::<Macro>(&body).ok().filter(|it| it.version <= FORMAT);
            Ok(definition.map(|definition| StoredMacro { definition, approved }).ok_or_else(|| {
                let message =
                    format!("macro {name} is damaged, or from a newer Wellworn. Upgrade, or remove it.");
                Error::new(Code::Storage, message)
            }))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
