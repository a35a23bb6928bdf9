//! Flows as source code for other programs.

mod expressions;
mod playwright;
mod stubs;

use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use playwright::playwright;
pub(crate) use stubs::stubs;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ExportFormat")]
pub(crate) enum Format {
    /// The flow's own file.
    #[default]
    Json,
    /// A Node script that needs only `playwright-core`.
    Playwright,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Language")]
pub(crate) enum Language {
    Python,
    Typescript,
}

/// A string literal of JavaScript and of Python.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Gives out names that source code can have, and no name twice.
struct Names(Vec<String>);

impl Names {
    fn avoiding(taken: &str) -> Self {
        Self(taken.split_whitespace().map(str::to_owned).collect())
    }

    fn take(&mut self, wanted: impl ToString) -> String {
        let mut name = wanted.to_string().replace(|c: char| !c.is_alphabetic() && !c.is_ascii_digit(), "_");
        if !name.starts_with(char::is_alphabetic) {
            name.insert(0, 'n');
        }
        while self.0.contains(&name) {
            name.push('_');
        }
        self.0.push(name.clone());
        name
    }
}

const JAVASCRIPT_WORDS: &str = "arguments await break case catch class const continue debugger default delete do else \
    enum eval export extends false finally for function if implements import in instanceof interface let new null \
    package private protected public return static super switch this throw true try typeof var void while with yield";
