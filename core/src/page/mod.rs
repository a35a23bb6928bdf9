//! Tabs and what can be done in them: locating, input, settling and observing.

pub(crate) mod console;
pub(crate) mod digest;
pub(crate) mod documents;
pub(crate) mod drag;
pub(crate) mod listing;
pub(crate) mod network;
pub(crate) mod pictures;
pub(crate) mod remote;
pub(crate) mod screencast;
pub(crate) mod snapshot;
pub(crate) mod storage;
pub(crate) mod transfer;
pub(crate) mod waiting;

mod aftermath;
mod barrier;
mod choosing;
mod commits;
mod editing;
mod element;
mod evaluate;
mod find;
mod framed;
mod frames;
mod handover;
mod healing;
mod inbox;
mod intercept;
mod keys;
mod ledger;
mod locate;
mod navigate;
mod obstacle;
mod paging;
mod pdf;
mod pointer;
mod read;
mod rows;
mod scopes;
mod scout;
mod settle;
mod size;
mod structure;
mod tab;
mod tabs;
mod traffic;
mod typing;
mod world;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use barrier::{Limit, Permit};
pub(crate) use choosing::FieldKind;
pub(crate) use digest::Digest;
pub(crate) use find::{Findings, Needle};
pub use handover::HumanWait;
pub(crate) use healing::Repair;
pub(crate) use keys::{Chord, Modifier};
pub(crate) use ledger::{Ledger, Tolerance};
pub(crate) use navigate::WaitUntil;
pub(crate) use paging::{Pages, Paging};
pub(crate) use pointer::{Button, Click, Point};
pub(crate) use read::Watched;
pub(crate) use rows::RowQuery;
pub(crate) use structure::{Sighting, Structure};
pub(crate) use tabs::{Settings, TabInfo, Tabs};

use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::changes::{Changes, Wall};
use crate::model::memory::recording::Facts;
use crate::model::script::likeness::Wanted;
use crate::model::script::target::Target;
use settle::Mark;
use tab::Tab;

/// One step's view of a tab. It gathers what the step did, whether or not the step succeeds.
pub(crate) struct Page {
    tabs: Arc<Tabs>,
    tab: Arc<Tab>,
    errand: Errand,
    /// Where the tab stood before the step's latest input.
    mark: Mark,
    /// The serial of the first request that the step can have caused.
    first_request: u64,
    /// The least serial of a request that followed its first input.
    pub first_input: Option<u64>,
    changes: Changes,
    takes_literal_passwords: bool,
    pub trace: Trace,
}

/// Given an origin and the text that is bound for it (or `None` for all the step's parameters), refuses a
/// secret that may not go there, and otherwise says whether there is one.
pub(crate) type Admit = Box<dyn Fn(Option<&str>, Option<&str>) -> Result<bool> + Send>;

/// What the executor asks of a step, beyond the tool's own parameters.
pub(crate) struct Errand {
    pub deadline: Deadline,
    /// How long to wait for a target to be usable.
    pub patience: Duration,
    pub fallbacks: Vec<Target>,
    pub wanted: Option<Arc<Wanted>>,
    pub recording: Option<Noting>,
    pub admit: Option<Admit>,
    /// For an optional step: how long its target has to show. Nothing else may stand in for that.
    pub absence: Option<Duration>,
}

/// What to find out about each element, while recording.
#[derive(serde::Serialize)]
pub(crate) struct Noting {
    /// The values typed so far, which may be what picks out a row.
    pub typed: Vec<String>,
    /// How many durable targets. Each is a search of the whole page.
    pub most: usize,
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
}

/// An element that a step used.
#[derive(Debug, Clone)]
pub(crate) struct Touch {
    /// The tool that worked it, which for a form differs from field to field.
    pub action: crate::model::script::traits::Action,
    /// The same for the same element: its document, and its number there.
    pub node: (u64, u32),
    /// The origin of its frame.
    pub origin: Option<String>,
    /// Where its requests start in the ledger.
    pub first_request: usize,
    pub facts: Facts,
}

impl Errand {
    pub fn new(deadline: Deadline, patience: Duration) -> Self {
        let (fallbacks, wanted, recording, admit, absence) = Default::default();
        Self { deadline, patience, fallbacks, wanted, recording, admit, absence }
    }

    /// What the step's own target has to find. A script's author may have changed the target on purpose, so
    /// this holds only for a flow's action.
    fn must_be(&self) -> Option<Arc<Wanted>> {
        self.wanted.clone().filter(|it| it.recorded.effect.is_some() && it.recorded.element.name.is_some())
    }
}

impl Page {
    /// A view of the tab with this id or label, or else of the current tab, which is opened if there is none.
    pub fn open(tabs: &Arc<Tabs>, tab: Option<&str>, errand: Errand) -> Result<Self> {
        let tab = tabs.select(tab, errand.deadline)?;
        tab.forget_requests();
        let mark = Mark::of(&tab);
        Ok(Self {
            tabs: tabs.clone(),
            tab,
            errand,
            first_request: mark.first_request,
            first_input: None,
            mark,
            changes: Changes::default(),
            takes_literal_passwords: tabs.settings.policy.literal_passwords,
            trace: Trace::default(),
        })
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
        self.errand.deadline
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
        self.mark.input.get_or_insert(serial);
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
        self.tab.state().traffic.rest();
        self.trace.deadline = Some(self.errand.deadline);
        self.trace
    }

    /// Gives up this tab, so that the step can go on in another.
    pub fn into_errand(self) -> Errand {
        self.tab.state().traffic.rest();
        self.errand
    }

    /// Fails if `text` holds a secret that may not go to `origin`, and otherwise says whether it holds one.
    pub fn admit_to(&self, origin: Option<&str>, text: Option<&str>) -> Result<bool> {
        self.errand.admit.as_ref().map_or(Ok(false), |admit| admit(origin, text))
    }
}
