//! `wellworn flows run --rows`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use wellworn::{Rows, Session};

use super::replay::Replay;
use super::results::Results;
use super::{judged, object};
use crate::CommandResult;
use crate::commands::interrupt::catch_interrupt;

#[derive(Args)]
pub struct RowArgs {
    /// Run it for each row of a CSV, JSON Lines or .xlsx file; a second run repeats no write, unless it has a new --idempotency-key
    #[arg(long, value_name = "FILE")]
    pub rows: Option<PathBuf>,
    /// With --rows: how many rows run at once
    #[arg(long, value_name = "N", requires = "rows", default_value_t = 1)]
    jobs: usize,
    /// With --rows and no browser: the most requests a second, or 0 for no limit [default: 20]
    #[arg(long, value_name = "N", requires = "rows")]
    rate: Option<u32>,
    /// With --rows: run the rows on these lines even if they may have written
    #[arg(long, value_name = "LINE", requires = "rows", value_delimiter = ',')]
    redo: Vec<usize>,
    /// With --rows: also write each row's values, status and outputs to this CSV file
    #[arg(long, value_name = "FILE", requires = "rows")]
    results: Option<PathBuf>,
}

impl RowArgs {
    pub(super) fn run(&self, session: &Session, replay: &Replay) -> CommandResult {
        // Refuses an argument that is given twice.
        object(&replay.args)?;
        let mut rows = Rows::new(&replay.name, self.rows.clone().unwrap_or_default());
        (rows.jobs, rows.redo, rows.args) =
            (self.jobs, self.redo.clone(), replay.args.iter().cloned().collect());
        (rows.origin, rows.idempotency_key) = (replay.origin.clone(), replay.idempotency_key.clone());
        (rows.dry_run, rows.approved) = (replay.dry_run, replay.approved.clone());
        rows.engine = replay.engine;
        rows.rate = self.rate.unwrap_or(rows.rate);

        let results = self.results.as_deref().map(|file| Results::reserve(file, &rows.file)).transpose()?;

        // The rows under way finish, so that none is left in doubt.
        let (bar, interrupted) = (ProgressBar::no_length(), catch_interrupt());
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rows, {eta} left");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let summary = session.run_rows(&rows, |row| {
            show(&bar, row);
            if interrupted.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        bar.finish_and_clear();
        let summary = summary?;
        // The rows have run, and the caller must hear how, whatever becomes of the file.
        if let Some(Err(failure)) = results.map(|results| results.write(&summary)) {
            eprintln!("error: {}", failure.message);
            return Ok((summary, failure.status));
        }
        judged(summary)
    }
}

/// With no terminal there is no bar, and a log gets a line for each row.
fn show(bar: &ProgressBar, row: &Value) {
    let [finished, total, line] = ["finished", "total", "line"].map(|key| row[key].as_u64().unwrap_or(0));
    bar.set_length(total);
    bar.set_position(finished);
    if bar.is_hidden() {
        let status = row["status"].as_str().unwrap_or_default();
        let _ = writeln!(io::stderr(), "{finished}/{total} line {line}: {status}");
    } else if row["error"].is_string() {
        bar.println(wellworn::model_text(row));
    }
}
