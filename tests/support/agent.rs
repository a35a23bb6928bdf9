//! A session with a home of its own, and calls that panic with the reason when they go otherwise than expected.

use std::ops::Deref;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use wellworn::{Code, Config, Error, Session};

pub struct Agent {
    session: Session,
    home: TempDir,
}

/// How a test that is run in more than one kind of browser gets each of its sessions.
pub type Start<'a> = &'a (dyn Fn() -> Agent + Sync);

/// `{"tool": …, "params": …}`.
pub fn step(tool: &str, params: Value) -> Value {
    json!({"tool": tool, "params": params})
}

impl Agent {
    pub fn start() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        let mut config = Config::default();
        config.home = Some(home.path().to_owned());
        configure(&mut config);
        Self { session: Session::new(config).expect("valid settings"), home }
    }

    /// An agent that has opened `url`.
    pub fn at(url: &str) -> Self {
        let agent = Self::start();
        agent.goto(url);
        agent
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    #[track_caller]
    pub fn goto(&self, url: &str) -> Value {
        self.ok("navigate", json!({"url": url}))
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, params: Value) -> Value {
        match self.session.call(tool, params) {
            Ok(result) => result,
            Err(error) => panic!("{}: {error}", error.code()),
        }
    }

    /// What a model would be shown of the result.
    #[track_caller]
    pub fn text(&self, tool: &str, params: Value) -> String {
        wellworn::model_text(&self.ok(tool, params))
    }

    #[track_caller]
    pub fn fails(&self, tool: &str, params: Value, code: Code) -> Error {
        match self.session.call(tool, params) {
            Err(error) if error.code() == code => error,
            other => panic!("expected {code} from {tool}, and got {other:?}"),
        }
    }

    /// Runs a batch that must complete, and gives its report.
    #[track_caller]
    pub fn batch(&self, steps: impl IntoIterator<Item = Value>) -> Value {
        let report = self.ok("batch", json!({"steps": Vec::from_iter(steps)}));
        assert_eq!(report["outcome"], "completed", "{}", wellworn::model_text(&report));
        report
    }

    #[track_caller]
    pub fn click(&self, text: &str) -> Value {
        self.ok("click", json!({"target": {"text": text}}))
    }

    #[track_caller]
    pub fn read(&self, css: &str) -> String {
        self.text("get_text", json!({"selector": css}))
    }

    #[track_caller]
    pub fn js(&self, code: &str) -> Value {
        self.ok("run_js", json!({"code": code}))["value"].take()
    }
}

impl Deref for Agent {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}
