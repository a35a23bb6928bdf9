//! The tabs that one session opened, and which of them is current.

mod adopt;
mod handover;
mod hidden;
mod popups;
mod refs;
mod unaccounted;
mod watch;
mod writes;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use super::network::{Barrier, Tape, Traffic};
use super::settings::{Scripts, Settings};
use super::state::Timers;
use super::{Sightings, Tab, Visited, emulation};
use crate::browser::{Browser, Context};
use crate::cdp::protocol::target::AttachedToTarget;
use crate::cdp::{Channel, Fault, Signal};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;
use crate::model::text::{quote, short_url};
use handover::Handover;
use refs::Refs;
use watch::Audience;

pub use handover::HumanWait;
pub(crate) use handover::NOBODY_ANSWERED;
pub(crate) use hidden::HiddenTab;
pub(crate) use popups::MOST_UNUSED_POPUPS;
pub(crate) use refs::{Referent, expired};
pub(crate) use watch::{Update, Watch};

/// Outlives any one browser, so that no tab id or ref is ever used twice.
pub(crate) struct Tabs {
    pub settings: Arc<Settings>,
    scripts: &'static Scripts,
    /// Absent until first use, and after the browser was let go or lost.
    context: Mutex<Option<Arc<Context>>>,
    list: Mutex<List>,
    pub signal: Arc<Signal>,
    pub refs: Refs,
    pub handover: Handover,
    pub audience: Audience,
    pub visited: Visited,
    /// The headless shell is the one browser that has no sign-in dialog, shown or not.
    is_shell: AtomicBool,
    pub barrier: Arc<Barrier>,
    pub tape: Arc<Tape>,
    may_have_workers: Arc<AtomicBool>,
    worker_traffic: Arc<Mutex<Traffic>>,
    /// What a step last copied. The browser's own clipboard may be the user's, or another session's.
    pub clipboard: Mutex<String>,
}

#[derive(Default)]
struct List {
    tabs: Vec<Arc<Tab>>,
    /// The tabs that have been current, the latest last. When one closes, the one before takes over.
    history: Vec<String>,
    opened: usize,
    /// The latest shared and service workers, which belong to no tab.
    workers: VecDeque<Channel>,
    /// Why the last tabs went away, until a call has said so.
    loss: Option<Error>,
    /// While a hidden tab is being opened: the tabs with no opener that have come meanwhile.
    unclaimed: Option<Vec<(Channel, AttachedToTarget)>>,
    /// Present while a person is watched.
    sightings: Option<Arc<Sightings>>,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "TabInfo")]
pub(crate) struct TabInfo {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub url: String,
    pub current: bool,
}

impl std::fmt::Display for TabInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let label = self.label.as_ref().map(|label| format!(" {}", quote(label, 60))).unwrap_or_default();
        write!(
            f,
            "{}{label} {}{}",
            self.id,
            short_url(&self.url),
            if self.current { " (current)" } else { "" }
        )
    }
}

impl Tabs {
    pub fn new(settings: Settings, scripts: &'static Scripts) -> Arc<Self> {
        let (context, list, signal, refs, handover, audience, visited, is_shell) = Default::default();
        Arc::new(Self {
            barrier: Arc::new(Barrier::new(&settings.policy)),
            settings: Arc::new(settings),
            scripts,
            context,
            list,
            signal,
            refs,
            handover,
            audience,
            visited,
            is_shell,
            tape: Arc::default(),
            may_have_workers: Arc::default(),
            worker_traffic: Arc::default(),
            clipboard: Mutex::default(),
        })
    }

    /// This session's part of the browser, which is started now if need be.
    pub fn context(self: &Arc<Self>, deadline: Deadline) -> Result<Arc<Context>> {
        self.context_in(&self.settings.browser, deadline)
    }

    /// Starts the browser with a window, whatever the settings say. One that is running cannot be given one.
    pub fn show_window(self: &Arc<Self>, deadline: Deadline) -> Result<()> {
        let headed = BrowserConfig { headed: true, ..self.settings.browser.clone() };
        match self.context_in(&headed, deadline)?.is_headless() {
            true => Err(Error::bad_input(
                "this session's browser is already running with no window. Leave out headed, or use a new session.",
            )),
            false => Ok(()),
        }
    }

    fn context_in(self: &Arc<Self>, config: &BrowserConfig, deadline: Deadline) -> Result<Arc<Context>> {
        self.prune();
        let mut held = self.context.lock();
        if let Some(context) = &*held {
            return Ok(context.clone());
        }
        let browser = Browser::shared(config, &self.settings.home, deadline)?;
        self.is_shell.store(browser.product.starts_with("Headless"), Ordering::Relaxed);
        let version = browser.product.split(['/', '.']).nth(1).and_then(|major| major.parse().ok());
        self.settings.browser_version.store(version.unwrap_or_default(), Ordering::Relaxed);
        let owner: Weak<Self> = Arc::downgrade(self);
        let context = Context::new(browser, owner, deadline.despite_cancel())?;
        super::emulation::grant_permissions(&context, &self.settings.page, deadline)?;
        self.may_have_workers.store(context.is_shared(), Ordering::SeqCst);
        Ok(held.insert(Arc::new(context)).clone())
    }

    /// Whether the session's cookies outlive it, as a profile's and an attached browser's do.
    pub fn keeps_cookies(&self) -> bool {
        self.held_context().is_some_and(|context| context.is_shared())
    }

    pub fn held_context(&self) -> Option<Arc<Context>> {
        self.context.lock().clone()
    }

    /// Opens a blank tab and makes it current.
    pub fn open(self: &Arc<Self>, label: Option<String>, deadline: Deadline) -> Result<String> {
        if let Some(label) = label.as_deref().filter(|label| self.named(label).is_ok()) {
            return Err(Error::bad_input(format!(
                "a tab is already called {}. Choose another label.",
                quote(label, 60)
            )));
        }
        let (context, deadline) = (self.context(deadline)?, deadline.despite_cancel());
        let target = context.open_tab(deadline)?;
        let adopted = || self.list.lock().tabs.iter().find(|tab| tab.target_id == target).cloned();
        let tab = self.signal.wait_for(deadline, adopted).ok_or(Fault::TimedOut)?;
        tab.wait_for(deadline, || tab.state().is_ready.then_some(()))?.ok_or(Fault::TimedOut)?;
        if let Err(error) = emulation::check_time_zone(&tab.channel, &self.settings.page, deadline) {
            return self.close(Some(&tab.id), deadline).and(Err(error));
        }
        tab.state().label = label;
        self.make_current(&tab);
        Ok(tab.id.clone())
    }

    pub fn select(self: &Arc<Self>, name: Option<&str>, deadline: Deadline) -> Result<Arc<Tab>> {
        let tab = match (name, self.current()) {
            (Some(name), _) => self.named(name)?,
            (None, Some(tab)) => tab,
            (None, None) => self.first(deadline)?,
        };
        self.make_current(&tab);
        Ok(tab)
    }

    /// A tab that a person has lent comes with the connection.
    fn first(self: &Arc<Self>, deadline: Deadline) -> Result<Arc<Tab>> {
        self.context(deadline)?;
        let Some(lent) = self.current() else { return self.named(&self.open(None, deadline)?) };
        lent.wait_for(deadline, || lent.state().is_ready.then_some(()))?.ok_or(Fault::TimedOut)?;
        Ok(lent)
    }

    pub fn named(&self, name: &str) -> Result<Arc<Tab>> {
        self.prune();
        let is_named = |tab: &&Arc<Tab>| tab.id == name || tab.state().label.as_deref() == Some(name);
        let found = self.list.lock().tabs.iter().find(is_named).cloned();
        found.ok_or_else(|| {
            let open = self.list().iter().map(TabInfo::to_string).collect();
            Error::new(Code::NoTab, format!("this session has no tab {}.", quote(name, 60)))
                .offering("Its tabs", open)
        })
    }

    pub fn current(&self) -> Option<Arc<Tab>> {
        self.prune();
        let list = self.list.lock();
        let visited = list.history.iter().rev().find_map(|id| list.tabs.iter().find(|tab| tab.id == *id));
        visited.or(list.tabs.last()).cloned()
    }

    pub fn make_current(&self, tab: &Tab) {
        let history = &mut self.list.lock().history;
        history.retain(|id| *id != tab.id);
        history.push(tab.id.clone());
        self.wake();
    }

    /// Has whoever waits on these tabs look again.
    pub fn wake(&self) {
        self.signal.notify();
    }

    /// Lets time pass, unless the call is cancelled.
    pub fn idle(&self, until: Deadline) {
        self.signal.wait_for(until, || None::<()>);
    }

    pub fn round_trips(&self) -> u64 {
        self.signal.round_trips()
    }

    /// Has every tab, and each one that opens, tell of what a person does there.
    pub fn begin_witness(&self, sightings: &Arc<Sightings>) {
        let list = &mut *self.list.lock();
        list.sightings = Some(sightings.clone());
        list.tabs.iter().for_each(|tab| tab.begin_witness(sightings, true));
    }

    pub fn end_witness(&self, deadline: Deadline) {
        self.list.lock().sightings = None;
        self.all().iter().for_each(|tab| tab.end_witness(deadline));
    }

    /// Has every dialog in this tab wait for an answer.
    pub fn hold_dialogs(&self, name: &str) -> Result<()> {
        self.named(name).map(|tab| tab.state().auto_dialog = false)
    }

    /// Makes the tab with this id or label current.
    pub fn switch_to(&self, name: &str) -> Result<()> {
        self.named(name).map(|tab| self.make_current(&tab))
    }

    /// The current tab's id and URL.
    pub fn current_place(&self) -> Option<(String, String)> {
        self.current().map(|tab| (tab.id.clone(), tab.url()))
    }

    /// Whether the site sent the current tab to its page in place of another.
    pub fn was_redirected(&self) -> bool {
        self.current().is_some_and(|tab| tab.state().traffic.was_redirected)
    }

    /// The id and the URL of the document in the named tab, or in the current one.
    pub fn document_in(&self, tab: Option<&str>) -> Option<(u64, String)> {
        let tab = tab.map_or_else(|| self.current(), |name| self.named(name).ok())?;
        let state = tab.state();
        Some((state.frames.main().document, state.frames.main().url.clone()))
    }

    /// Whether typing in the current tab has set a timer that has yet to fire.
    pub fn has_debounce(&self) -> bool {
        let due = self.current().and_then(|tab| tab.state().timers.by_typing);
        due.is_some_and(|due| due + Timers::MARGIN > Instant::now())
    }

    pub fn current_url(&self) -> Option<String> {
        self.current().map(|tab| tab.url())
    }

    pub fn list(&self) -> Vec<TabInfo> {
        let current = self.current().map(|tab| tab.id.clone());
        let describe = |tab: &Arc<Tab>| {
            let label = tab.state().label.clone();
            TabInfo { id: tab.id.clone(), label, url: tab.url(), current: current.as_ref() == Some(&tab.id) }
        };
        self.list.lock().tabs.iter().map(describe).collect()
    }

    /// Closes the named tab, or the current one, and gives its id.
    pub fn close(&self, name: Option<&str>, deadline: Deadline) -> Result<String> {
        let none = || Error::new(Code::NoTab, "no tab is open.");
        let tab = name.map_or_else(|| self.current().ok_or_else(none), |name| self.named(name))?;
        let context = self.context.lock().clone().ok_or_else(none)?;
        self.close_all(&context, std::slice::from_ref(&tab), deadline)?;
        Ok(tab.id.clone())
    }

    /// Closes a tab that a step opened. The step's own time may have run out, and the tab must go all the same.
    pub fn discard(&self, name: &str) {
        let _ = self.close(Some(name), Deadline::after(Duration::from_secs(5)).despite_cancel());
    }

    /// The browser drops a request to close a tab whose page is just arriving, so it may have to be repeated.
    fn close_all(&self, context: &Context, tabs: &[Arc<Tab>], deadline: Deadline) -> Result<()> {
        let open = || tabs.iter().filter(|tab| tab.state().fault.is_none());
        while open().next().is_some() {
            if deadline.passed() {
                return Err(Fault::TimedOut.into());
            }
            open().for_each(|tab| _ = context.close_tab(&tab.target_id));
            self.signal.wait_for(deadline.within(Duration::from_millis(500)), || {
                open().next().is_none().then_some(())
            });
        }
        Ok(())
    }

    /// Closes every tab and lets go of the browser, which ends if no other session has it.
    pub fn release(&self, why: Error) {
        let context = self.context.lock().take();
        let tabs = {
            let mut list = self.list.lock();
            list.loss = list.loss.take().or(Some(why).filter(|_| !list.tabs.is_empty()));
            list.workers.clear();
            list.history.clear();
            std::mem::take(&mut list.tabs)
        };
        // A context of our own takes its tabs with it. The user's must be left as it was found.
        if let Some(context) = context.filter(|context| context.is_shared() && !context.is_lost()) {
            let _ = self.close_all(&context, &tabs, Deadline::after(Duration::from_secs(5)).despite_cancel());
        }
    }

    /// Why the session's tabs are gone, once.
    pub fn take_loss(&self) -> Option<Error> {
        self.prune();
        self.list.lock().loss.take()
    }

    /// Drops the tabs that can no longer be used, and the browser if it has gone.
    fn prune(&self) {
        let context = self.context.lock().clone();
        let Some(context) = context else { return };
        let is_withdrawn = |fault: &Fault| matches!(fault, Fault::Withdrawn(_));
        let withdrawal = |tab: &Arc<Tab>| Some(Error::from(tab.state().fault.clone().filter(is_withdrawn)?));
        if context.is_lost() {
            let stopped = self.list.lock().tabs.iter().find_map(withdrawal);
            let lost = "the browser was lost, and its tabs are gone. Navigating starts a new one.";
            return self.release(stopped.unwrap_or_else(|| Error::new(Code::BrowserLost, lost)));
        }
        let list = &mut *self.list.lock();
        for tab in list.tabs.extract_if(.., |tab| tab.state().fault.is_some()) {
            list.history.retain(|id| *id != tab.id);
            list.loss =
                withdrawal(&tab).map(|why| why.within(format_args!("tab {}", tab.id))).or(list.loss.take());
            if tab.state().fault == Some(Fault::Crashed) {
                list.loss = Some(Error::new(
                    Code::BrowserLost,
                    format!("tab {} crashed and is gone. Navigate to open the page again.", tab.id),
                ));
                context.close_tab(&tab.target_id);
            }
        }
    }
}
