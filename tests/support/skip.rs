//! For a test that needs something which this machine lacks.

use std::fs::OpenOptions;
use std::io::{Write, stderr};

/// Says that the current test did not run: now, and in the list that `scripts/test` prints at its end.
pub fn skip(reason: &str) {
    let line = format!("SKIPPED {}: {reason}\n", std::thread::current().name().unwrap_or_default());
    // Not `eprint!`, which the harness would swallow.
    stderr().write_all(line.as_bytes()).expect("a standard error");
    if let Some(list) = std::env::var_os("WELLWORN_SKIPS") {
        let list = OpenOptions::new().append(true).open(list);
        list.and_then(|mut list| list.write_all(line.as_bytes())).expect("the list of skipped tests");
    }
}
