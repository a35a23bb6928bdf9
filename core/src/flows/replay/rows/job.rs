//! One of the sessions that run rows side by side.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::Rows;
use super::columns::Row;
use super::results::{RowOutcome, Status};
use crate::deadline::Deadline;
use crate::error::{Code, Error};
use crate::flows::replay::{Request, file};
use crate::model::changes::Effect;
use crate::model::run::report::Report;
use crate::model::script::arguments::Given;
use crate::plans::Pace;
use crate::steps::{Mode, Output, SharedSignIn, Workspace};

const CLOSING_TIME: Duration = Duration::from_secs(5);

pub(super) struct Job(Workspace);

impl Job {
    /// It has the settings and secrets of `model`, and tabs and cookies of its own.
    pub fn like(model: &Workspace, sign_in: SharedSignIn, pace: Pace) -> Self {
        let settings = (*model.tabs.settings).clone();
        let mut workspace = Workspace::new(model.catalogue, settings, model.vault.lock().clone());
        *workspace.state() = sign_in;
        *workspace.state() = pace;
        Self(workspace)
    }

    /// Gives the row's outcome, and a reason if no more rows should be tried.
    pub fn run(
        &mut self,
        rows: &Rows,
        Row { line, args, .. }: &Row,
        key: Option<String>,
    ) -> (RowOutcome, Option<Error>) {
        let (line, Rows { flow, origin, dry_run, .. }) = (*line, rows);
        let report = match &rows.approved {
            Some(approved) => {
                let args =
                    args.iter().map(|(name, value)| (name.clone(), Given(value.as_str().into()))).collect();
                file::run(
                    &mut self.0,
                    Path::new(flow),
                    approved,
                    Request { args, origin: origin.clone(), key, engine: rows.engine },
                    *dry_run,
                    false,
                )
            }
            None => {
                let params = json!({"name": flow, "args": args, "origin": origin, "idempotencyKey": key, "dryRun": dry_run, "engine": rows.engine});
                self.0.call("run_flow", params, Mode::default()).and_then(Output::take::<Report>)
            }
        };
        let report = report.or_else(|error| {
            error.run_id().and_then(|id| self.0.store().ok()?.run(id).ok()?.report).ok_or(error)
        });
        let report = match report {
            Ok(report) => report,
            // The flow is pending or quarantined, or there is no browser: the next row would fare no better.
            Err(error) => {
                let error = error.within(format_args!("line {line}"));
                return (RowOutcome::of_error(line, Status::NotRun, &error), Some(error));
            }
        };
        let last = report.steps.last().filter(|step| !step.ok);
        let is_refused = last.is_some_and(|step| step.effect == Effect::SignIn)
            || report.failure.as_ref().is_some_and(|failure| failure.code == Code::LoginFailed);
        self.tidy(report.is_done() && !dry_run);
        let locking_out =
            || Error::new(Code::LoginFailed, "signing in failed, and more tries could lock the account.");
        (RowOutcome::of_report(line, report), is_refused.then(locking_out))
    }

    /// A dialog, a half-filled form or a popup that one row left must not meet the next.
    fn tidy(&mut self, is_clean: bool) {
        let open = self.0.tabs.list();
        for tab in open.iter().filter(|_| !is_clean || open.len() > 1) {
            let _ = self.0.tabs.close(Some(&tab.id), Deadline::after(CLOSING_TIME));
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.tabs.release(Error::new(Code::NoTab, "the session is closed."));
    }
}
