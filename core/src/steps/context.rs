//! What a session holds between calls, and what one tool is given of it.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::prepared::Prepared;
use super::roles::Roles;
use super::{Catalogue, Recorder, Vault};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::Changes;
use crate::model::config::Policy;
use crate::model::memory::recording::{Facts, Recording};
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
    pub redo: Option<String>,
    /// What a watcher did before a step, for that step's result to mention.
    pub remarks: Vec<String>,
    pub(super) blocks_writes: bool,
    store: Option<Store>,
    states: Vec<Box<dyn Any + Send>>,
}

impl Workspace {
    pub fn new(catalogue: &'static Catalogue, settings: Settings, vault: Vault) -> Self {
        let (tabs, vault) = (Tabs::new(settings, &crate::page::SCRIPTS), Arc::new(Mutex::new(vault)));
        let (recorder, roles, redo, store, states) = Default::default();
        let id = uuid::Uuid::new_v4().to_string();
        Self {
            id,
            catalogue,
            tabs,
            vault,
            recorder,
            roles,
            redo,
            remarks: Vec::new(),
            blocks_writes: false,
            store,
            states,
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.tabs.settings.policy
    }

    /// The recording so far, with no secret in it.
    pub fn recording(&mut self) -> Option<Recording> {
        self.take_late_requests(None);
        Some(self.recorder.as_ref()?.redacted(&self.vault.lock(), self.roles.credentials.accounts()))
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

/// One tool's call.
pub(crate) struct Context<'a> {
    pub workspace: &'a mut Workspace,
    /// The tab that the caller named.
    pub tab: Option<String>,
    /// For a tool that runs steps, this is far off unless the caller gave `timeoutMs`.
    pub deadline: Deadline,
    /// For a tool that makes another call: the caller's `timeoutMs`.
    pub timeout: Option<Duration>,
    /// The tool may have changed something in a way that its requests do not show.
    pub wrote: bool,
    /// What the page did, for a tool that acts.
    pub(super) changes: Changes,
    /// For `navigate`: the link that leads to the same address.
    pub(super) link: Option<Facts>,
    /// For a function, whose own steps may use secrets: the gate of the step that called it.
    pub(super) gate: Option<super::secrets::Gate>,
    pub(super) page: Option<Page>,
    /// Absent for a tool that runs steps, and is none itself.
    pub(super) prepared: Option<&'a Prepared>,
    pub(super) sorting: super::sorting::Sorting,
    errand: Option<StepOptions>,
}

impl<'a> Context<'a> {
    pub(super) fn new(workspace: &'a mut Workspace, tab: Option<String>, errand: StepOptions) -> Self {
        let (deadline, changes) = (errand.deadline, Changes::default());
        Self {
            workspace,
            tab,
            deadline,
            timeout: None,
            wrote: false,
            changes,
            link: None,
            gate: None,
            page: None,
            prepared: None,
            sorting: Default::default(),
            errand: Some(errand),
        }
    }

    /// The tab that the step is for. The browser starts, and a tab opens, if there is none.
    pub fn page(&mut self) -> Result<&mut Page> {
        if let Some(errand) = self.errand.take() {
            self.page = Some(Page::open(&self.workspace.tabs, self.tab.as_deref(), errand)?);
        }
        self.page.as_mut().ok_or_else(|| Error::new(Code::NoTab, "no tab could be opened."))
    }

    /// Has the rest of the step, and its checks, work on another tab.
    pub(super) fn switch_to(&mut self, tab: &str) -> Result<()> {
        self.errand = self.errand.take().or(self.page.take().map(Page::into_options));
        self.tab = Some(tab.to_owned());
        self.page().map(drop)
    }

    pub fn redact(&self, text: &str) -> String {
        self.workspace.vault.lock().redact(text)
    }
}
