//! The stock Django admin, as a real site whose database a test can read.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use url::Url;

use crate::root;

/// The admin at `/admin/`, over a fresh database of 250 users, until it is dropped.
pub struct Django {
    process: Child,
    port: u16,
}

impl Django {
    pub const USERNAME: &str = "admin";
    pub const PASSWORD: &str = "correct-horse-9";

    pub fn start() -> Self {
        let python = root().join(".venv/bin/python");
        let mut process = Command::new(&python)
            .arg(root().join("tests/django_site.py"))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("{}: {error}. Run `scripts/setup python`.", python.display()));
        let mut output = BufReader::new(process.stdout.take().expect("stdout is piped"));
        // Built before anything else can panic, so that a failed start still ends the process.
        let mut django = Self { process, port: 0 };
        let mut line = String::new();
        output.read_line(&mut line).expect("Django's first line");
        let port = line.trim().strip_prefix("ready ").and_then(|port| port.parse().ok());
        django.port = port.expect("Django did not start. Run `scripts/setup python`.");
        django
    }

    pub fn origin(&self) -> String {
        self.url("")
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// `{count, total}` from the database, with `{email, first_name, is_staff}` if the user exists.
    pub fn probe(&self, username: &str) -> Value {
        self.get(&["probe", "user", username])
    }

    /// Every user's name and email, oldest first.
    pub fn users(&self) -> Vec<(String, String)> {
        serde_json::from_value(self.get(&["probe", "users"])).expect("a list of pairs")
    }

    fn get(&self, segments: &[&str]) -> Value {
        let mut url = Url::parse(&self.origin()).expect("a valid origin");
        url.path_segments_mut().expect("an HTTP URL").extend(segments);
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).expect("Django is listening");
        let request = format!("GET {} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n", url.path());
        let mut reply = String::new();
        stream.write_all(request.as_bytes()).expect("Django takes the request");
        stream.read_to_string(&mut reply).expect("Django replies");
        let json = reply.split_once("\r\n\r\n").and_then(|(_, body)| serde_json::from_str(body).ok());
        json.unwrap_or_else(|| panic!("{url} gave no JSON: {reply}"))
    }
}

impl Drop for Django {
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
