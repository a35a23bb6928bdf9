//! Runs the current test again in a process of its own, for tests that count, limit or kill their process.

use std::process::Command;

const SETTING: &str = "WELLWORN_TEST_ALONE";

/// In that process, what it was told. In the test's first, nothing.
pub fn argument() -> Option<String> {
    std::env::var(SETTING).ok()
}

/// `wrapper` is a command that runs its remaining arguments.
pub fn command(wrapper: &[&str], argument: &str) -> Command {
    let test = std::thread::current().name().expect("a test's thread").to_owned();
    let mut command = Command::new("env");
    command.args(wrapper).arg(std::env::current_exe().expect("the test's program"));
    command.args(["--exact", &test, "--nocapture"]).env(SETTING, argument);
    command
}

/// Runs it to its end, which must be a pass, and gives what it printed.
#[track_caller]
pub fn pass(command: &mut Command) -> String {
    let output = command.output().expect("the test to start");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("1 passed"), "{}\n{said}", output.status);
    said
}
