//! `wellworn mcp` behind an official client, which a relay in `tests/agents/` lets a test drive.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use wellworn_tests::root;

#[derive(Debug, Clone, Copy)]
pub enum Sdk {
    Python,
    TypeScript,
}

/// Before 2026-07-28 a server asks the person by a request of its own, and since then by a result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Era {
    Handshake,
    Stateless,
}

pub struct Client {
    relay: Child,
    lines: BufReader<ChildStdout>,
    /// The server's `tools` and `instructions`.
    pub met: Value,
}

/// A tool's result, with the `progress` and the `questions` that came on the way.
#[derive(Debug)]
pub struct Told {
    pub text: String,
    pub whole: Value,
}

impl Client {
    /// `server` gives the command, its folder and its environment. With `asks`, the client has elicitation.
    pub fn start(sdk: Sdk, era: Era, asks: bool, server: &Command) -> Self {
        let (program, relay) = match sdk {
            Sdk::Python => (root().join(".venv/agents/bin/python"), "tests/agents/relay.py"),
            Sdk::TypeScript => ("node".into(), "tests/agents/relay.mjs"),
        };
        let mut command = Command::new(program);
        command.arg(root().join(relay)).arg(if era == Era::Handshake { "legacy" } else { "auto" });
        command.arg(if asks { "asks" } else { "mute" }).arg(server.get_program()).args(server.get_args());
        // Otherwise each start compiles the client again.
        command.env_remove("PYTHONDONTWRITEBYTECODE");
        for (name, value) in server.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.current_dir(server.get_current_dir().unwrap()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut relay = command.spawn().expect("the client. Run `scripts/setup agents`");
        let mut client =
            Self { lines: BufReader::new(relay.stdout.take().unwrap()), relay, met: Value::Null };
        client.met = client.read();
        assert_eq!(client.met["version"].as_str() >= Some("2026-07-28"), era == Era::Stateless);
        client
    }

    pub fn over_http(sdk: Sdk, era: Era, url: &str, token: &str) -> Self {
        Self::start(sdk, era, false, Command::new(url).arg(token).current_dir(root()))
    }

    fn read(&mut self) -> Value {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the client to answer")
    }

    /// `order` has `tool` and `arguments`, and may have the person's `answers` or `cancelAfter` so many steps.
    pub fn send(&mut self, order: Value) -> Told {
        writeln!(self.relay.stdin.as_ref().unwrap(), "{order}").unwrap();
        let whole = self.read();
        let texts = whole["content"].as_array().into_iter().flatten().filter_map(|it| it["text"].as_str());
        Told { text: texts.collect::<Vec<_>>().join("\n"), whole }
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Told {
        let told = self.send(json!({"tool": tool, "arguments": arguments}));
        assert_eq!(told.whole["isError"], false, "{}", told.text);
        told
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, words: &str) {
        let Told { text, whole } = self.send(json!({"tool": tool, "arguments": arguments}));
        assert!(whole["isError"] == true && text.contains(words), "{words} is not in {text}");
    }

    /// Closes the client, as its program would.
    pub fn close(mut self) {
        assert!(self.relay.wait().unwrap().success());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.relay.wait();
    }
}
