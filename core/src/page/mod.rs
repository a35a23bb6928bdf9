//! What one step can do in a tab.
//!
//! A step finds its element (`locate`), sends input to it (`act`) and waits for what that caused (`settle`), or
//! it only reads (`observe`). Each folder adds its methods to [`Page`]. `script/` is the JavaScript that runs in
//! pages, `calls` declares what it can be asked, and `world` asks it.

mod act;
mod buttons;
mod calls;
mod geometry;
mod ledger;
mod locate;
pub(crate) mod network;
mod observe;
mod options;
pub(crate) mod person;
mod settle;
mod size;
mod still;
pub(crate) mod storage;
pub(crate) mod transfer;
mod world;

use std::sync::Arc;

pub(crate) use act::{Chord, Click, End, Gesture, Remote, WaitUntil};
pub(crate) use buttons::{Button, Modifier};
#[cfg(feature = "internals")]
pub(crate) use calls::script_interface;
pub(crate) use calls::{FieldKind, Structure, VisibleElement};
pub(crate) use geometry::Point;
pub(crate) use ledger::{Ledger, Tolerance};
pub(crate) use locate::Repair;
#[cfg(feature = "internals")]
pub(crate) use observe::digest;
pub(crate) use observe::digest::Digest;
pub(crate) use observe::{
    Findings, Needle, Pages, Paging, RowQuery, Watched, console, documents, listing, pictures,
};
pub(crate) use options::{Admit, RecordOptions, StepOptions};
pub(crate) use settle::Presence;
pub(crate) use still::Exposure;
pub(crate) use world::SCRIPTS;

use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::changes::{Changes, Wall};
use crate::model::memory::recording::Facts;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::tab::{Tab, Tabs};
use settle::Baseline;

/// One step's view of a tab. It gathers what the step did, whether or not the step succeeds.
pub(crate) struct Page {
    tabs: Arc<Tabs>,
    tab: Arc<Tab>,
    options: StepOptions,
    /// Where the tab stood before the step's latest input.
    baseline: Baseline,
    /// The serial of the first request that the step can have caused.
    first_request: u64,
    /// The least serial of a request that followed its first input.
    pub first_input: Option<u64>,
    changes: Changes,
    takes_literal_passwords: bool,
    pub trace: Trace,
}

impl Trace {
    /// For a step that has used no page.
    pub fn of(ledger: Ledger) -> Self {
        Self { ledger, ..Self::default() }
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    pub ledger: Ledger,
    /// When the step had to end, which holds for whatever is done in its wake too.
    pub deadline: Option<Deadline>,
    pub popups_followed: usize,
    pub fields_filled: usize,
    /// The page that it opened was asked for with a cookie.
    pub sent_cookie: bool,
    /// What the page asked for when it last came to rest.
    pub wall: Option<Wall>,
    /// One for each target that the caller named.
    pub touches: Vec<Touch>,
    pub fallbacks_tried: Vec<Target>,
    pub repair: Option<Repair>,
    /// Its target missed, though the row that it is looked for in is there.
    pub found_its_row: bool,
    /// It is optional, and its target was not there.
    pub is_absent: bool,
    /// The option that it was to choose was chosen already, so the page has nothing to send.
    pub was_so: bool,
    /// The last element that it found, ready or not.
    element: Option<still::Spot>,
    pub exposure: Option<Arc<Exposure>>,
    /// By serial: the bodies of the answers to its requests that failed.
    pub failures: Vec<(u64, String)>,
}

/// An element that a step used.
#[derive(Debug, Clone)]
pub(crate) struct Touch {
    /// What was done to it, which for a form differs from field to field.
    pub action: Action,
    /// The same for the same element: its document, and its number there.
    pub node: (u64, u32),
    /// The origin of its frame.
    pub origin: Option<String>,
    /// Where its requests start in the ledger.
    pub first_request: usize,
    pub facts: Facts,
}

impl Page {
    /// A view of the tab with this id or label, or else of the current tab, which is opened if there is none.
    pub fn open(tabs: &Arc<Tabs>, tab: Option<&str>, options: StepOptions) -> Result<Self> {
        let tab = tabs.select(tab, options.deadline)?;
        tab.forget_requests();
        let baseline = Baseline::of(&tab);
        Ok(Self::at(tabs, tab, options, baseline))
    }

    /// A view that only looks, and leaves no mark on a tab that a person is working in.
    fn beside(tabs: &Arc<Tabs>, tab: &Arc<Tab>, deadline: Deadline) -> Self {
        Self::at(tabs, tab.clone(), StepOptions::new(deadline, deadline.remaining()), Baseline::aside(tab))
    }

    fn at(tabs: &Arc<Tabs>, tab: Arc<Tab>, options: StepOptions, baseline: Baseline) -> Self {
        Self {
            tabs: tabs.clone(),
            tab,
            options,
            first_request: baseline.first_request,
            first_input: None,
            baseline,
            changes: Changes::default(),
            takes_literal_passwords: tabs.settings.policy.literal_passwords,
            trace: Trace::default(),
        }
    }

    pub fn url(&self) -> String {
        self.tab.url()
    }

    /// Changes whenever the main frame's document is replaced.
    pub fn document_id(&self) -> u64 {
        self.tab.state().frames.main().document
    }

    pub fn tab_id(&self) -> String {
        self.tab.id.clone()
    }

    pub fn deadline(&self) -> Deadline {
        self.options.deadline
    }

    /// Once a call is cancelled, looks skip the frames that have yet to answer, so no input may rest on them.
    fn refuse_if_cancelled(&self) -> Result<()> {
        if self.deadline().is_cancelled() {
            Err(Error::cancelled(self.trace.ledger.was_sent()))
        } else {
            Ok(())
        }
    }

    /// Notes that input is about to go out.
    fn note_input(&mut self) {
        self.trace.ledger.send();
        self.watch_from_here();
    }

    /// What the tab sends from now on follows from this step.
    fn watch_from_here(&mut self) {
        let serial = self.tab.state().traffic.note_input();
        self.baseline.input.get_or_insert(serial);
        self.first_input.get_or_insert(serial);
    }

    /// Notes what the page will send in place of the values that are being entered.
    fn respell(&mut self, entered: &[String], sent: Vec<String>) {
        entered
            .iter()
            .zip(sent.chunks(1))
            .for_each(|(entered, sent)| self.tabs.barrier.respell(entered, sent));
        self.trace
            .touches
            .last_mut()
            .into_iter()
            .for_each(|touch| touch.facts.sends.extend_from_slice(&sent));
    }

    /// What has changed since this was last asked.
    pub fn take_changes(&mut self) -> Changes {
        self.warn_of_overdue();
        std::mem::take(&mut self.changes)
    }

    /// Gathers the last of what the step caused, and gives the changes that no tool has taken.
    pub fn end(&mut self) -> Changes {
        if self.trace.ledger.was_sent() {
            self.gather();
            self.note_action();
        }
        self.take_changes()
    }

    /// Lets go of the tab, and gives what the step did.
    pub fn finish(mut self) -> Trace {
        self.tab.state().traffic.end_step();
        self.trace.deadline = Some(self.options.deadline);
        self.trace
    }

    /// Gives up this tab, so that the step can go on in another.
    pub fn into_options(self) -> StepOptions {
        self.tab.state().traffic.end_step();
        self.options
    }

    /// Fails if `text` holds a secret that may not go to `origin`, and otherwise says whether it holds one.
    pub fn admit_to(&self, origin: Option<&str>, text: Option<&str>) -> Result<bool> {
        self.options.admit.as_ref().map_or(Ok(false), |admit| admit(origin, text))
    }
}
