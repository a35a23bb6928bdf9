//! What came of each row, and of all of them.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Code, Error};
use crate::model::run::journal::StoredRun;
use crate::model::run::report::{Outcome, Report, StepLine, WouldSend};
use crate::model::text::{json_line, plural, quote};
use crate::model::values::main_part;
use crate::steps::is_going;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RowStatus")]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Done,
    /// An earlier run did it.
    AlreadyDone,
    /// It wrote nothing, or the site plainly refused it, so the next run tries it again.
    Failed,
    /// It did not finish and may have written, so it is not repeated.
    InDoubt,
    NotRun,
    /// It went as far as its first commit, which was stopped.
    DryRun,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Done, Self::AlreadyDone, Self::Failed, Self::InDoubt, Self::NotRun, Self::DryRun];
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Done => "done",
            Self::AlreadyDone => "already done",
            Self::Failed => "failed",
            Self::InDoubt => "in doubt",
            Self::NotRun => "not run",
            Self::DryRun => "dry run",
        })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RowOutcome")]
pub(super) struct RowOutcome {
    pub line: usize,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    pub outputs: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The row's own values, by heading.
    #[serde(default)]
    pub input: Map<String, Value>,
    /// The last thing that the site said to it, in its own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would_send: Option<Vec<WouldSend>>,
}

impl RowOutcome {
    pub fn not_run(line: usize) -> Self {
        let (run_id, outputs, code, error, warnings, input, message, would_send) = Default::default();
        Self {
            line,
            status: Status::NotRun,
            run_id,
            outputs,
            code,
            error,
            warnings,
            input,
            message,
            would_send,
        }
    }

    /// The main part of each output. One that has two names is given once.
    pub fn data(&self) -> Map<String, Value> {
        let is_first = |(i, (_, result)): &(usize, (_, &Value))| {
            self.outputs.values().take(*i).next_back() != Some(result)
        };
        self.outputs
            .iter()
            .enumerate()
            .filter(is_first)
            .map(|(_, (name, result))| (name.clone(), main_part(result)))
            .collect()
    }

    /// For a row whose run never began.
    pub fn of_error(line: usize, status: Status, error: &Error) -> Self {
        Self { status, code: Some(error.code()), error: Some(error.to_string()), ..Self::not_run(line) }
    }

    pub fn of_report(line: usize, report: Report) -> Self {
        let code = report.failure.as_ref().map(|failure| failure.code);
        let status = match report.steps.iter().any(StepLine::may_have_changed) {
            _ if report.is_done() && report.would_send.is_some() => Status::DryRun,
            _ if report.is_done() => Status::Done,
            false if code != Some(Code::Interrupted) => Status::Failed,
            _ => Status::InDoubt,
        };
        let message = report.steps.iter().rev().find_map(|step| step.message.clone());
        let error = report.failure.map(|failure| failure.error);
        let error = error.or_else(|| report.steps.into_iter().find_map(|step| step.error));
        Self {
            line,
            status,
            run_id: Some(report.run_id),
            outputs: report.outputs,
            code,
            error,
            warnings: report.warnings,
            input: Map::new(),
            message,
            would_send: report.would_send,
        }
    }

    /// For a row that is not run again.
    pub fn of_earlier(line: usize, run: StoredRun) -> Self {
        let cause =
            if is_going(&run) { "another process may still be running it." } else { "its run was cut off." };
        let outcome = match run.report {
            Some(report) => Self::of_report(line, report),
            None => Self::of_error(line, Status::InDoubt, &Error::new(Code::Interrupted, cause)),
        };
        let status = if outcome.status == Status::Done { Status::AlreadyDone } else { Status::InDoubt };
        Self { status, run_id: Some(run.id), ..outcome }
    }
}

impl fmt::Display for RowOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.status)?;
        if let Some(error) = &self.error {
            let run = self.run_id.as_ref().map(|id| format!(" (run {id})")).unwrap_or_default();
            return write!(f, "{run}: {}", error.lines().next().unwrap_or_default());
        }
        self.would_send.iter().flatten().try_for_each(|request| write!(f, ": {request}"))?;
        let data = self.data();
        if !data.is_empty() {
            write!(f, " {}", json_line(&data.into()))?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "; warning: {warning}"))
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RunRowsResult")]
pub(crate) struct Summary {
    text: String,
    outcome: Outcome,
    /// How many rows have each status.
    counts: Map<String, Value>,
    /// In the file's order.
    rows: Vec<RowOutcome>,
    ignored_columns: BTreeSet<String>,
    /// Why some rows were not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<Error>,
}

impl Summary {
    pub(super) fn new(
        rows: Vec<RowOutcome>,
        ignored_columns: BTreeSet<String>,
        stopped: Option<Error>,
    ) -> Self {
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let stopped = stopped.filter(|_| count(Status::NotRun) > 0);
        let outcome = match count(Status::Failed) + count(Status::InDoubt) {
            _ if stopped.is_some() => Outcome::Halted,
            0 => Outcome::Completed,
            _ => Outcome::CompletedWithErrors,
        };
        let ran = rows.iter().filter(|row| row.status != Status::NotRun);
        let mut lines: Vec<String> = ran.map(RowOutcome::to_string).collect();
        lines
            .extend(ignored_columns.iter().map(|column| format!("ignored the column {}", quote(column, 60))));
        lines.extend(stopped.iter().map(|why| format!("stopped: {why}")));
        let tally =
            Status::ALL.into_iter().filter(|it| count(*it) > 0).map(|it| format!("{} {it}", count(it)));
        lines.push(format!("{}: {}", plural(rows.len(), "row"), tally.collect::<Vec<_>>().join(", ")));
        let advice = [
            (
                count(Status::Failed) + count(Status::NotRun) > 0,
                "Run it again for the rows that failed or were not run.",
            ),
            (
                count(Status::InDoubt) > 0,
                "A row in doubt may have written, and is not repeated. Check the site, then use --redo LINE if it did not.",
            ),
            (count(Status::AlreadyDone) == rows.len(), "To do it all again, give a new --idempotency-key."),
        ];
        lines.extend(advice.into_iter().filter(|(applies, _)| *applies).map(|(_, advice)| advice.to_owned()));
        let name = |status: Status| heck::AsLowerCamelCase(status.to_string()).to_string();
        let counted =
            Status::ALL.into_iter().filter(|status| *status != Status::DryRun || count(*status) > 0);
        let counts = counted.map(|status| (name(status), count(status).into())).collect();
        Self { text: lines.join("\n"), outcome, counts, rows, ignored_columns, stopped }
    }
}
