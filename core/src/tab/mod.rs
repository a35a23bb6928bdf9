//! A session's tabs, and what the reader thread knows of each: its frames, requests, dialogs and console.
//!
//! Nothing here looks into a page. That is for `page`, the layer above.

mod console;
mod dialogs;
mod emulation;
mod frames;
mod inbox;
mod listener;
mod network;
mod ring;
mod routes;
mod screencast;
mod settings;
mod state;
mod tabs;
mod witness;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde::de::DeserializeOwned;

pub(crate) use frames::{Frame, World, opens_a_page};
pub(crate) use inbox::Inbox;
pub(crate) use network::{Blocked, Limit, Outgoing, Permit, Request, Resource, Ruling, Taped, next_serial};
pub(crate) use ring::Kept;
pub(crate) use routes::{Mock, Routes};
pub(crate) use settings::{Scripts, Settings, WORLD};
pub(crate) use state::{DialogAnswer, LastAction, LastSnapshot, SnapshotLine, State, Timers};
pub use tabs::HumanWait;
pub(crate) use tabs::{
    HiddenTab, MOST_UNUSED_POPUPS, NOBODY_ANSWERED, Referent, TabInfo, Tabs, Update, Watch, expired,
};
pub(crate) use witness::{Seen, Sighting, Sightings};

use crate::cdp::protocol::emulation::SetFocusEmulationEnabled;
use crate::cdp::protocol::page;
use crate::cdp::protocol::runtime::RunIfWaitingForDebugger;
use crate::cdp::protocol::target::SetAutoAttach;
use crate::cdp::{Channel, Command, Fault, Listener, Pending};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::limits::KEPT_BODIES;
use emulation::emulate;
use frames::Frames;
use network::Interceptor;
use state::MOST_REPORTED;

pub(crate) struct Tab {
    /// What callers know it by: `t1`.
    pub id: String,
    /// The browser's id for it, which is also its main frame's.
    pub target_id: String,
    pub opened: Instant,
    pub channel: Channel,
    pub settings: Arc<Settings>,
    scripts: &'static Scripts,
    interceptor: Interceptor,
    visited: Visited,
    state: Mutex<State>,
}

/// The origins that a session's tabs have shown. The browser cannot list those that have storage.
pub(crate) type Visited = Arc<Mutex<BTreeSet<String>>>;

impl Tab {
    /// A paused tab, which [`Self::start`] lets run.
    pub fn new(
        id: String,
        target_id: String,
        channel: Channel,
        settings: Arc<Settings>,
        scripts: &'static Scripts,
        interceptor: Interceptor,
        visited: Visited,
    ) -> Arc<Self> {
        let state = State::new(&id, Frames::new(&target_id, &channel), settings.page.auto_dialog);
        Arc::new(Self {
            opened: Instant::now(),
            id,
            target_id,
            channel,
            settings,
            scripts,
            interceptor,
            visited,
            state: Mutex::new(state),
        })
    }

    /// Readies a paused session of this tab (its own, a frame's or a worker's) and lets it run. Commands
    /// apply in order, so none is waited for.
    pub fn start(self: &Arc<Self>, channel: &Channel, shows_pages: bool) {
        if let Err(why) = channel.listen(self.clone()) {
            return self.ended(channel, why);
        }
        self.watch_network(channel);
        self.interceptor.block_sockets(channel);
        self.state().console.join(channel);
        if shows_pages {
            channel.send(page::Enable::default());
            // The bridge must be listening when the hook says hello.
            for (source, world_name) in [(self.scripts.isolated, Some(WORLD)), (self.scripts.hook, None)] {
                channel.send(page::AddScriptToEvaluateOnNewDocument {
                    source: source.into(),
                    world_name,
                    run_immediately: true,
                });
            }
            self.state().witness.iter_mut().for_each(|witness| witness.equip(channel));
            // Without it, a tab that is not in front gets no focus events and no frames.
            channel.send(SetFocusEmulationEnabled { enabled: true });
            self.interceptor.enable(channel);
            // A popup or a frame may commit before these commands reach it. These two tell what was missed.
            channel.ask_listener(page::GetFrameTree {});
            channel.send(page::SetLifecycleEventsEnabled { enabled: true });
        }
        channel.send(SetAutoAttach::paused(&["iframe", "worker"]));
        channel.send(RunIfWaitingForDebugger {});
    }

    fn watch_network(&self, channel: &Channel) {
        network::watch(channel, KEPT_BODIES.most);
        emulate(channel, &self.settings, channel.session() == self.channel.session());
    }

    /// Frees what the browser keeps of a long-lived page's requests, by turning the `Network` domain off and on.
    pub fn forget_requests(&self) {
        if !self.interceptor.relies_on_network_domain() && self.state().traffic.take_turn_to_forget() {
            network::forget(&self.channel);
            self.watch_network(&self.channel);
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn url(&self) -> String {
        self.state().frames.main().url.clone()
    }

    /// Fails if the page cannot answer: it is gone, or a dialog holds its thread.
    pub fn check_usable(&self) -> Result<()> {
        let state = self.state();
        match (&state.fault, &state.open_dialog) {
            (Some(fault), _) => Err(fault.clone().into()),
            (_, Some(dialog)) => Err(Error::new(Code::DialogOpen, format!("{dialog}."))),
            _ => Ok(()),
        }
    }

    /// Waits until `probe` gives a value, for as long as the page can answer.
    pub fn wait_for<T>(&self, deadline: Deadline, mut probe: impl FnMut() -> Option<T>) -> Result<Option<T>> {
        let found = self
            .channel
            .signal()
            .wait_for(deadline, || probe().map(Ok).or_else(|| self.check_usable().err().map(Err)));
        found.transpose()
    }

    /// Waits for a command's reply. A refusal is passed on as it came.
    pub fn answer<T: DeserializeOwned>(
        &self,
        pending: &Pending<T>,
        deadline: Deadline,
    ) -> Result<Result<T, Fault>> {
        match self.wait_for(deadline, || pending.take())?.unwrap_or(Err(Fault::TimedOut)) {
            Err(Fault::TimedOut) => {
                self.state().may_be_stuck = true;
                Err(Fault::TimedOut.into())
            }
            // The reader may have yet to tell the tab.
            Err(Fault::Disconnected) => Err(Fault::Disconnected.into()),
            Err(fault) => self.state().fault.clone().map_or(Ok(Err(fault)), |fatal| Err(fatal.into())),
            Ok(value) => Ok(Ok(value)),
        }
    }

    /// Waits for a command about one document. The browser refuses those when the document has gone.
    pub fn reply<T: DeserializeOwned>(&self, pending: &Pending<T>, deadline: Deadline) -> Result<T> {
        self.answer(pending, deadline)?.map_err(|fault| {
            tracing::debug!(%fault, "stale document");
            Error::stale()
        })
    }

    /// Sends a command about the main frame's document, and waits for it.
    pub fn call<C: Command>(&self, command: C, deadline: Deadline) -> Result<C::Reply> {
        self.reply(&self.channel.send(command), deadline)
    }

    /// Notes that `popup` came from this tab, and has it wait for the page that it was opened on.
    pub fn add_popup(&self, popup: &Arc<Tab>) {
        let mut state = self.state();
        let is_blank =
            state.popup_asked.take().is_some_and(|(url, _)| url.is_empty() || url == "about:blank");
        popup.state().family.clone_from(&state.family);
        popup.state().traffic.note_input();
        if !is_blank {
            popup.state().frames.main_mut().expect_navigation(Duration::from_secs(5));
        }
        if state.popups.len() < MOST_REPORTED {
            state.popups.push(popup.clone());
        }
    }
}
