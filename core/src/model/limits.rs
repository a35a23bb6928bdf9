//! How large things may be, and what is said past that. `docs/reference/limits.md` lists the same figures.

use std::fmt;

use serde_json::Value;

use crate::error::{Code, Error, Result};

const KB: u64 = 1 << 10;
const MB: u64 = 1 << 20;
const GB: u64 = 1 << 30;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limit {
    pub most: u64,
    /// What it counts.
    unit: &'static str,
    /// What is limited, as the subject of a sentence.
    subject: &'static str,
    advice: &'static str,
    code: Code,
}

const BYTES: &str = "bytes";

/// On what the caller gives.
const fn given(subject: &'static str, most: u64, unit: &'static str, advice: &'static str) -> Limit {
    Limit { most, unit, subject, advice, code: Code::BadInput }
}

/// On what a site gives.
const fn served(subject: &'static str, most: u64, unit: &'static str, advice: &'static str) -> Limit {
    Limit { code: Code::TooLarge, ..given(subject, most, unit, advice) }
}

/// A script, a flow, or any call's parameters.
pub(crate) const SCRIPT: Limit = given("the JSON", 16 * MB, BYTES, "Split it into several scripts or calls");
/// Under the 128 levels that `serde_json` reads, so that a recording of a call can be read back.
pub(crate) const NESTING: Limit =
    given("the JSON", 100, "levels of nesting", "Flatten it, or pass it as text");
pub(crate) const STEPS: Limit = given("the run", 50_000, "steps", "Split it into several runs");
pub(crate) const PASSES: Limit =
    given("the run", 10_000, "passes of loops", "Split the list over several runs");
pub(crate) const LOOP_DEPTH: Limit =
    given("the loop", 5, "levels of loops", "Move the inner ones to a flow of their own");
pub(crate) const CALL_DEPTH: Limit = given(
    "the call",
    5,
    "flows within flows",
    "Check that no flow calls itself, or call them one after another",
);
pub(crate) const FILLED: Limit =
    given("the text put in for the step's placeholders", 16 * MB, BYTES, "Use shorter values, or fewer");
pub(crate) const TEXT_FILE: Limit = given("the file", 128 * MB, BYTES, "Check the path, or split the file");
/// A class such as `\w` takes kilobytes to parse, before the compiled size can be known.
pub(crate) const PATTERN: Limit = given("the pattern", 32 * KB, BYTES, "Shorten it");
pub(crate) const COMPILED_PATTERN: Limit =
    given("the pattern, once compiled,", 4 * MB, BYTES, "Use smaller counts, or [a-z] in place of \\w");
pub(crate) const SELECTOR_NESTING: Limit = given("the selector", 100, "levels of brackets", "Simplify it");

const READ_WITH_CODE: &str = "Open a smaller page, or read this one with run_js";
pub(crate) const PAGE_ELEMENTS: Limit = served("the page", 1_000_000, "elements", READ_WITH_CODE);
/// Twice what HTML's parser builds, and well within the stack that the page script's walks have.
pub(crate) const PAGE_DEPTH: Limit = served("the page", 1000, "levels of nesting", READ_WITH_CODE);
pub(crate) const PAGE_TEXT: Limit =
    served("the text to read", 64_000_000, "characters", "Give a target that holds less");
pub(crate) const TABLE_CELLS: Limit = served(
    "the table, with its spans filled in,",
    1_000_000,
    "cells",
    "Use extract on its rows, with fields",
);

/// What the browser keeps of a tab's responses, in all and so of any one.
pub(crate) const KEPT_BODIES: Limit =
    served("the response, with those after it,", 32 * MB, BYTES, "Check its status, or use download");
/// The default of `Policy::max_download_bytes`.
pub(crate) const DOWNLOAD: Limit = served(
    "the download",
    8 * GB,
    BYTES,
    "It was not kept. Only the host can raise policy.max_download_bytes",
);
pub(crate) const CARRIED: Limit = given(
    "the upload to a browser on another machine",
    100 * MB,
    BYTES,
    "Nothing was uploaded. Use a browser on this one",
);
/// A body in a result is cut here, and not refused.
pub(crate) const SHOWN_BODY: usize = 256 << 10;

// A macro is stopped with a `SCRIPT_ERROR` that says where it had got to.
pub(crate) const MACRO_CODE: usize = 100_000;
pub(crate) const MACRO_STEPS: usize = 5000;
pub(crate) const MACRO_MEMORY: usize = 64 << 20;
pub(crate) const MACRO_STACK: usize = 1 << 20;
/// In bytes of JSON: a step's parameters, or the function's value.
pub(crate) const MACRO_MESSAGE: usize = 4 << 20;

impl Limit {
    /// The same limit, as the host has set it.
    pub fn at(self, most: u64) -> Self {
        Self { most, ..self }
    }

    pub fn check(self, amount: usize) -> Result<()> {
        if amount as u64 > self.most { Err(self.refusal()) } else { Ok(()) }
    }

    pub fn refusal(self) -> Error {
        Error::new(self.code, format!("{} is over the limit of {self}. {}.", self.subject, self.advice))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let divides =
            |(size, _): &(u64, _)| self.unit == BYTES && self.most.is_multiple_of(*size) && self.most > 0;
        let (size, unit) =
            [(GB, "GB"), (MB, "MB"), (KB, "KB")].into_iter().find(divides).unwrap_or((1, self.unit));
        let digits = (self.most / size).to_string();
        let thousands = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        write!(f, "{} {unit}", thousands.collect::<Vec<_>>().join(","))
    }
}

/// Refuses JSON that is too large or too deep. It comes before anything that recurses, as even cloning does.
pub(crate) fn check_json(json: &Value) -> Result<()> {
    fn weigh(value: &Value, depth: usize, bytes: &mut usize) -> Result<()> {
        // The least that it could take as text, so that what passed as a file passes here.
        *bytes += value.as_str().map_or(1, |text| text.len() + 2);
        SCRIPT.check(*bytes)?;
        let mut inside = |key: usize, inner| {
            *bytes += key;
            weigh(inner, depth + 1, bytes)
        };
        match value {
            Value::Array(items) => {
                NESTING.check(depth + 1).and_then(|()| items.iter().try_for_each(|item| inside(1, item)))
            }
            Value::Object(fields) => NESTING
                .check(depth + 1)
                .and_then(|()| fields.iter().try_for_each(|(key, field)| inside(key.len() + 4, field))),
            _ => Ok(()),
        }
    }
    weigh(json, 0, &mut 0)
}

/// As [`check_json`], for a value that is ours to drop: that recurses too, so a refused one is taken apart.
pub(crate) fn admit(json: Value) -> Result<Value> {
    let Err(refusal) = check_json(&json) else { return Ok(json) };
    let mut pending = vec![json];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.into_values()),
            _ => {}
        }
    }
    Err(refusal)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_docs_state_each_figure() {
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference/limits.md"))
                .unwrap();
        for (row, limit) in [
            ("A script", SCRIPT),
            ("Lists and objects", NESTING),
            ("A batch", STEPS),
            ("All the loops", PASSES),
            ("Loops inside", LOOP_DEPTH),
            ("Flows that call", CALL_DEPTH),
            ("What is put in", FILLED),
            ("Any other text file", TEXT_FILE),
            ("A regular expression or", PATTERN),
            ("The same, compiled", COMPILED_PATTERN),
            ("A CSS selector", SELECTOR_NESTING),
            ("A frame's document", PAGE_ELEMENTS),
            ("Its depth", PAGE_DEPTH),
            ("The text that", PAGE_TEXT),
            ("A table", TABLE_CELLS),
            ("The response bodies", KEPT_BODIES),
            ("A download", DOWNLOAD),
            ("An upload", CARRIED),
        ] {
            let is_stated =
                |line: &str| line.starts_with(&format!("| {row}")) && line.contains(&format!("| {limit} |"));
            assert!(page.lines().any(is_stated), "{row}: {limit}");
        }
    }

    #[test]
    fn json_passes_up_to_each_limit_and_no_further() {
        let nested = |levels| (0..levels).fold(json!(0), |inner, _| Value::Array(vec![inner]));
        assert!(admit(nested(100)).is_ok());
        for levels in [101, 1_000_000] {
            assert!(admit(nested(levels)).unwrap_err().to_string().contains("limit of 100 levels"));
        }
        let text = |bytes: u64| Value::from("a".repeat(bytes as usize - 2));
        assert!(admit(text(SCRIPT.most)).is_ok());
        assert!(admit(text(SCRIPT.most + 1)).unwrap_err().to_string().contains("limit of 16 MB"));
    }
}
