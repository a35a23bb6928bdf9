//! `wellworn runs`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};
use wellworn::Session;

use crate::{CommandResult, Failure, Status};

#[derive(Subcommand)]
pub enum Runs {
    /// List the latest runs; one that is still going has the outcome `running`
    List {
        /// Only those of this flow, script or macro
        #[arg(long, visible_alias = "flow")]
        name: Option<String>,
        /// Only those that ended so
        #[arg(long, value_parser = ["running", "completed", "completed_with_warnings", "completed_with_errors", "halted"])]
        outcome: Option<String>,
        /// Only those since a date or a time in UTC, or in the last so long: 2026-01-31, 2h
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
        /// The most to list [default: 100]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Show one run's steps and its report
    Show {
        /// The run's id, from its report or from `runs list`
        run_id: String,
        /// Write a page that a person can read, to FILE or to standard output
        #[arg(long, value_name = "FILE", num_args = 0..=1)]
        html: Option<Option<PathBuf>>,
    },
}

impl Runs {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        let shown = match self {
            Self::List { name, outcome, since, limit } => session.host().call(
                "list_runs",
                json!({"name": name, "outcome": outcome, "since": since, "limit": limit}),
            )?,
            Self::Show { run_id, html: None } => session.host().call("show_run", json!({"runId": run_id}))?,
            Self::Show { run_id, html: Some(file) } => {
                write_page(session.run_page(run_id)?, file.as_deref())?
            }
        };
        // Showing a halted run is not a failure.
        Ok((shown, Status::Done))
    }
}

fn write_page(page: String, file: Option<&Path>) -> Result<Value, Failure> {
    let Some(file) = file else { return Ok(json!({"text": page})) };
    super::write(file, &page)?;
    Ok(json!({"text": format!("wrote {}", file.display()), "path": file.to_string_lossy()}))
}
