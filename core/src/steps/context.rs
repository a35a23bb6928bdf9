//! What a session holds between calls, and what one tool is given of it.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;

use super::bindings::{Outputs, Replay};
use super::prepared::Prepared;
use super::roles::Roles;
use super::secrets::Scrubber;
use super::{Catalogue, Recorder, Vault};
use super::{Mode, Redactor};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::{Changes, Effect};
use crate::model::config::Policy;
use crate::model::memory::recording::{Facts, Recording};
use crate::model::run::report::{FunctionReport, Report, WouldSend};
use crate::page::{Page, StepOptions};
use crate::store::Store;
use crate::tab::{Settings, Tabs};

pub(crate) struct Workspace {
    /// Tells this session's runs from those of others on the store.
    pub(super) id: String,
    pub catalogue: &'static Catalogue,
    pub tabs: Arc<Tabs>,
    pub vault: Arc<Mutex<Vault>>,
    /// Present while a task is being recorded.
    pub recorder: Option<Recorder>,
    pub(super) roles: Roles,
    /// The run whose next resumption may send a step again, by the host's leave.
    pub(super) redo: Option<String>,
    /// The results of single calls that were named with `as`.
    pub(super) named: Outputs,
    store: Option<Store>,
    states: Vec<Box<dyn Any + Send>>,
}

impl Workspace {
    pub fn new(catalogue: &'static Catalogue, settings: Settings, vault: Vault) -> Self {
        let (tabs, vault) = (Tabs::new(settings, &crate::page::SCRIPTS), Arc::new(Mutex::new(vault)));
        let (recorder, roles, redo, named, store, states) = Default::default();
        let id = uuid::Uuid::new_v4().to_string();
        Self { id, catalogue, tabs, vault, recorder, roles, redo, named, store, states }
    }

    pub fn policy(&self) -> &Policy {
        &self.tabs.settings.policy
    }

    /// The recording so far, with no secret in it.
    pub fn recording(&mut self) -> Option<Recording> {
        self.take_late_requests(None, Mode::default());
        Some(self.recorder.as_ref()?.redacted(&self.vault.lock(), self.roles.credentials.accounts()))
    }

    /// The recorder, if one is on and steps in this mode are recorded.
    pub(super) fn recorder_in(&mut self, mode: Mode) -> Option<&mut Recorder> {
        self.recorder.as_mut().filter(|_| !mode.is_unrecorded)
    }

    /// A new task's flow could not read them.
    pub fn forget_named_results(&mut self) {
        self.named.clear();
    }

    /// Lets a sign-in be tried again with credentials that were refused.
    pub fn forget_refused_logins(&mut self) {
        self.roles.credentials.refused.clear();
    }

    /// What a higher layer keeps for this session, one value to a type.
    #[expect(clippy::expect_used, reason = "a value of this type was just found or added")]
    pub fn state<T: Any + Default + Send>(&mut self) -> &mut T {
        if !self.states.iter().any(|state| state.is::<T>()) {
            self.states.push(Box::<T>::default());
        }
        self.states.iter_mut().find_map(|state| state.downcast_mut()).expect("the state is there")
    }

    /// The store, which is opened on first use.
    pub fn store(&mut self) -> Result<&mut Store> {
        let store = self.store.take().map_or_else(|| Store::open(&self.tabs.settings.home), Ok)?;
        Ok(self.store.insert(store))
    }
}

/// What a step keeps of the run that it was.
#[derive(Clone)]
pub(super) struct Inner {
    pub run: String,
    pub would_send: Vec<WouldSend>,
    pub message: Option<String>,
    /// It wrote, and the site plainly turned all of that down.
    pub is_turned_down: bool,
}

/// One tool's call.
pub(crate) struct Context<'a> {
    pub workspace: &'a mut Workspace,
    pub mode: Mode,
    /// The tab that the caller named.
    pub tab: Option<String>,
    /// For a tool that runs steps, this is far off unless the caller gave `timeoutMs`.
    pub deadline: Deadline,
    /// For a tool that makes another call: the caller's `timeoutMs`.
    pub timeout: Option<Duration>,
    /// The tool may have changed something in a way that its requests do not show.
    pub wrote: bool,
    /// Other steps have taken its place in the recording: a person's, or its code's.
    pub has_recorded_others: bool,
    /// For a function that halted: its report. To a run that is a failed step, and to a direct caller a result.
    pub halted: Option<FunctionReport>,
    pub redactor: Redactor,
    /// For a flow or a macro that is a step: what its own run came to.
    pub(super) inner: Option<Inner>,
    /// What the page did, for a tool that acts.
    pub(super) changes: Changes,
    /// For `navigate`: the link that leads to the same address.
    pub(super) link: Option<Facts>,
    /// For a function, whose own steps may use secrets: the guard of the step that called it.
    pub(super) guard: Option<super::secrets::SecretGuard>,
    pub(super) page: Option<Page>,
    /// Absent for a tool that runs steps, and is none itself.
    pub(super) prepared: Option<&'a Prepared>,
    pub(super) sorting: super::sorting::Sorting,
    options: Option<StepOptions>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        workspace: &'a mut Workspace,
        mode: Mode,
        tab: Option<String>,
        options: StepOptions,
    ) -> Self {
        let (deadline, changes) = (options.deadline, Changes::default());
        Self {
            redactor: Redactor::new(&workspace.vault),
            workspace,
            mode,
            tab,
            halted: None,
            inner: None,
            deadline,
            timeout: None,
            wrote: false,
            has_recorded_others: false,
            changes,
            link: None,
            guard: None,
            page: None,
            prepared: None,
            sorting: Default::default(),
            options: Some(options),
        }
    }

    /// The tab that the step is for. The browser starts, and a tab opens, if there is none.
    pub fn page(&mut self) -> Result<&mut Page> {
        if let Some(options) = self.options.take() {
            self.page = Some(Page::open(&self.workspace.tabs, self.tab.as_deref(), options)?);
        }
        self.page.as_mut().ok_or_else(|| Error::new(Code::NoTab, "no tab could be opened."))
    }

    /// Has the rest of the step, and its checks, work on another tab.
    pub(super) fn switch_to(&mut self, tab: &str) -> Result<()> {
        self.options = self.options.take().or(self.page.take().map(Page::into_options));
        self.tab = Some(tab.to_owned());
        self.page().map(drop)
    }

    /// Whether this call is a step, of a run or by itself.
    pub fn is_step(&self) -> bool {
        self.prepared.is_some()
    }

    /// How many entries the recording has, if this step is being recorded and others could take its place there.
    pub fn replaceable_entries(&self) -> Option<usize> {
        let Prepared { step, replay, .. } = self.prepared?;
        let is_plain =
            step.output.is_none() && step.pre.is_empty() && step.expect.is_empty() && replay.is_none();
        let recorder = self.workspace.recorder.as_ref().filter(|_| is_plain && !self.mode.is_unrecorded);
        recorder.map(|recorder| recorder.recording.entries.len())
    }

    /// The flow whose step this call is.
    pub fn caller(&self) -> Option<&Replay> {
        self.prepared?.replay.as_ref()
    }

    /// Takes on what the run that this step made has come to.
    pub fn note_run(&mut self, report: &Report) {
        let writes = || report.steps.iter().filter(|step| step.effect == Effect::Write);
        let is_cut_off = report.failure.as_ref().is_some_and(|it| it.code == Code::Interrupted);
        self.wrote |= writes().next().is_some() || is_cut_off;
        self.inner = Some(Inner {
            run: report.run_id.clone(),
            would_send: report.would_send.clone().unwrap_or_default(),
            message: report.steps.iter().rev().find_map(|step| step.message.clone()),
            is_turned_down: !is_cut_off && writes().next().is_some() && writes().all(|step| step.turned_down),
        });
    }

    /// Has the step warn of these.
    pub fn warn_of(&mut self, warnings: impl IntoIterator<Item = String>) {
        self.changes.warnings.extend(warnings);
    }

    /// One step by itself, as a part of this call.
    pub fn step(&mut self, tool: &str, params: Value) -> Result<Value> {
        self.workspace.step(tool, params, self.deadline, self.mode)
    }

    /// For a tool that cuts or searches a text, either of which could split a secret. See [`Redactor`].
    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text)
    }

    pub(super) fn scrubber(&self, show_sensitive: bool) -> Scrubber {
        Scrubber::new(&self.workspace.tabs.settings, &self.redactor, show_sensitive)
    }
}
