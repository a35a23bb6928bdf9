//! What came of each row, and of all of them.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Code, Error};
use crate::model::changes::Effect;
use crate::model::run::journal::StoredRun;
use crate::model::run::report::{Outcome, Report};
use crate::model::text::{json_line, plural, quote};
use crate::steps::is_going;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "RowStatus")]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Done,
    /// An earlier run did it.
    AlreadyDone,
    /// It wrote nothing, so the next run tries it again.
    Failed,
    /// It did not finish and may have written, so it is not repeated.
    InDoubt,
    NotRun,
}

impl Status {
    const ALL: [Self; 5] = [Self::Done, Self::AlreadyDone, Self::Failed, Self::InDoubt, Self::NotRun];
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Done => "done",
            Self::AlreadyDone => "already done",
            Self::Failed => "failed",
            Self::InDoubt => "in doubt",
            Self::NotRun => "not run",
        })
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RowOutcome")]
pub(super) struct RowOutcome {
    pub line: usize,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<String>,
    outputs: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub(super) fn is_done(report: &Report) -> bool {
    report.outcome <= Outcome::CompletedWithWarnings
}

impl RowOutcome {
    pub fn not_run(line: usize) -> Self {
        let (run_id, outputs, code, error, warnings) = Default::default();
        Self { line, status: Status::NotRun, run_id, outputs, code, error, warnings }
    }

    /// For a row whose run never began.
    pub fn of_error(line: usize, status: Status, error: &Error) -> Self {
        Self { status, code: Some(error.code()), error: Some(error.to_string()), ..Self::not_run(line) }
    }

    pub fn of_report(line: usize, report: Report) -> Self {
        let code = report.failure.as_ref().map(|failure| failure.code);
        let status = match report.steps.iter().any(|step| step.effect == Effect::Write) {
            _ if is_done(&report) => Status::Done,
            false if code != Some(Code::Interrupted) => Status::Failed,
            _ => Status::InDoubt,
        };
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
        let main = |result: &Value| {
            ["rows", "value", "text"].iter().find_map(|key| result.get(key)).unwrap_or(result).clone()
        };
        let data: Map<String, Value> =
            self.outputs.iter().map(|(name, result)| (name.clone(), main(result))).collect();
        if !data.is_empty() {
            write!(f, " {}", json_line(&data.into()))?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "; warning: {warning}"))
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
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
        let counts = Status::ALL.into_iter().map(|status| (name(status), count(status).into())).collect();
        Self { text: lines.join("\n"), outcome, counts, rows, ignored_columns, stopped }
    }
}
