//! Playwright, in a Node process that lasts for the whole benchmark and times itself.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use wellworn_tests::root;

pub struct Peer {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Peer {
    /// Launches `browser`, and gives the versions of `browser`, `playwright` and `node`, and the `cpu`.
    pub fn start(browser: &str) -> (Self, Value) {
        let mut process = Command::new("node")
            .arg(root().join("benches/versus/peer.mjs"))
            .arg(browser)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("node: {error}. Run `scripts/setup node`."));
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let mut peer = Self { process, replies };
        let versions = peer.reply();
        (peer, versions)
    }

    /// Runs a script of `scripts.mjs` in a fresh context. Gives its time, and the text that it read.
    pub fn run(&mut self, script: &str, args: Value) -> (Duration, String) {
        let requests = self.process.stdin.as_mut().expect("stdin is piped");
        writeln!(requests, "{}", json!({"script": script, "args": args})).expect("Node takes the request");
        let reply = self.reply();
        let time = Duration::from_secs_f64(reply["ms"].as_f64().expect("a time") / 1e3);
        (time, reply["text"].as_str().unwrap_or_default().to_owned())
    }

    fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).expect("Node's output is readable");
        serde_json::from_str(&line).expect("Playwright stopped; its error is above")
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, at which it closes its browser.
        let _ = self.process.wait();
    }
}
