//! Browsers that a test has to itself: one whose exit it can wait for, one on a display, and a user's own.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Process, root};

/// A child process, which is ended with its own children when this is dropped.
pub struct Daemon(Child);

impl Daemon {
    /// Starts `command`, and gives the first line that it prints.
    pub fn start(command: &mut Command) -> (Self, String) {
        let child = command.process_group(0).stdout(Stdio::piped()).spawn();
        let mut daemon =
            Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}. Run scripts/setup.")));
        let mut line = String::new();
        BufReader::new(daemon.0.stdout.as_mut().expect("a pipe")).read_line(&mut line).expect("a line");
        assert!(!line.is_empty(), "{command:?} ended before it was ready");
        (daemon, line.trim().to_owned())
    }

    pub fn process(&self) -> Process {
        Process(self.0.id())
    }

    /// An X server with no screen, and its `DISPLAY`.
    pub fn display() -> (Self, String) {
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"])
            .stderr(Stdio::null());
        let (daemon, number) = Self::start(&mut command);
        (daemon, format!(":{number}"))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::TERM);
        let _ = self.0.wait();
    }
}

/// A browser with a window system.
pub fn full_browser() -> PathBuf {
    let found = on_path(&["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"]);
    found.expect("Chromium or Chrome on PATH: run scripts/setup")
}

/// The headless shell, if there is one.
pub fn quickest_browser() -> PathBuf {
    on_path(&["chromium-headless-shell", "chrome-headless-shell"]).unwrap_or_else(full_browser)
}

fn on_path(names: &[&str]) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = Vec::from_iter(std::env::split_paths(&path));
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|it| it.is_file())
}

/// An `executable` that no other test has, so that its browser is shared with none.
pub struct Launcher {
    folder: TempDir,
    exited: Receiver<()>,
}

impl Launcher {
    /// `settings` are for the browser's environment. `EXTRA` is one more flag.
    pub fn new(settings: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let browser = full_browser().display().to_string();
        let settings = [("BROWSER", browser.as_str())].into_iter().chain(settings.iter().copied());
        let script: String = settings.map(|(name, value)| format!("export {name}='{value}'\n")).collect();
        fs::write(folder.path().join("settings"), script).expect("a writable folder");
        // A script written now could not be run while another thread's fork still held it open.
        std::os::unix::fs::symlink(root().join("tests/support/browser.sh"), folder.path().join("browser"))
            .expect("a link");
        let alive = folder.path().join("alive");
        assert!(Command::new("mkfifo").arg(&alive).status().expect("mkfifo").success());
        let (exit, exited) = mpsc::channel();
        std::thread::spawn(move || {
            while File::open(&alive).and_then(|mut pipe| io::copy(&mut pipe, &mut io::sink())).is_ok()
                && exit.send(()).is_ok()
            {}
        });
        Self { folder, exited }
    }

    pub fn executable(&self) -> Option<PathBuf> {
        Some(self.folder.path().join("browser"))
    }

    /// What the browser was last started with. Empty if it never was.
    pub fn flags(&self) -> Vec<String> {
        fs::read_to_string(self.folder.path().join("flags"))
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn profile(&self) -> PathBuf {
        self.flags().iter().find_map(|flag| flag.strip_prefix("--user-data-dir=")).expect("a profile").into()
    }

    /// Has this line of shell run before the browser does. `$here/alive` is what [`Self::await_exit`] watches.
    pub fn run_first(&self, line: &str) {
        let settings = File::options().append(true).open(self.folder.path().join("settings"));
        settings.and_then(|mut settings| writeln!(settings, "{line}")).expect("a writable folder");
    }

    /// The one that leads the browser's group.
    pub fn process(&self) -> Process {
        let pid = fs::read_to_string(self.folder.path().join("pid")).expect("a started browser");
        Process(pid.trim().parse().expect("an id"))
    }

    /// Ends the browser as a crash would.
    pub fn kill(&self) {
        let group = Pid::from_raw(self.process().0 as i32).expect("an id");
        kill_process_group(group, Signal::KILL).expect("a running browser");
    }

    /// Waits until every process of the browser has gone.
    pub fn await_exit(&self) {
        self.exited.recv_timeout(Duration::from_secs(60)).expect("the browser to exit");
    }
}

/// A browser that was started with a debugging port, as a user would start one.
pub struct UsersBrowser {
    process: Daemon,
    pub socket: String,
    /// `127.0.0.1:PORT`.
    pub address: String,
    profile: TempDir,
}

impl UsersBrowser {
    pub fn start() -> Self {
        Self::in_profile(TempDir::new().expect("a temporary folder"), &[])
    }

    pub fn in_profile(profile: TempDir, flags: &[String]) -> Self {
        Self::under(&[], profile, flags)
    }

    /// As on another machine, it has a `folder` of its own in place of this one's. `None` where that cannot be had.
    pub fn apart_from(folder: &Path) -> Option<Self> {
        let cover = r#"mount -t tmpfs tmpfs "$0" && exec "$@""#;
        let wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", cover, folder.to_str()?];
        let works = Command::new(wrapper[0]).args(&wrapper[1..]).arg("true").output().ok()?.status.success();
        works.then(|| Self::under(&wrapper, TempDir::new().expect("a temporary folder"), &[]))
    }

    fn under(wrapper: &[&str], profile: TempDir, flags: &[String]) -> Self {
        let (process, socket) = Self::launch(wrapper, profile.path(), flags);
        let address = socket.split('/').nth(2).expect("a host").to_owned();
        Self { process, socket, address, profile }
    }

    pub fn processes(&self) -> Vec<Process> {
        self.process.process().family()
    }

    /// Ends it as a crash would, and gives its profile.
    pub fn kill(self) -> TempDir {
        self.processes().into_iter().for_each(|process| process.signal(Signal::KILL));
        self.profile
    }

    fn launch(wrapper: &[&str], profile: &Path, flags: &[String]) -> (Daemon, String) {
        let mut command = Command::new("sh");
        command
            .args(["-c", r#""$@" 2>&1 | { grep -m1 -o 'ws://.*'; cat >/dev/null; }"#, "sh"])
            .args(wrapper)
            .arg(full_browser());
        command.args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--remote-debugging-port=0",
            "--password-store=basic",
        ]);
        command.args([
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "about:blank",
        ]);
        // Its own temporary files then go with the profile.
        command.env("TMPDIR", profile).args(flags);
        Daemon::start(command.arg(format!("--user-data-dir={}", profile.display())))
    }

    pub fn profile(&self) -> &Path {
        self.profile.path()
    }

    fn ask(&self, method: &str, path: &str) -> Value {
        serde_json::Deserializer::from_reader(self.request(method, path))
            .into_iter()
            .next()
            .expect("a body")
            .expect("JSON")
    }

    /// The answer's body.
    fn request(&self, method: &str, path: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.address).expect("the browser to be running");
        let request = format!("{method} {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.address);
        stream.write_all(request.as_bytes()).expect("a sent request");
        let mut reader = BufReader::new(stream);
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
        reader
    }

    /// Opens a tab as its user would, and gives its id.
    pub fn open(&self, url: &str) -> String {
        self.ask("PUT", &format!("/json/new?{url}"))["id"].as_str().expect("an id").to_owned()
    }

    /// Closes every other tab, and waits until they have gone.
    pub fn close_tabs_but(&self, kept: &str) {
        // The browser drops a request to close a tab whose page is just arriving.
        while let Some(tab) = self.tabs().into_iter().find(|tab| tab != kept) {
            self.request("GET", &format!("/json/close/{tab}"));
        }
    }

    /// The ids of its tabs, sorted.
    pub fn tabs(&self) -> Vec<String> {
        let targets = self.ask("GET", "/json/list");
        let pages = targets.as_array().expect("a list").iter().filter(|target| target["type"] == "page");
        let mut ids: Vec<_> = pages.map(|page| page["id"].as_str().expect("an id").to_owned()).collect();
        ids.sort();
        ids
    }
}
