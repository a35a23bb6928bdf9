//! The facade: a session owns its tabs, its recording and a handle on the store.

mod doctor;
mod idle;

use std::sync::Arc;
use std::time::Duration;

use once_cell::sync::Lazy;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::flows::{self, Offer, Shown};
use crate::model::config::Config;
use crate::model::parse::parse;
use crate::model::recipe::recipe;
use crate::model::to_json;
use crate::page::{HumanWait, Settings, Tabs};
use crate::steps::{self, Catalogue, Vault, Workspace};
use crate::{store, task};
use idle::IdleWatch;

static CATALOGUE: Lazy<Catalogue> = Lazy::new(|| {
    let mut catalogue = Catalogue::default();
    steps::register(&mut catalogue);
    flows::register(&mut catalogue);
    task::register(&mut catalogue);
    catalogue
});

/// One agent's browser: its own tabs, cookies and secrets.
///
/// The browser starts on first use, is shared with this process's other sessions, and ends with the last of
/// them. Calls block, and those from several threads take turns.
pub struct Session {
    workspace: Arc<Mutex<Workspace>>,
    tabs: Arc<Tabs>,
    idle: Option<IdleWatch>,
}

impl Session {
    /// Checks the settings and reads the secrets. Nothing is started or written yet.
    pub fn new(config: Config) -> Result<Self> {
        config.check()?;
        let Config { home, secrets, secrets_file, secret_source, browser, page, policy } = config;
        let vault = Vault::load(secrets, secrets_file.as_deref(), secret_source)?;
        let idle_timeout = browser.idle_timeout;
        let workspace =
            Workspace::new(&CATALOGUE, Settings { home: store::home(home)?, browser, page, policy }, vault);
        let (tabs, workspace) = (workspace.tabs.clone(), Arc::new(Mutex::new(workspace)));
        let idle = idle_timeout.map(|timeout| IdleWatch::start(&workspace, timeout)).transpose()?;
        Ok(Self { workspace, tabs, idle })
    }

    /// Calls any tool by name. Give a model [`model_text`](crate::model_text) of the result.
    ///
    /// A run that halts is a report, and not an error.
    pub fn call(&self, tool: &str, params: Value) -> Result<Value> {
        self.with(|workspace| workspace.call(tool, params))
    }

    /// Every tool: its `name`, `description`, and the JSON Schemas of its `params` and `result`.
    pub fn tools() -> Vec<Value> {
        let describe = |tool: &steps::Declaration| {
            let (params, result) = (tool.schemas)();
            json!({"name": tool.name, "description": params.get("description"), "params": params, "result": result})
        };
        CATALOGUE.all().iter().map(describe).collect()
    }

    /// Calls `run_script` and stores the run as a finished task, for [`Self::compile_flows`].
    pub fn record_script(&self, intent: &str, params: Value) -> Result<Value> {
        self.with(|workspace| {
            let earlier = workspace.recorder.take();
            let report = task::begin(workspace, intent).and_then(|()| {
                // A store that cannot be opened should stop the run before it writes, not after.
                workspace.store()?;
                let report = workspace.call("run_script", params)?;
                task::end(workspace, report["outcome"] != "halted").map(|_| report)
            });
            workspace.recorder = earlier;
            report
        })
    }

    /// Compiles the finished tasks that have not been yet. Gives `flows`, and `skipped` with reasons.
    pub fn compile_flows(&self) -> Result<Value> {
        self.with(|workspace| flows::sweep(workspace).map(to_json))
    }

    /// Every stored flow, under `flows`.
    pub fn list_flows(&self) -> Result<Value> {
        self.with(|workspace| {
            let stored = workspace.store()?.flows()?;
            let offers: Vec<Offer> = stored.iter().map(|flow| Offer::new(flow, &workspace.vault.lock())).collect();
            let lines: Vec<String> = offers.iter().map(Offer::to_string).collect();
            Ok(json!({"text": if lines.is_empty() { "no flows".to_owned() } else { lines.join("\n") }, "flows": offers}))
        })
    }

    /// One flow with its steps, as a person should see it before approving it.
    pub fn show_flow(&self, name: &str) -> Result<Value> {
        self.with(|workspace| {
            Ok(to_json(Shown::new(workspace.store()?.flow(name)?, &workspace.vault.lock())))
        })
    }

    /// Lets a flow that writes be run. This is for a person or the host, and is not a tool.
    pub fn approve_flow(&self, name: &str) -> Result<()> {
        self.with(|workspace| {
            let store = workspace.store()?;
            store.approve_flow(&store.flow(name)?.flow)
        })
    }

    /// The `wait_for_human` step that is on, or that begins within `timeout`. It does not wait its turn, so
    /// another thread can ask while that step runs.
    pub fn human_wait(&self, timeout: Duration) -> Option<HumanWait> {
        self.tabs.handover.current(Deadline::after(timeout))
    }

    /// Ends the `wait_for_human` step that is on. If none is, it gives false and is not remembered.
    pub fn proceed(&self) -> bool {
        self.human_wait(Duration::ZERO).is_some_and(|wait| wait.proceed())
    }

    /// The latest runs on this store, newest first, under `runs`.
    pub fn list_runs(&self) -> Result<Value> {
        self.with(|workspace| steps::list_runs(workspace.store()?))
    }

    /// A run's report. For one whose process died, it is made from the journal.
    pub fn show_run(&self, id: &str) -> Result<Value> {
        self.with(|workspace| steps::show_run(workspace.store()?, id))
    }

    /// A run as one HTML page: steps, timings, verdicts, and the page at the failure.
    pub fn run_page(&self, id: &str) -> Result<String> {
        self.with(|workspace| steps::run_page(workspace.store()?, id))
    }

    /// Lets the next `resume` of this run send steps again. This is for a person or the host, and is not a tool.
    pub fn allow_redo(&self, id: &str) {
        self.with(|workspace| workspace.redo = Some(id.to_owned()));
    }

    /// A script in words, as Markdown: each step's Action, Verify, On Failure and Extract.
    pub fn recipe(script: &Value) -> Result<String> {
        parse(script).map(|script| recipe(&script))
    }

    /// Tries the store and the browser. Gives `ok`, and `checks` with what each found.
    pub fn doctor(&self) -> Value {
        self.with(doctor::examine)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let mut workspace = self.workspace.lock();
        let done = work(&mut workspace);
        self.idle.iter().for_each(IdleWatch::touch);
        done
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.idle.take();
        self.tabs.release(Error::new(Code::NoTab, "the session is closed."));
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("home", &self.tabs.settings.home).finish_non_exhaustive()
    }
}
