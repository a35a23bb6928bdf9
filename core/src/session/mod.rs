//! The facade: a session owns its tabs, its recording and a handle on the store.

#[cfg(test)]
mod declarations;
mod doctor;
mod flows;
mod host;
mod idle;
mod install;
mod live_view;
mod macros;
mod progress;
mod registry;
mod rows;
mod sites;
mod task;
mod toolset;

use std::sync::Arc;
use std::time::Duration;

use once_cell::sync::Lazy;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::live_view::LiveView;
use crate::model::config::{self, Config, LiveViewPort};
use crate::model::limits::{admit, check_json};
use crate::model::parse::parse;
use crate::model::run::report::Outcome;
use crate::model::script::foreign::read_script;
use crate::model::script::recipe::recipe;
use crate::model::to_json;
use crate::steps::{self, Catalogue, Mode, Output, Vault, Workspace};
use crate::tab::{HumanWait, Routes, Settings, Tabs};
pub use host::Host;
use idle::IdleWatch;
pub use progress::Progress;

static CATALOGUE: Lazy<Catalogue> = Lazy::new(catalogue);

fn catalogue() -> Catalogue {
    let mut catalogue = Catalogue::default();
    steps::register(&mut catalogue);
    crate::plans::register(&mut catalogue);
    crate::flows::register(&mut catalogue);
    crate::macros::register(&mut catalogue);
    crate::sites::register(&mut catalogue);
    crate::task::register(&mut catalogue);
    crate::browser_tool::register(&mut catalogue);
    crate::goal::register(&mut catalogue);
    catalogue.watch(progress::Reporter);
    catalogue
}

/// One agent's browser: its own tabs, cookies and secrets.
///
/// The browser starts on first use, is shared with this process's other sessions, and ends with the last of
/// them. Calls block, and those from several threads take turns.
pub struct Session {
    workspace: Arc<Mutex<Workspace>>,
    tabs: Arc<Tabs>,
    idle: Option<IdleWatch>,
    live_view: Arc<LiveView>,
    flow_tools: toolset::FlowTools,
    raise_on_halt: bool,
}

impl Session {
    /// Checks the settings and reads the secrets. Nothing is started or written yet.
    pub fn new(config: Config) -> Result<Self> {
        Self::with_tools(&CATALOGUE, config)
    }

    fn with_tools(catalogue: &'static Catalogue, config: Config) -> Result<Self> {
        config.check()?;
        let Config {
            home,
            secrets,
            secrets_file,
            secret_source,
            browser,
            page,
            mut policy,
            goal,
            raise_on_halt,
        } = config;
        // Copies of one `Config` must not share it.
        policy.view_port = LiveViewPort::default();
        let vault = Vault::load(secrets, secrets_file.as_deref(), secret_source)?;
        let idle_timeout = browser.idle_timeout;
        let mut workspace = Workspace::new(
            catalogue,
            Settings {
                home: config::home(home)?,
                browser,
                page,
                policy,
                routes: Routes::default(),
                browser_version: Arc::default(),
            },
            vault,
        );
        let live_view = LiveView::of(&mut workspace);
        let flow_tools = toolset::FlowTools::of(&workspace);
        *workspace.state() = goal;
        let (tabs, workspace) = (workspace.tabs.clone(), Arc::new(Mutex::new(workspace)));
        let idle = idle_timeout.map(|timeout| IdleWatch::start(&workspace, timeout)).transpose()?;
        Ok(Self { workspace, tabs, idle, live_view, flow_tools, raise_on_halt })
    }

    /// Calls any tool by name. Give a model [`model_text`](crate::model_text) of the result.
    ///
    /// A run that halts is a report, and not an error, unless [`Config::raise_on_halt`] is set.
    pub fn call(&self, tool: &str, params: Value) -> Result<Value> {
        self.report_of(tool, params, Mode::default()).and_then(|result| self.raised(result))
    }

    fn raised(&self, result: Value) -> Result<Value> {
        let is_raised = self.raise_on_halt && result["outcome"] == to_json(Outcome::Halted);
        match is_raised
            .then(|| parse::<Code>(&result["failure"]["code"]).ok())
            .flatten()
            .zip(result["runId"].as_str())
        {
            Some((code, run)) => Err(Error::new(code, crate::model_text(&result)).of_run(run)),
            None => Ok(result),
        }
    }

    fn report_of(&self, tool: &str, params: Value, mode: Mode) -> Result<Value> {
        let params = admit(params).map_err(|error| error.within(tool))?;
        let workspace = self.await_turn().map_err(|error| error.within(tool))?;
        let result = self.work_in(workspace, |workspace| crate::task::call(workspace, tool, params, mode));
        tracing::trace!(name = tool, "answered");
        result.map(Output::into_json)
    }

    /// The store's folder.
    pub fn home(&self) -> &std::path::Path {
        &self.tabs.settings.home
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
    #[deprecated(note = "use `host().list_runs`, which is typed")]
    pub fn list_runs(&self) -> Result<Value> {
        self.with(|workspace| steps::list_runs(workspace.store()?, steps::RunFilter::default()).map(to_json))
    }

    /// A run's report. For one whose process died, it is made from the journal.
    #[deprecated(note = "use `host().show_run`, which is typed")]
    pub fn show_run(&self, id: &str) -> Result<Value> {
        self.with(|workspace| steps::show_run(workspace.store()?, id).map(to_json))
    }

    /// A run as one HTML page, with its trace if that was kept.
    pub fn run_page(&self, id: &str) -> Result<String> {
        self.with(|workspace| steps::run_page(workspace.store()?, id))
    }

    /// Lets the next `resume` of this run send steps again, and frees its idempotency key if it wrote nothing.
    /// This is for a person or the host, and is not a tool.
    pub fn allow_redo(&self, id: &str) {
        self.with(|workspace| workspace.allow_redo(id));
    }

    /// A script in words, as Markdown: each step's Action, Verify, On Failure and Extract.
    pub fn recipe(script: &Value) -> Result<String> {
        check_json(script)?;
        read_script(script).map(|script| recipe(&script, |step| CATALOGUE.traits(step)))
    }

    /// How many times this session has waited for one of its tabs to answer. Commands that go out together count
    /// once. It is what a remote browser's latency is multiplied by, and may differ between versions.
    pub fn round_trips(&self) -> u64 {
        self.tabs.round_trips()
    }

    /// Tries the store and the browser. Gives `ok`, and `checks` with what each found.
    #[deprecated(note = "use `host().doctor`, which is typed")]
    pub fn doctor(&self) -> Value {
        to_json(self.with(doctor::examine))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        self.work_in(self.workspace.lock(), work)
    }

    /// A lock cannot be waited for together with a signal, so a call that is queued looks up now and then.
    fn await_turn(&self) -> Result<MutexGuard<'_, Workspace>> {
        let turn = Deadline::after(Duration::MAX);
        while !turn.is_cancelled() {
            if let Some(workspace) = self.workspace.try_lock_for(Duration::from_millis(20)) {
                return Ok(workspace);
            }
        }
        Err(Error::cancelled(false))
    }

    fn work_in<T>(&self, mut workspace: MutexGuard<Workspace>, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let done = work(&mut workspace);
        self.idle.iter().for_each(IdleWatch::touch);
        done
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.live_view.close();
        self.idle.take();
        self.tabs.release(Error::new(Code::NoTab, "the session is closed."));
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("home", &self.tabs.settings.home).finish_non_exhaustive()
    }
}
