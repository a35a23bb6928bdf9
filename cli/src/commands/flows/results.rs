//! `--results`: what came of each row, as a CSV file for a spreadsheet.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;
use wellworn::Code;

use crate::Failure;

const COLUMNS: [&str; 5] = ["line", "status", "runId", "code", "error"];

pub struct Results<'a>(&'a Path);

impl<'a> Results<'a> {
    /// Finds out before any row runs that the file can be written. What it holds stays until there is more.
    pub fn reserve(path: &'a Path, rows: &Path) -> Result<Self, Failure> {
        let results = Self(path);
        if path.canonicalize().is_ok_and(|path| rows.canonicalize().is_ok_and(|rows| rows == path)) {
            let message = "--results would replace the file of rows. Give another name.".to_owned();
            return Err(Failure::new(Code::BadInput, message));
        }
        File::options().create(true).append(true).open(path).map_err(|error| results.failure(&error))?;
        Ok(results)
    }

    pub fn write(&self, summary: &Value) -> Result<(), Failure> {
        let rows = summary["rows"].as_array().map(Vec::as_slice).unwrap_or_default();
        let outputs: BTreeSet<&String> =
            rows.iter().filter_map(|row| row["outputs"].as_object()).flat_map(|it| it.keys()).collect();
        let mut inputs = Vec::new();
        for heading in rows.iter().filter_map(|row| row["input"].as_object()).flat_map(|it| it.keys()) {
            inputs.extend((!inputs.contains(&heading)).then_some(heading));
        }
        let is_dry = rows.iter().any(|row| row["wouldSend"].is_array());
        let later = Vec::from_iter(["message"].into_iter().chain(is_dry.then_some("wouldSend")));
        let write = || {
            let mut file = File::create(self.0)?;
            // Without it, Excel takes the file for the system's code page.
            file.write_all("\u{feff}".as_bytes())?;
            // Where the separator is a semicolon, one in a bare value would start a cell.
            let mut table = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(file);
            let headings = outputs.iter().map(|name| format!("outputs.{name}"));
            let headings = headings.chain(later.iter().map(|key| (*key).to_owned()));
            let headings = headings.chain(inputs.iter().map(|name| format!("input.{name}")));
            table.write_record(COLUMNS.map(str::to_owned).into_iter().chain(headings))?;
            for row in rows {
                let values = outputs.iter().map(|name| main_part(&row["outputs"][name]));
                let values = values
                    .chain(later.iter().map(|key| &row[key]))
                    .chain(inputs.iter().map(|name| &row["input"][name]));
                table.write_record(COLUMNS.iter().map(|key| &row[key]).chain(values).map(cell))?;
            }
            table.flush()
        };
        write().map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Failure {
        let message = format!("cannot write {}: {error}", self.0.display());
        Failure::new(Code::Storage, message)
    }
}

fn main_part(result: &Value) -> &Value {
    ["rows", "value", "text"].iter().find_map(|key| result.get(key)).unwrap_or(result)
}

/// Text that a spreadsheet would run as a formula gets an apostrophe.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
