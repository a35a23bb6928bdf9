//! Runs a flow for each row of a file, so that a second run repeats no write.

mod cells;
mod columns;
mod file;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod job;
mod keys;
mod objects;
mod page;
mod results;
mod table;
mod workbook;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::cancel::Cancel;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::memory::flow::SideEffects;
use crate::model::run::report::Engine;
use crate::model::text::pattern::parse_origin;
use crate::model::to_json;
use crate::plans::Pace;
use crate::steps::{SharedSignIn, Workspace};
use columns::{Columns, Row};
use job::Job;
use keys::Plan;
pub(crate) use page::page;
pub(crate) use results::Summary;
use results::{RowOutcome, Status};

const MOST_JOBS: usize = 64;
const POLITE_RATE: u32 = 20;
/// How often the calling thread looks up from waiting, to see whether it has been cancelled.
const GLANCE: Duration = Duration::from_millis(50);

/// A flow, and a file with a row for each time that it is to run. See [`Session::run_rows`](crate::Session::run_rows).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rows {
    /// The flow's name, or with `approved` the path of its file.
    pub flow: String,
    /// CSV or `.xlsx` with a header, or JSON Lines.
    pub file: PathBuf,
    /// How many rows run at once, each in a session of its own. Default: 1.
    pub jobs: usize,
    /// Arguments that every row gets.
    pub args: BTreeMap<String, String>,
    /// Run it on this origin, if the policy allows that.
    pub origin: Option<String>,
    /// Names this round of the work. Under a new key, rows that were done before are done again.
    pub idempotency_key: Option<String>,
    /// The lines of rows to run even if they have written, or may have.
    pub redo: Vec<usize>,
    /// Stop each row's first commit, and show it.
    pub dry_run: bool,
    /// The fingerprint that the flow's file had when a person approved it.
    pub approved: Option<String>,
    /// Rows in place of a file's. Each one's line is its place here, from 1.
    pub list: Option<Vec<Map<String, Value>>>,
    /// Default: [`Engine::Http`] once a person has allowed that.
    pub engine: Option<Engine>,
    /// With no browser: the most requests a second, of all jobs together. 0 is no limit. Default: 20.
    pub rate: u32,
}

impl Rows {
    /// One row at a time.
    pub fn new(flow: impl Into<String>, file: impl Into<PathBuf>) -> Self {
        let (args, origin, idempotency_key, redo, dry_run, approved, list) = Default::default();
        Self {
            flow: flow.into(),
            file: file.into(),
            jobs: 1,
            args,
            origin,
            idempotency_key,
            redo,
            dry_run,
            approved,
            list,
            engine: None,
            rate: POLITE_RATE,
        }
    }

    /// Rows that a program has, one at a time.
    pub fn of_list(flow: impl Into<String>, rows: Vec<Map<String, Value>>) -> Self {
        Self { list: Some(rows), ..Self::new(flow, "the list") }
    }

    fn read(&self, columns: &mut Columns) -> Result<Vec<Row>> {
        let Some(list) = &self.list else { return file::read(&self.file, columns) };
        let lines = Vec::from_iter(list.iter().map(|row| to_json(row).to_string()));
        file::parse(&lines.join("\n"), true, columns).map_err(|error| error.within(self.file.display()))
    }

    fn check(&self, rows: &[Row]) -> Result<()> {
        let stray = self.redo.iter().find(|line| rows.iter().all(|row| row.line != **line));
        Err(Error::bad_input(match stray {
            Some(line) => {
                format!("no row of {} starts on line {line}, so it cannot be redone.", self.file.display())
            }
            None if !(1..=MOST_JOBS).contains(&self.jobs) => format!("jobs must be from 1 to {MOST_JOBS}."),
            None if self.idempotency_key.as_ref().is_some_and(|key| key.trim().is_empty()) => {
                "the idempotency key is empty. Give one that names this round, or none.".to_owned()
            }
            None => return Ok(()),
        }))
    }
}

type OnRow<'a> = &'a mut dyn FnMut(&Value) -> ControlFlow<()>;

/// The rows' outcomes so far.
struct Tally<'a> {
    outcomes: Vec<RowOutcome>,
    finished: usize,
    stopped: Option<Error>,
    on_row: OnRow<'a>,
}

impl Tally<'_> {
    fn enter(&mut self, index: usize, mut outcome: RowOutcome) {
        outcome.input = std::mem::take(&mut self.outcomes[index].input);
        if outcome.status != Status::NotRun {
            self.finished += 1;
            let mut row = to_json(&outcome);
            (row["text"], row["finished"], row["total"]) =
                (outcome.to_string().into(), self.finished.into(), self.outcomes.len().into());
            if (self.on_row)(&row).is_break() {
                self.stop(Error::new(Code::Cancelled, "it was interrupted."));
            }
        }
        self.outcomes[index] = outcome;
    }

    fn stop(&mut self, why: Error) {
        self.stopped.get_or_insert(why);
    }
}

pub(crate) fn run(workspace: &mut Workspace, request: &Rows, on_row: OnRow) -> Result<Summary> {
    let flow = match &request.approved {
        Some(approved) => {
            super::file::open(Path::new(&request.flow), approved, workspace.catalogue)?.flow().clone()
        }
        None => workspace.store()?.flow(&request.flow)?.flow,
    };
    if flow.args.is_empty() {
        return Err(Error::bad_input(format!(
            "{} takes no arguments, so it has no use for rows.",
            flow.name
        )));
    }
    let mut columns = Columns::new(&flow.args, &request.args)?;
    let rows = request.read(&mut columns)?;
    request.check(&rows)?;
    let origin = parse_origin(request.origin.as_ref().unwrap_or(&flow.origin))?;
    let identities = keys::identities(&rows, &flow.name, &origin, request.idempotency_key.as_deref());
    let plan = |workspace: &mut Workspace, index: usize| match flow.side_effects {
        // What is read must be fresh, and reading twice does no harm.
        SideEffects::ReadOnly => Ok(Plan::Run { key: None }),
        SideEffects::Mutating => {
            let row = &rows[index];
            keys::plan(workspace.store()?, row, &identities[index], request.redo.contains(&row.line))
        }
    };
    let outcomes = rows
        .iter()
        .map(|row| RowOutcome { input: row.input.clone(), ..RowOutcome::not_run(row.line) })
        .collect();
    let mut tally = Tally { outcomes, finished: 0, stopped: None, on_row };
    dispatch(workspace, request, &rows, plan, &mut tally);
    match tally.stopped {
        Some(error) if tally.finished == 0 => Err(error),
        stopped => Ok(Summary::new(tally.outcomes, columns.ignored, stopped)),
    }
}

/// Hands each row to an idle job, until all are done or there is a reason to stop. Rows that are under way finish.
fn dispatch(
    workspace: &mut Workspace,
    request: &Rows,
    rows: &[Row],
    plan: impl Fn(&mut Workspace, usize) -> Result<Plan>,
    tally: &mut Tally,
) {
    let (call, cancel) = (Deadline::after(Duration::MAX), &Cancel::new());
    let (report, reports) = mpsc::channel();
    let (mut waiting, mut idle, mut busy) = (rows.iter().enumerate(), Vec::new(), 0);
    // The first row goes alone: with a wrong password, each job would otherwise spend a try on it.
    let (mut most, pace) = (1, Pace::of(request.rate));
    let sign_in = if request.jobs > 1 { SharedSignIn::among_sessions() } else { SharedSignIn::default() };
    std::thread::scope(|threads| {
        loop {
            if call.is_cancelled() {
                cancel.cancel();
                tally.stop(Error::new(Code::Cancelled, "it was cancelled."));
            }
            let has_room = busy < most && tally.stopped.is_none();
            match has_room
                .then(|| waiting.next())
                .flatten()
                .map(|(index, row)| (index, row, plan(workspace, index)))
            {
                Some((_, _, Err(error))) => tally.stop(error),
                Some((index, _, Ok(Plan::Report(outcome)))) => tally.enter(index, *outcome),
                Some((index, row, Ok(Plan::Run { key }))) => {
                    let (mut job, report) = (
                        idle.pop().unwrap_or_else(|| Job::like(workspace, sign_in.clone(), pace.clone())),
                        report.clone(),
                    );
                    busy += 1;
                    threads.spawn(move || {
                        // Its report must come whatever happens, or the wait for it would never end.
                        let ran =
                            catch_unwind(AssertUnwindSafe(|| cancel.run(|| job.run(request, row, key))));
                        let _ = report.send((job, index, ran));
                    });
                }
                None if busy == 0 => break,
                None => {
                    let Ok((job, index, ran)) = reports.recv_timeout(GLANCE) else { continue };
                    let (outcome, stop) = ran.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                    (busy, most) = (busy - 1, request.jobs);
                    idle.push(job);
                    stop.into_iter().for_each(|why| tally.stop(why));
                    tally.enter(index, outcome);
                }
            }
        }
    });
}
