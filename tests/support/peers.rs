//! Runs a job of `peers.js`.

use std::process::Command;

use crate::root;

/// What the job printed.
pub fn peer(job: &str, args: &[&str]) -> String {
    let output = Command::new("node").arg(root().join("tests/support/peers.js")).arg(job).args(args).output();
    let output = output.expect("Node.js on PATH");
    assert!(output.status.success(), "{}\nRun scripts/setup node.", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
