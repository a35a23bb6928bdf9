//! Idempotency keys. A key is bound to what was asked for, and a second use of it must ask for the same.

use serde::Serialize;

use super::history::{is_going, unfinished};
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::run::journal::StoredRun;
use crate::model::run::report::Report;
use crate::model::script::arguments::Args;
use crate::model::script::step::Step;
use crate::steps::Workspace;
use crate::store::Store;

pub(crate) struct Key {
    pub(super) text: String,
    /// Hashes of the request. A new run stores the first, and an earlier run may hold any. Their recipes never change.
    requests: Vec<String>,
}

impl Key {
    pub fn new(text: String) -> Result<Self> {
        match text.trim().is_empty() {
            true => Err(Error::bad_input(
                "the idempotency key is empty. Give one that names this piece of work, or none.",
            )),
            false => Ok(Self { text, requests: Vec::new() }),
        }
    }

    /// For a request that names what it runs, so that it stays the same when the steps behind that name change.
    pub fn bound_to(mut self, request: impl Serialize) -> Self {
        self.requests.push(canonical::hash((&self.text, request)));
        self
    }

    /// For a request that is its steps.
    pub fn or_to_steps(mut self, from: usize, steps: &[Step], args: &Args) -> Self {
        self.requests.push(canonical::hash((&self.text, from, steps, args)));
        self
    }

    /// For a request that is its code.
    pub fn or_to_function(self, program: impl Serialize) -> Self {
        self.or_to_steps(0, &[], &[("request".to_owned(), canonical::hash(program))].into())
    }

    pub(super) fn request(&self) -> Option<String> {
        self.requests.first().cloned()
    }

    /// The run that has the key, unless the host has freed it.
    pub fn holder(&self, store: &Store) -> Result<Option<StoredRun>> {
        Ok(store.run_with_key(&self.text)?.filter(|run| !run.head.frees_key))
    }

    /// What a call is told in place of running, now that `first` has the key.
    pub fn answer(&self, first: &StoredRun) -> Result<Report> {
        if !first.head.request.as_ref().is_some_and(|request| self.requests.contains(request)) {
            return Err(Error::bad_input(format!(
                "this idempotency key was used by run {}, with other arguments. Use a new key for new work.",
                first.id
            )));
        }
        let mut report = first.report.clone().unwrap_or_else(|| unfinished(first, true));
        report.text = format!(
            "not run again: this is the report of run {}, which had this key\n{}",
            first.id, report.text
        );
        Ok(report)
    }
}

impl Workspace {
    /// Lets the next `resume` of the run send steps again, and frees its key if it wrote nothing.
    pub fn allow_redo(&mut self, run: &str) {
        self.redo = Some(run.to_owned());
        // A key that stays taken only keeps work from being done again.
        let freed = self.store().and_then(|store| store.free_key(run, is_going));
        freed.err().inspect(|error| tracing::warn!(%error, "the run's key was not freed"));
    }
}
