//! What an official client would not send, or would not show.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use wellworn_tests::{Site, step};

use crate::shell::Shell;

struct Wire(Child, Lines<BufReader<ChildStdout>>);

impl Wire {
    fn start(shell: &Shell) -> Self {
        let mut server =
            shell.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut wire = Self(server, lines);
        let hello = super::hello();
        wire.send(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).to_string());
        wire.read();
        wire.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        wire
    }

    fn send(&self, line: impl AsRef<[u8]>) {
        self.0.stdin.as_ref().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn read(&mut self) -> Value {
        serde_json::from_str(&self.1.next().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

#[test]
fn a_request_that_cannot_be_parsed_is_answered_under_its_id() {
    let shell = Shell::new();
    let mut wire = Wire::start(&shell);
    let call = |id: u8, text: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"find","arguments":{{"text":{text}}}}}}}"#
        )
    };
    for (line, id, cause) in [
        (call(1, r#""\ud83d""#).into_bytes(), json!(1), "half of a character"),
        (call(2, &("[".repeat(200) + &"]".repeat(200))).into_bytes(), json!(2), "nesting"),
        (call(3, "NaN").into_bytes(), json!(3), "not valid JSON"),
        (
            call(4, "\"@\"").bytes().map(|it| if it == b'@' { 0xff } else { it }).collect(),
            json!(4),
            "not valid JSON",
        ),
        (br#"{"id": "five", "method": "ping"}"#.into(), json!("five"), "not one JSON-RPC request"),
        (b"[]".into(), Value::Null, "not one JSON-RPC request"),
    ] {
        wire.send(line);
        let answer = wire.read();
        assert!(answer["id"] == id && answer["error"]["message"].to_string().contains(cause), "{answer}");
    }
    wire.send(r#"{"jsonrpc": "2.0", "id": 9, "method": "ping"}"#);
    assert_eq!(wire.read(), json!({"jsonrpc": "2.0", "id": 9, "result": {}}));
}

#[test]
fn progress_rises_and_goes_on_while_a_person_is_awaited() {
    let (shell, site) = (Shell::new(), Site::start());
    let mut wire = Wire::start(&shell);
    let wait = step("wait_for_human", json!({"reason": "Sign in", "timeoutMs": 3_600_000}));
    let steps = [step("navigate", json!({"url": site.page("Hi")})), wait];
    let call = json!({"name": "batch", "arguments": {"steps": steps}, "_meta": {"progressToken": "p"}});
    wire.send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).to_string());
    let (mut last, mut since_the_step) = (0.0, None);
    while since_the_step != Some(2) {
        let told = wire.read();
        let progress = told["params"]["progress"].as_f64().unwrap_or_else(|| panic!("{told}"));
        assert!(progress > last, "{told}");
        last = progress;
        since_the_step =
            if told["params"]["message"] == "navigate: ok" { Some(0) } else { since_the_step.map(|n| n + 1) };
    }
}
