//! One tab: its sessions, and the state that the reader thread keeps up to date from their events.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Settings;
use super::commits::Timers;
use super::console::Console;
use super::frames::{Frames, opens_a_page};
use super::inbox::Inboxes;
use super::intercept::{Blocked, Held, Interceptor};
use super::network::Capture;
use super::screencast::Screencast;
use super::snapshot::Seen;
use super::tabs::emulate;
use super::traffic::Traffic;
use super::waiting::Action;
use super::world::{HOOK, SCRIPT, WORLD};
use crate::browser::{Attached, auto_attach};
use crate::cdp::{Channel, Event, Fault, Listener, Pending};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::{Dialog, Wall};
use crate::model::limits::KEPT_BODIES;
use crate::model::text::meaning::asks_something_else;
use crate::model::text::pattern::origin_of;

/// How many dialogs or blocked requests are kept for one step to report.
const MOST_REPORTED: usize = 50;

pub(super) struct Tab {
    /// What callers know it by: `t1`.
    pub id: String,
    /// The browser's id for it, which is also its main frame's.
    pub target_id: String,
    pub channel: Channel,
    settings: Arc<Settings>,
    interceptor: Interceptor,
    visited: Visited,
    state: Mutex<State>,
}

/// The origins that a session's tabs have shown. The browser cannot list those that have storage.
pub(super) type Visited = Arc<Mutex<BTreeSet<String>>>;

pub(super) struct State {
    pub frames: Frames,
    pub traffic: Traffic,
    pub capture: Capture,
    pub console: Console,
    pub screencast: Screencast,
    /// Why the tab can no longer be used.
    pub fate: Option<Fault>,
    /// The page has taken the commands that it was started with.
    pub is_ready: bool,
    /// A command has gone unanswered since the tab was last sent elsewhere, so a script may be holding its thread.
    pub may_be_stuck: bool,
    pub inboxes: Inboxes,
    pub label: Option<String>,
    /// Alerts and `beforeunload` dialogs are accepted unasked.
    pub auto_dialog: bool,
    /// The step has set a download going, which the browser may not have announced yet.
    pub expects_download: bool,
    /// The dialog that is holding the page up.
    pub open_dialog: Option<Dialog>,
    /// What the open dialog's field holds, if it is a prompt.
    offered_text: String,
    /// Dialogs that were answered and not yet reported.
    pub answered: Vec<Dialog>,
    pub armed_answer: Option<Answer>,
    pub blocked: Vec<Blocked>,
    /// The page asked for a new tab, with this URL, at this time.
    pub popup_asked: Option<(String, Instant)>,
    /// Tabs that this one opened, which no step has reported yet.
    pub popups: Vec<Arc<Tab>>,
    /// A popup was turned away, and no step has said so yet.
    pub lost_popups: bool,
    /// The id of the tab that it descends from, opener by opener, or else its own.
    pub family: String,
    /// The wall that the caller was last told of, and in which document.
    pub wall: Option<(u64, Wall)>,
    pub seen: Seen,
    pub last_action: Option<Action>,
    pub timers: Timers,
    /// The texts of the messages that showed when the page last came to rest.
    pub messages: Vec<String>,
}

impl State {
    /// Until when a tab that the page asked for may still appear. The browser can refuse one in silence.
    pub fn awaits_popup(&self) -> Option<Instant> {
        let (_, asked) = self.popup_asked.as_ref()?;
        Some(*asked + Duration::from_secs(2)).filter(|until| *until > Instant::now())
    }
}

#[derive(Clone)]
pub(crate) struct Answer {
    pub accept: bool,
    pub prompt_text: Option<String>,
    /// What a recording said yes to. Any other question gets a no.
    pub question: Option<String>,
}

impl Tab {
    /// A paused tab, which [`Self::start`] lets run.
    pub fn new(
        id: String,
        target_id: String,
        channel: Channel,
        settings: Arc<Settings>,
        interceptor: Interceptor,
        visited: Visited,
    ) -> Arc<Self> {
        let state = State {
            frames: Frames::new(&target_id, &channel),
            traffic: Traffic::default(),
            capture: Capture::default(),
            console: Console::default(),
            screencast: Screencast::default(),
            fate: None,
            is_ready: false,
            may_be_stuck: false,
            inboxes: Inboxes::default(),
            label: None,
            auto_dialog: settings.page.auto_dialog,
            expects_download: false,
            open_dialog: None,
            offered_text: String::new(),
            answered: Vec::new(),
            armed_answer: None,
            blocked: Vec::new(),
            popup_asked: None,
            popups: Vec::new(),
            lost_popups: false,
            family: id.clone(),
            wall: None,
            seen: Seen::default(),
            last_action: None,
            timers: Timers::default(),
            messages: Vec::new(),
        };
        Arc::new(Self { id, target_id, channel, settings, interceptor, visited, state: Mutex::new(state) })
    }

    /// Readies a paused session of this tab (its own, a frame's or a worker's) and lets it run. Commands
    /// apply in order, so none is waited for.
    pub fn start(self: &Arc<Self>, channel: &Channel, shows_pages: bool) {
        channel.listen(self.clone());
        self.watch_network(channel);
        self.interceptor.block_sockets(channel);
        self.state().console.join(channel);
        if shows_pages {
            channel.send("Page.enable", json!({}));
            // The bridge must be listening when the hook says hello.
            for (source, world) in [(&SCRIPT, Some(WORLD)), (&HOOK, None)] {
                let mut params = json!({"source": source.as_str(), "runImmediately": true});
                if let Some(world) = world {
                    params["worldName"] = world.into();
                }
                channel.send("Page.addScriptToEvaluateOnNewDocument", params);
            }
            // Without it, a tab that is not in front gets no focus events and no frames.
            channel.send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
            self.interceptor.enable(channel);
            // A popup or a frame may commit before these commands reach it. These two tell what was missed.
            channel.ask_listener("Page.getFrameTree", json!({}));
            channel.send("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
        }
        channel.send("Target.setAutoAttach", auto_attach(&["iframe", "worker"]));
        channel.send("Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn watch_network(&self, channel: &Channel) {
        channel.send(
            "Network.enable",
            json!({"maxTotalBufferSize": KEPT_BODIES.most, "maxPostDataSize": 64 << 10}),
        );
        emulate(channel, &self.settings.page, channel.session() == self.channel.session());
    }

    /// Frees what the browser keeps of a long-lived page's requests, by turning the `Network` domain off and on.
    pub fn forget_requests(&self) {
        if !self.interceptor.relies_on_network_domain() && self.state().traffic.take_turn_to_forget() {
            self.channel.send("Network.disable", json!({}));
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
        match (&state.fate, &state.open_dialog) {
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
        pending: &Pending,
        deadline: Deadline,
    ) -> Result<Result<T, Fault>> {
        match self.wait_for(deadline, || pending.take())?.unwrap_or(Err(Fault::TimedOut)) {
            Err(Fault::TimedOut) => {
                self.state().may_be_stuck = true;
                Err(Fault::TimedOut.into())
            }
            Err(fault) => self.state().fate.clone().map_or(Ok(Err(fault)), |fate| Err(fate.into())),
            Ok(value) => Ok(Ok(value)),
        }
    }

    /// Waits for a command about one document. The browser refuses those when the document has gone.
    pub fn reply<T: DeserializeOwned>(&self, pending: &Pending, deadline: Deadline) -> Result<T> {
        self.answer(pending, deadline)?.map_err(|fault| {
            tracing::debug!(%fault, "stale document");
            Error::stale()
        })
    }

    pub fn answer_dialog(&self, state: &mut State, answer: &Answer) {
        let Some(mut dialog) = state.open_dialog.take() else { return };
        let accept = answer.accept
            && !answer.question.as_ref().is_some_and(|it| asks_something_else(it, &dialog.message));
        // Left out, the browser would enter nothing, and not what the prompt offers.
        let text = answer.prompt_text.as_ref().unwrap_or(&state.offered_text);
        let params = json!({"accept": accept, "promptText": text});
        if dialog.kind == "beforeunload" && !accept {
            let main = state.frames.main_mut();
            (main.requested, main.fetching) = (None, None);
        }
        dialog.accepted = Some(accept);
        if state.answered.len() < MOST_REPORTED {
            state.answered.push(dialog);
        }
        self.channel.send("Page.handleJavaScriptDialog", params);
    }

    fn on_dialog(&self, event: Event) -> Option<()> {
        #[derive(Deserialize)]
        struct Opening {
            #[serde(rename = "type")]
            kind: String,
            message: String,
            #[serde(default, rename = "defaultPrompt")]
            offered: String,
        }

        let Opening { kind, message, offered } = event.parse()?;
        let mut state = self.state();
        let is_routine = state.auto_dialog && matches!(kind.as_str(), "alert" | "beforeunload");
        // An alert has only one answer, so it does not use up the one that is armed.
        let armed = state.armed_answer.take_if(|_| !(is_routine && kind == "alert"));
        state.offered_text = offered;
        state.open_dialog = Some(Dialog { kind, message, accepted: None });
        let answer =
            armed.or(is_routine.then_some(Answer { accept: true, prompt_text: None, question: None }))?;
        self.answer_dialog(&mut state, &answer);
        Some(())
    }

    fn on_attached(self: &Arc<Self>, from: &Channel, event: Event) -> Option<()> {
        let Attached { session_id, target_info: target } = event.parse()?;
        let channel = from.attached(&session_id, from.signal());
        let is_frame = target.kind == "iframe";
        if is_frame {
            let parent = target.parent_frame_id.or_else(|| Some(self.target_id.clone()));
            self.state().frames.attach(&target.target_id, parent, &channel);
        }
        self.start(&channel, is_frame);
        Some(())
    }

    fn on_page_event(&self, from: &Channel, event: Event) -> Option<()> {
        #[derive(Deserialize)]
        struct Opening {
            url: String,
            disposition: Option<String>,
        }

        let state = &mut *self.state();
        if matches!(event.method, "Page.windowOpen" | "Page.frameRequestedNavigation") {
            let Opening { url, disposition } = event.parse()?;
            if disposition.is_none_or(|to| to.starts_with("new")) && (url.is_empty() || opens_a_page(&url)) {
                state.popup_asked = Some((url, Instant::now()));
            }
        }
        state.is_ready |= event.method == "Page.getFrameTree";
        let url = (event.method == "Page.navigatedWithinDocument").then(|| state.frames.main().url.clone());
        let commit = state.frames.observe(from, event);
        if url.is_some_and(|url| url != state.frames.main().url) {
            state.traffic.note_new_view();
        }
        let commit = commit?;
        if commit.frame == self.target_id {
            self.visited.lock().extend(origin_of(&state.frames.main().url));
            state.timers = Timers::default();
        }
        state.traffic.commit(&commit, commit.frame == self.target_id);
        Some(())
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

impl Listener for Tab {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        {
            let mut state = self.state();
            state.inboxes.deliver(from, event);
            state.capture.keep(from, event);
            state.console.keep(from, event);
        }
        match event.method {
            "Target.attachedToTarget" => _ = self.on_attached(from, event),
            "Page.javascriptDialogOpening" => _ = self.on_dialog(event),
            // A person may answer it in the window.
            "Page.javascriptDialogClosed" => self.state().open_dialog = None,
            "Page.screencastFrame" => self.state().screencast.keep(from, event),
            "Fetch.requestPaused" if self.interceptor.passes_answer(from, event, &self.target_id) => {}
            "Fetch.requestPaused" | "Fetch.authRequired" => {
                // The lock comes first, so that no step sees the request fail before it is marked.
                let mut state = self.state();
                match self.interceptor.rule_on(from, event) {
                    Some(Held::Blocked(it)) if state.blocked.len() < MOST_REPORTED => state.blocked.push(it),
                    Some(Held::Seen(seen)) => state.traffic.hold(seen, &self.interceptor.barrier),
                    _ => {}
                }
            }
            method if method.starts_with("Page.") => _ = self.on_page_event(from, event),
            method if method.starts_with("Network.") => {
                let mut state = self.state();
                if let Some(failed) = state.traffic.observe(from, event, &self.interceptor.barrier) {
                    state.expects_download |= state.frames.abandon(&failed.loader) && failed.is_file;
                }
            }
            _ => {}
        }
    }

    fn ended(&self, session: &Channel, why: Fault) {
        let mut state = self.state();
        state.console.leave(session);
        if session.session() == self.channel.session() {
            state.fate = Some(why);
        } else {
            state.frames.remove(|frame| frame.channel.session() == session.session());
        }
    }
}
