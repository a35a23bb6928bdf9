//! Runs the command against one home folder.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::Value;
use tempfile::TempDir;

pub struct Shell {
    pub home: PathBuf,
    pub folder: TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Shell {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { home: folder.path().join("my hömé"), folder }
    }

    pub fn at(home: &Path) -> Self {
        Self { home: home.to_owned(), ..Self::new() }
    }

    /// Writes a file in the working folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), content).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wellworn"));
        command
            .args(args)
            .current_dir(self.folder.path())
            .env("WELLWORN_HOME", &self.home)
            .env_remove("WELLWORN_SECRETS");
        command.stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        finish(&mut self.command(args))
    }

    /// Runs with `--json`, which must exit 0.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let ran = self.run(&[args, &["--json"]].concat());
        assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
        serde_json::from_str(&ran.out).unwrap()
    }

    /// Runs with a terminal for standard input, on which `answer` is typed.
    pub fn answer(&self, args: &[&str], answer: &str) -> Ran {
        let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let terminal =
            rustix::fs::open(ptsname(&keyboard, Vec::new()).unwrap(), flags, rustix::fs::Mode::empty())
                .unwrap();
        let mut keyboard = File::from(keyboard);
        writeln!(keyboard, "{answer}").unwrap();
        finish(self.command(args).stdin(terminal))
    }

    /// Every byte under the home folder.
    pub fn stored_bytes(&self) -> Vec<u8> {
        let (mut bytes, mut pending) = (Vec::new(), vec![self.home.clone()]);
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => _ = File::open(&path).unwrap().read_to_end(&mut bytes).unwrap(),
            }
        }
        bytes
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().expect("no signal"),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// For a test of proxies, which the test's own environment may name too.
pub fn without_proxies(command: &mut Command) -> &mut Command {
    let names = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];
    names.iter().fold(command, |command, name| command.env_remove(name).env_remove(name.to_uppercase()))
}
