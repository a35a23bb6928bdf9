//! Each site's side requests, which of them a person has allowed, and the commits that they must not let through.

use super::Store;
use crate::error::Result;
use crate::model::memory::flow::Flow;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct SiteRequests {
    pub approved: Vec<String>,
    /// Side requests that no person has allowed yet.
    pub pending: Vec<String>,
    pub commits: Vec<String>,
}

impl Store {
    pub fn site_requests(&self, origin: &str) -> Result<SiteRequests> {
        let mut query =
            self.db.prepare_cached("SELECT pattern, standing FROM site_requests WHERE origin = ?")?;
        let mut requests = SiteRequests::default();
        for row in query.query_map([origin], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))? {
            let (pattern, standing) = row?;
            match standing.as_str() {
                "approved" => requests.approved.push(pattern),
                "side" => requests.pending.push(pattern),
                _ => requests.commits.push(pattern),
            }
        }
        Ok(requests)
    }

    /// Adds what a recording showed. It changes the standing of nothing that is known.
    pub fn note_requests(&self, flow: &Flow) -> Result<()> {
        self.put_requests("INSERT OR IGNORE INTO site_requests VALUES (?, ?, ?)", flow, "side")
    }

    /// A person has seen the flow's requests in these roles.
    pub(super) fn approve_requests(&self, flow: &Flow) -> Result<()> {
        self.put_requests("INSERT OR REPLACE INTO site_requests VALUES (?, ?, ?)", flow, "approved")
    }

    fn put_requests(&self, statement: &str, flow: &Flow, standing: &str) -> Result<()> {
        let sides = flow.side.iter().map(|pattern| (pattern, standing));
        for (pattern, standing) in sides.chain(flow.commits().map(|pattern| (pattern, "commit"))) {
            self.db.prepare_cached(statement)?.execute((&flow.origin, pattern, standing))?;
        }
        Ok(())
    }

    pub fn forget_requests(&self, origin: &str) -> Result<usize> {
        Ok(self.db.execute("DELETE FROM site_requests WHERE origin = ?", [origin])?)
    }
}
