//! A person's own Chrome, with the extension loaded. It has a debugging port too, but only for the test to play them.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use wellworn::Config;

use crate::{Agent, Devtools, Process, UsersBrowser, eventually};

pub struct OwnChrome {
    pub browser: UsersBrowser,
    /// Where the extension was installed.
    pub home: TempDir,
    installed: Value,
}

impl OwnChrome {
    /// `program` is the `wellworn` command.
    pub fn start(program: &str) -> Self {
        let [home, profile] = [(); 2].map(|()| TempDir::new().expect("a temporary folder"));
        let mut install = Command::new(program);
        install.args(["extension", "install", "--json", "--home"]).arg(home.path());
        let output = install.arg("--user-data-dir").arg(profile.path()).output().expect("the command");
        let installed = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        let preferences = json!({"download": {"default_directory": profile.path().join("Downloads")}});
        std::fs::create_dir(profile.path().join("Default")).expect("a writable folder");
        std::fs::write(profile.path().join("Default/Preferences"), preferences.to_string()).expect("a file");
        Self { browser: launch(profile, &installed), home, installed }
    }

    /// Kills it, does what is to be done meanwhile, and starts it again.
    pub fn restart(self, meanwhile: impl FnOnce()) -> Self {
        let profile = self.browser.kill();
        meanwhile();
        Self { browser: launch(profile, &self.installed), ..self }
    }

    pub fn downloads(&self) -> PathBuf {
        self.browser.profile().join("Downloads")
    }

    pub fn agent(&self) -> Agent {
        self.agent_with(|_| {})
    }

    /// It has a store of its own.
    pub fn agent_with(&self, configure: impl FnOnce(&mut Config)) -> Agent {
        Agent::with(|config| {
            config.browser.extension = true;
            self.share_with(config.home.as_ref().expect("a home"));
            configure(config);
        })
    }

    pub fn share_with(&self, home: &Path) {
        std::fs::create_dir_all(home).expect("a writable folder");
        std::os::unix::fs::symlink(self.home.path().join("extension"), home.join("extension"))
            .expect("a link");
    }

    pub fn address_of(&self, file: &str) -> String {
        format!("chrome-extension://{}/{file}", self.installed["id"].as_str().expect("an id"))
    }

    pub fn worker(&self) -> Devtools {
        let mut worker = Devtools::target(&self.browser.socket, &self.address_of("worker/main.js"));
        eventually("the worker to start", || {
            worker.eval("!!globalThis.chrome?.tabs").as_bool().filter(|it| *it)
        });
        worker
    }

    pub fn native_host(&self) -> Process {
        eventually("the native host", || {
            self.browser.processes().into_iter().find(|it| it.has_argument("host"))
        })
    }

    /// The addresses of its web pages, sorted.
    pub fn pages(&self) -> Vec<String> {
        let targets = Devtools::browser(&self.browser.socket).targets();
        let mut pages =
            Vec::from_iter(targets.into_iter().map(|(url, _)| url).filter(|it| it.starts_with("http")));
        pages.sort();
        pages
    }
}

fn launch(profile: TempDir, installed: &Value) -> UsersBrowser {
    let load = format!("--load-extension={}", installed["path"].as_str().expect("a path"));
    UsersBrowser::in_profile(profile, &[load, "--window-size=1280,800".to_owned()])
}
