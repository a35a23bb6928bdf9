//! All that is known of one tab. The reader thread keeps it up to date, and steps leave notes in it for the next.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Tab;
use super::console::Console;
use super::frames::Frames;
use super::inbox::Inboxes;
use super::network::{Blocked, Capture, Traffic};
use super::screencast::Screencast;
use super::witness::Witness;
use crate::cdp::Fault;
use crate::model::changes::{Dialog, Wall};
use crate::model::script::target::Ref;

/// How many dialogs or blocked requests are kept for one step to report.
pub(super) const MOST_REPORTED: usize = 50;

pub(crate) struct State {
    pub frames: Frames,
    pub traffic: Traffic,
    pub capture: Capture,
    pub console: Console,
    pub screencast: Screencast,
    /// Present while a person is watched.
    pub witness: Option<Witness>,
    /// Why the tab can no longer be used.
    pub fault: Option<Fault>,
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
    pub offered_text: String,
    /// Dialogs that were answered and not yet reported.
    pub answered: Vec<Dialog>,
    pub armed_answer: Option<DialogAnswer>,
    pub blocked: Vec<Blocked>,
    /// The page asked for a new tab, with this URL, at this time.
    pub popup_asked: Option<(String, Instant)>,
    /// Tabs that this one opened, which no step has reported yet.
    pub popups: Vec<Arc<Tab>>,
    /// The page that it asked for before any guard could rule on that, until a step has said so.
    pub escaped: Option<String>,
    /// A popup was turned away, and no step has said so yet.
    pub lost_popups: bool,
    /// The id of the tab that it descends from, opener by opener, or else its own.
    pub family: String,
    /// The wall that the caller was last told of, and in which document.
    pub wall: Option<(u64, Wall)>,
    pub last_snapshot: LastSnapshot,
    pub last_action: Option<LastAction>,
    pub timers: Timers,
    /// The texts of the messages that showed when the page last came to rest.
    pub messages: Vec<String>,
}

impl State {
    pub(super) fn new(id: &str, frames: Frames, auto_dialog: bool) -> Self {
        Self {
            frames,
            traffic: Traffic::default(),
            capture: Capture::default(),
            console: Console::default(),
            screencast: Screencast::default(),
            witness: None,
            fault: None,
            is_ready: false,
            may_be_stuck: false,
            inboxes: Inboxes::default(),
            label: None,
            auto_dialog,
            expects_download: false,
            open_dialog: None,
            offered_text: String::new(),
            answered: Vec::new(),
            armed_answer: None,
            blocked: Vec::new(),
            popup_asked: None,
            popups: Vec::new(),
            escaped: None,
            lost_popups: false,
            family: id.to_owned(),
            wall: None,
            last_snapshot: LastSnapshot::default(),
            last_action: None,
            timers: Timers::default(),
            messages: Vec::new(),
        }
    }

    /// Until when a tab that the page asked for may still appear. The browser can refuse one in silence.
    pub fn awaits_popup(&self) -> Option<Instant> {
        let (_, asked) = self.popup_asked.as_ref()?;
        Some(*asked + Duration::from_secs(2)).filter(|until| *until > Instant::now())
    }
}

#[derive(Clone)]
pub(crate) struct DialogAnswer {
    pub accept: bool,
    pub prompt_text: Option<String>,
    /// What a recording said yes to. Any other question gets a no.
    pub question: Option<String>,
}

/// When the tab's last action began, and the serial of the first request after that.
#[derive(Clone, Copy)]
pub(crate) struct LastAction {
    pub at: Instant,
    pub first_request: u64,
}

/// When timers that are too long for a step to wait for will have fired.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timers {
    /// Those that the last input set.
    pub by_input: Option<Instant>,
    /// Those that any typing set, which may be for an autosave.
    pub by_typing: Option<Instant>,
}

impl Timers {
    /// A timer that is due now may take a moment to reach the network.
    pub const MARGIN: Duration = Duration::from_millis(250);
}

/// The ARIA tree that the tab's caller was last shown.
#[derive(Default)]
pub(crate) struct LastSnapshot {
    pub tree: Vec<SnapshotLine>,
    /// Kept for the cursor, since the tree that they were measured from is gone.
    pub changes: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct SnapshotLine {
    pub depth: usize,
    /// The element that it is directly in, which tells one "Yes" from the others.
    pub parent: Option<Ref>,
    pub text: String,
}
