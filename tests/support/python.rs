//! Sites that are written in Python.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::root;

/// Runs a script of `tests/`. With `other_sites`, it sees the packages of `sites.txt` first.
pub fn python(script: &str, other_sites: bool) -> Command {
    let mut command = Command::new(root().join(".venv/bin/python"));
    command.arg(root().join("tests").join(script)).stdin(Stdio::null());
    command.envs(other_sites.then(|| ("PYTHONPATH", root().join(".venv/sites"))));
    command
}

/// A server that prints "ready PORT", until it is dropped.
pub struct PythonSite {
    process: Child,
    pub port: u16,
}

impl PythonSite {
    pub fn start(command: &mut Command) -> Self {
        let spawned = command.stdout(Stdio::piped()).spawn();
        let mut process =
            spawned.unwrap_or_else(|error| panic!("{command:?}: {error}. Run `scripts/setup python`."));
        let mut output = BufReader::new(process.stdout.take().expect("stdout is piped"));
        // Built before anything else can panic, so that a failed start still ends the process.
        let mut site = Self { process, port: 0 };
        let mut line = String::new();
        output.read_line(&mut line).expect("the site's first line");
        let port = line.trim().strip_prefix("ready ").and_then(|port| port.parse().ok());
        site.port = port.expect("the site did not start. Run `scripts/setup python`.");
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

impl Drop for PythonSite {
    fn drop(&mut self) {
        // SIGTERM lets it remove its database, which `Child::kill` would not.
        #[cfg(unix)]
        let _ = {
            use rustix::process::{Pid, Signal, kill_process};
            kill_process(Pid::from_child(&self.process), Signal::TERM)
        };
        #[cfg(not(unix))]
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
