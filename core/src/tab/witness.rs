//! Hears what a person does in a tab, and notes how the tab stood at that very moment.
//!
//! A page's messages come in order with its requests, so here, and only here, it is known which came first.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Deserialize;

use super::network::next_serial;
use super::{State, Tab, WORLD};
use crate::cdp::protocol::page::{
    self, AddScriptToEvaluateOnNewDocument, AddedScript, FileChooserOpened, FrameStartedNavigating,
    JavascriptDialogClosed, RemoveScriptToEvaluateOnNewDocument,
};
use crate::cdp::protocol::runtime::{
    self, AddBinding, BindingCalled, ExecutionContextCreated, RemoveBinding,
};
use crate::cdp::{Channel, Event, Pending};
use crate::deadline::Deadline;
use crate::model::changes::Dialog;
use crate::model::requests::{Cause, Exchange};

/// The function by which the script speaks. It is only in the isolated world.
const BINDING: &str = "wellwornTell";
/// A move that the browser makes this soon after an input is that input's doing.
const AFTER_INPUT: Duration = Duration::from_millis(300);

/// What all of a session's tabs have seen, in order, while a person is watched.
pub(crate) struct Sightings {
    /// Has a document watch.
    script: String,
    queue: Mutex<VecDeque<Sighting>>,
}

pub(crate) struct Sighting {
    pub seen: Seen,
    pub tab: Arc<Tab>,
    pub at: Instant,
    /// The least serial of a request that came after it.
    pub serial: u64,
    /// The tab's address, and whether the site had sent it there in place of another.
    pub place: (String, bool),
    /// The first request after the input before it had a cookie.
    pub sent_cookie: bool,
    /// What had been sent on sockets, and not yet been noted.
    pub frames: Vec<Exchange>,
}

pub(crate) enum Seen {
    /// From the script in this frame and document.
    Sign {
        frame: String,
        document: u64,
        json: String,
    },
    /// By the address bar, or with a count of pages by the history's buttons.
    Move {
        url: String,
        history: Option<i8>,
    },
    Answer {
        dialog: Dialog,
        text: String,
    },
    Chooser {
        frame: String,
        node: i64,
    },
}

/// One tab's part in it.
pub(crate) struct Witness {
    sightings: Arc<Sightings>,
    /// Each session that has the script.
    equipped: Vec<(Channel, Pending<AddedScript>)>,
    /// By session and context: the frame that each isolated world is in.
    worlds: HashMap<(String, i64), String>,
    last_input: Option<Instant>,
    had_auto_dialog: bool,
}

/// The part of a sign that cannot wait.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Heading {
    begins: bool,
    gesture: Option<serde::de::IgnoredAny>,
    news: Option<serde::de::IgnoredAny>,
    frames: Option<Cause>,
}

impl Sightings {
    pub fn new(script: String) -> Arc<Self> {
        Arc::new(Self { script, queue: Mutex::default() })
    }

    pub fn take(&self) -> Option<Sighting> {
        self.queue.lock().pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.lock().is_empty()
    }
}

impl Witness {
    pub(super) fn equip(&mut self, channel: &Channel) {
        channel.send(page::Enable { enable_file_chooser_opened_event: Some(true) });
        channel.send(runtime::Enable {});
        channel.send(AddBinding { name: BINDING, execution_context_name: WORLD });
        let source = self.sightings.script.clone().into();
        let script =
            AddScriptToEvaluateOnNewDocument { source, world_name: Some(WORLD), run_immediately: true };
        self.equipped.push((channel.clone(), channel.send(script)));
    }
}

impl Tab {
    /// Dialogs are the person's to read and to answer. Sessions that start later are equipped as they do.
    pub(super) fn begin_witness(&self, sightings: &Arc<Sightings>, is_running: bool) {
        let state = &mut *self.state();
        let (equipped, worlds, last_input) = Default::default();
        let had_auto_dialog = std::mem::take(&mut state.auto_dialog);
        let mut witness =
            Witness { sightings: sightings.clone(), equipped, worlds, last_input, had_auto_dialog };
        for frame in state.frames.all().filter(|_| is_running) {
            if witness.equipped.iter().all(|(known, _)| known.session() != frame.channel.session()) {
                // Its worlds are announced only as the domain is turned on.
                frame.channel.send(runtime::Disable {});
                witness.equip(&frame.channel);
            }
        }
        state.witness = Some(witness);
    }

    pub(super) fn end_witness(&self, deadline: Deadline) {
        let Some(witness) = self.state().witness.take() else { return };
        self.state().auto_dialog = witness.had_auto_dialog;
        for (channel, added) in witness.equipped {
            if let Ok(AddedScript { identifier }) = added.wait(deadline) {
                channel.send(RemoveScriptToEvaluateOnNewDocument { identifier });
            }
            channel.send(RemoveBinding { name: BINDING });
            channel.send(page::Enable::default());
            self.state().console.leave_alone(&channel);
        }
    }

    /// Must hear each event before the rest of the state does.
    pub(super) fn witness(self: &Arc<Self>, state: &mut State, from: &Channel, event: Event) -> Option<()> {
        let witness = state.witness.as_mut()?;
        let mut heading = Heading { begins: true, ..Heading::default() };
        let seen = if let Some(ExecutionContextCreated { context }) = event.read() {
            let key = (context.name == WORLD).then(|| (from.session().to_owned(), context.id))?;
            witness.worlds.insert(key, context.aux_data.frame_id);
            return None;
        } else if let Some(BindingCalled { name, payload, execution_context_id }) = event.read() {
            let world = witness.worlds.get(&(from.session().to_owned(), execution_context_id));
            let frame = state.frames.get(world.filter(|_| name == BINDING)?)?;
            heading = serde_json::from_str(&payload).unwrap_or_default();
            witness.last_input = heading.gesture.map(|_| Instant::now()).or(witness.last_input);
            Seen::Sign { frame: frame.id.clone(), document: frame.document, json: payload }
        } else if let Some(FrameStartedNavigating { frame_id, url, navigation_type }) = event.read() {
            let history = [("history", -1), ("restore", -1), ("reload", 0)];
            let history =
                history.into_iter().find_map(|(kind, by)| navigation_type.starts_with(kind).then_some(by));
            let is_asked_for = state.frames.main().requested.is_some_and(|until| until > Instant::now());
            let follows_input = witness.last_input.is_some_and(|at| at.elapsed() < AFTER_INPUT);
            let is_persons =
                frame_id == self.target_id && !is_asked_for && !(follows_input && history == Some(0));
            is_persons.then_some(Seen::Move { url, history })?
        } else if let Some(JavascriptDialogClosed { result, user_input }) = event.read() {
            let dialog = state.open_dialog.clone().or_else(|| state.answered.pop())?;
            heading.begins = dialog.kind != "alert";
            Seen::Answer { dialog: Dialog { accepted: Some(result), ..dialog }, text: user_input }
        } else {
            let FileChooserOpened { frame_id, backend_node_id, .. } = event.read()?;
            heading.begins = false;
            Seen::Chooser { frame: frame_id, node: backend_node_id? }
        };
        let traffic = &mut state.traffic;
        let is_turn = heading.begins || heading.news.is_some();
        let frames = if is_turn { traffic.sockets.account(heading.frames) } else { Vec::new() };
        let (place, sent_cookie) =
            ((state.frames.main().url.clone(), traffic.was_redirected), traffic.sent_cookie == Some(true));
        if heading.begins {
            traffic.begin();
            traffic.note_input();
        }
        if matches!(seen, Seen::Move { .. }) {
            traffic.note_leaving();
        }
        let sighting = Sighting {
            at: Instant::now(),
            seen,
            tab: self.clone(),
            serial: next_serial(),
            place,
            sent_cookie,
            frames,
        };
        witness.sightings.queue.lock().push_back(sighting);
        Some(())
    }
}
