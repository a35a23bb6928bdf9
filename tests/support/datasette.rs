//! Datasette, as a real site whose database a test can change.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::python::{PythonSite, python};

/// The table `parts` of the database `stock`, until it is dropped.
pub struct Datasette {
    site: PythonSite,
    folder: TempDir,
}

fn command(folder: &TempDir) -> Command {
    let mut command = python("datasette_site.py", true);
    command.arg(folder.path().join("stock.db"));
    command
}

impl Datasette {
    pub fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        Self { site: PythonSite::start(&mut command(&folder)), folder }
    }

    pub fn url(&self, path: &str) -> String {
        self.site.url(path)
    }

    /// Runs a statement on the database itself, and gives its rows.
    pub fn sql(&self, statement: &str, values: &[&str]) -> Value {
        let ran = command(&self.folder).arg(statement).args(values).output().expect("Python runs");
        serde_json::from_slice(&ran.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&ran.stderr)))
    }
}
