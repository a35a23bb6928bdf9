//! `wellworn runs`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};
use wellworn::{Code, Session};

use crate::{CommandResult, Failure, Status};

#[derive(Subcommand)]
pub enum Runs {
    /// List the latest 100 runs; one that is still going has the outcome `running`
    List,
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
            Self::List => session.list_runs()?,
            Self::Show { run_id, html: None } => session.show_run(run_id)?,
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
    std::fs::write(file, page).map_err(|error| Failure {
        code: Code::Storage,
        message: format!("cannot write {}: {error}", file.display()),
        status: Status::Environment,
    })?;
    Ok(json!({"text": format!("wrote {}", file.display()), "path": file.to_string_lossy()}))
}
