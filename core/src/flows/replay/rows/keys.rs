//! Gives each row an idempotency key that comes from its values, and reads its past from the runs with that key.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::columns::Row;
use super::results::RowOutcome;
use crate::error::Result;
use crate::model::run::journal::StoredRun;
use crate::model::run::report::Report;
use crate::model::script::arguments::Args;
use crate::model::to_json;
use crate::steps::is_going;
use crate::store::Store;

/// What to do with a row.
pub(super) enum Plan {
    Run { key: Option<String> },
    Report(Box<RowOutcome>),
}

/// Each row's identity, which does not depend on its place in the file. Equal rows are told apart by a count.
/// Keys are stored, so the recipe must never change.
pub(super) fn identities(rows: &[Row], flow: &str, origin: &str, round: Option<&str>) -> Vec<String> {
    let mut seen: HashMap<&Args, usize> = HashMap::new();
    let identify = |args| {
        let count = *seen.entry(args).and_modify(|count| *count += 1).or_default();
        format!("row1:{:x}", Sha256::digest(to_json((flow, origin, round, args, count)).to_string()))
    };
    rows.iter().map(|row| &row.args).map(identify).collect()
}

/// Each try of a row has a key of its own, and the last try decides. Two processes that come to the same row
/// choose the same key, which lets only one of them run it.
pub(super) fn plan(store: &Store, row: &Row, identity: &str, redo: bool) -> Result<Plan> {
    let (mut tries, mut last) = (0, None);
    while let Some(run) = store.run_with_key(&format!("{identity}:{tries}"))? {
        (tries, last) = (tries + 1, Some(run));
    }
    Ok(match last.filter(|run| is_going(run) || !(redo || left_no_trace(run))) {
        Some(run) => Plan::Report(Box::new(RowOutcome::of_earlier(row.line, run))),
        None => Plan::Run { key: Some(format!("{identity}:{tries}")) },
    })
}

fn left_no_trace(run: &StoredRun) -> bool {
    !run.report.as_ref().is_some_and(Report::is_done)
        && !run.steps.iter().any(|step| step.line.may_have_changed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_key_stays_the_same() {
        let row =
            Row { line: 2, args: [("item".to_owned(), "mop".to_owned())].into(), input: Default::default() };
        assert_eq!(
            identities(&[row], "order", "https://shop.test", None),
            ["row1:801516683d8abc546888454fc6a8b416a44092dbac60bdb4a0be706263c94198"]
        );
    }
}
