//! A session that outlives each command.

mod commands;
mod journey;
mod lifetime;

use std::ops::Deref;

use crate::shell::{Ran, Shell, finish};

/// A shell whose sessions end with the test, even if it fails: a session ends when its link goes.
struct Terminal(Shell);

impl Terminal {
    fn new() -> Self {
        Self(Shell::new())
    }

    /// Runs a line as an agent would, with `wellworn` on the path.
    fn sh(&self, line: &str) -> Ran {
        let own = self.command(&[]);
        let folder = std::path::Path::new(own.get_program()).parent().unwrap();
        let mut command = std::process::Command::new("sh");
        command.args(["-c", line]).current_dir(&self.folder).env("WELLWORN_HOME", &self.home);
        finish(command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())))
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let ran = self.sh(line);
        assert_eq!(ran.status, 0, "{line}: {ran:?}");
        ran.out
    }

    /// Gives all that it printed.
    #[track_caller]
    fn fails(&self, line: &str, words: &str) -> String {
        let Ran { status, out, err } = self.sh(line);
        let said = out + &err;
        assert!(status != 0 && said.contains(words), "{line}: {status} {said}");
        said
    }
}

impl Deref for Terminal {
    type Target = Shell;

    fn deref(&self) -> &Shell {
        &self.0
    }
}

/// The ref on the first line that reads as `line` starts.
#[track_caller]
fn sees<'a>(page: &'a str, line: &str) -> &'a str {
    let mut lines = page.lines().filter_map(|it| it.split_once(' '));
    lines.find(|(_, rest)| rest.starts_with(line)).unwrap_or_else(|| panic!("no {line} in {page}")).0
}

/// The command that a failure ends with.
#[track_caller]
fn advice(said: &str) -> &str {
    said.trim_end().rsplit_once("\nnext: ").expect(said).1
}
