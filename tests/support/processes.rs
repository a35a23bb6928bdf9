//! What Linux tells of processes.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

#[derive(Clone, Copy)]
pub struct Process(pub u32);

impl Process {
    pub fn current() -> Self {
        Self(std::process::id())
    }

    /// It and all that it started, at any remove, less those that have ended.
    pub fn family(self) -> Vec<Self> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0)).into_iter().flatten().flatten();
        let lists: Vec<_> =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
        let children = lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|id| id.parse().ok());
        let alive = Some(self).filter(|_| !self.read("cmdline").is_empty());
        alive.into_iter().chain(children.flat_map(|id| Self(id).family())).collect()
    }

    pub fn is_renderer(self) -> bool {
        self.read("cmdline").contains("--type=renderer")
    }

    pub fn has_argument(self, argument: &str) -> bool {
        self.read("cmdline").split(['\0', ' ']).any(|it| it == argument)
    }

    pub fn signal(self, signal: Signal) {
        let _ = kill_process(Pid::from_raw(self.0 as i32).expect("an id"), signal);
    }

    pub fn threads(self) -> usize {
        self.count("task")
    }

    pub fn descriptors(self) -> usize {
        self.count("fd")
    }

    /// Resident memory that is its own, and not a mapped file's.
    pub fn kilobytes(self) -> usize {
        let status = self.read("status");
        let figure = status.split_once("RssAnon:").and_then(|(_, rest)| rest.split_whitespace().next());
        figure.map_or(0, |figure| figure.parse().expect("a number"))
    }

    fn read(self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.0)).unwrap_or_default()
    }

    fn count(self, folder: &str) -> usize {
        fs::read_dir(format!("/proc/{}/{folder}", self.0)).expect("a running process").count()
    }
}
