//! What the store forgets, and when.

use super::Store;
use crate::error::Result;

const RECORDINGS_KEPT: i64 = 200;
const RUNS_KEPT: i64 = 2000;
const TRACES_KEPT: i64 = 50;
/// For how long a person can still look up what a run that did not complete may have written.
const DAYS_IN_DOUBT: u32 = 30;
/// Runs are pruned once in so many.
const RUNS_BETWEEN: i64 = 100;

impl Store {
    /// A task stays until it has been compiled.
    pub(super) fn prune_recordings(&self, newest: i64) -> Result<()> {
        let prune = "DELETE FROM recordings WHERE id <= ? AND (swept OR unprompted)";
        Ok(self.db.execute(prune, [newest - RECORDINGS_KEPT]).map(drop)?)
    }

    pub(super) fn prune_traces(&self, newest: i64) -> Result<()> {
        Ok(self.db.execute("DELETE FROM traces WHERE serial <= ?", [newest - TRACES_KEPT]).map(drop)?)
    }

    /// A run with a key stays for ever, with its journal: it is all that keeps its work from being done twice.
    pub(super) fn prune_runs(&self, newest: i64) -> Result<()> {
        if newest % RUNS_BETWEEN != 0 {
            return Ok(());
        }
        let last_old = newest - RUNS_KEPT;
        self.db.execute(
            "DELETE FROM runs WHERE serial <= ? AND idempotency_key IS NULL
             AND (unixepoch(started_at) < unixepoch() - ? * 86400
                  OR iif(json_valid(report), report ->> 'outcome' != 'halted', FALSE))",
            (last_old, DAYS_IN_DOUBT),
        )?;
        let lighten =
            "UPDATE runs SET screenshot = NULL WHERE serial > ? AND serial <= ? AND screenshot NOTNULL";
        Ok(self.db.execute(lighten, (last_old - RUNS_BETWEEN, last_old)).map(drop)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::changes::Effect;
    use crate::model::memory::recording::Recording;
    use crate::model::run::journal::{Head, Input, JournalStep};
    use crate::model::run::report::{Outcome, Report, StepLine};

    fn column(store: &Store, query: &str) -> Vec<String> {
        let mut query = store.db.prepare(query).unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    #[test]
    fn old_runs_go_unless_they_have_a_key_or_are_in_doubt() {
        let home = tempfile::tempdir().unwrap();
        let (store, head) = (Store::open(home.path()).unwrap(), Head::default());
        let click = JournalStep::of(
            0,
            StepLine::unfinished(&Default::default(), "click", Effect::Write),
            Input::Unknown,
        );
        for (id, key, outcome) in [
            ("completed", None, Some(Outcome::Completed)),
            ("halted", None, Some(Outcome::Halted)),
            ("halted long ago", None, Some(Outcome::Halted)),
            ("keyed long ago", Some("key"), Some(Outcome::Completed)),
            ("unended", None, None),
            ("unended long ago", None, None),
        ] {
            store.begin_run(id, key, &head).and_then(|_| store.journal(id, &click)).unwrap();
            let report = outcome.map(|outcome| Report { run_id: id.into(), outcome, ..Report::default() });
            report.iter().for_each(|report| store.end_run(&head, report, Some(b"jpeg")).unwrap());
        }
        let age = "UPDATE runs SET started_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now',
                                                         iif(id LIKE '%ago', '-31 days', '-29 days'))";
        store.db.execute(age, []).unwrap();
        let begin =
            |serial: i64| assert!(store.begin_run(&serial.to_string(), None, &head).unwrap().is_none());
        let journalled = || column(&store, "SELECT run FROM journal ORDER BY run");

        (7..RUNS_KEPT + RUNS_BETWEEN).for_each(begin);
        assert_eq!(journalled().len(), 6);
        begin(RUNS_KEPT + RUNS_BETWEEN);
        assert_eq!(journalled(), ["halted", "keyed long ago", "unended"]);
        assert_eq!(store.screenshot("halted").unwrap(), None);
        assert_eq!(store.begin_run("again", Some("key"), &head).unwrap().unwrap().id, "keyed long ago");
    }

    #[test]
    fn old_recordings_go_unless_they_are_tasks_to_be_compiled() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).unwrap();
        let add = |intent: &str, unprompted| {
            let recording =
                Recording { version: 1, intent: intent.into(), unprompted, ..Recording::default() };
            store.add_recording(&recording, true).unwrap()
        };
        let intents = || column(&store, "SELECT body ->> 'intent' FROM recordings ORDER BY id");
        add("waiting", false);
        store.mark_swept(add("compiled", false)).unwrap();
        add("unprompted", true);
        (3..RECORDINGS_KEPT).for_each(|_| _ = add("new", true));
        assert_eq!(intents()[..3], ["waiting", "compiled", "unprompted"]);
        (0..3).for_each(|_| _ = add("new", true));
        assert_eq!((&intents()[..2], intents().len()), (&["waiting".to_owned(), "new".to_owned()][..], 201));
    }
}
