//! Turns what the tabs have seen into moments, and gives each its requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Moment;
use crate::browser::{Download, DownloadState};
use crate::cdp::protocol::page::{BringToFront, Navigate};
use crate::cdp::surrogates::mend_surrogates;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::requests::{Cause, Exchange};
use crate::model::script::target::Target;
use crate::model::text::pattern::origin_of;
use crate::model::text::short_url;
use crate::page::calls::{
    Call, Deed, Handled, Mode, Outcome, Picked, Settled, ShowProgress, Sign, StopWatching, Told, WatchFiles,
    WatchPerson,
};
use crate::page::transfer::Folder;
use crate::page::world::{Document, start_script};
use crate::page::{Page, Touch};
use crate::tab::{Request, Seen, Sighting, Sightings, Tab, Tabs, next_serial};

/// How long a page has to be quiet for an input's doings to be over, and how long they may go on.
const REST: Duration = Duration::from_millis(1200);
const LONGEST_STIR: Duration = Duration::from_secs(20);
/// A page that is busy, or held by a dialog, must not hold the recording up.
const GLANCE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(200);
/// A save that typing has put off for longer is not waited for at the end.
const LONGEST_DEBOUNCE: Duration = Duration::from_secs(5);

pub(crate) enum Event {
    /// Nothing but time has passed.
    Quiet,
    /// The moments are not as they were.
    Changed,
    Mode(Mode),
    Picked {
        tab: String,
        target: Target,
        is_rows: bool,
    },
    /// The person has pressed Done, or closed the last tab.
    Done,
}

pub(crate) struct PersonWatch {
    tabs: Arc<Tabs>,
    sightings: Arc<Sightings>,
    pub moments: Vec<Moment>,
    /// Those that are watching.
    documents: Vec<Document>,
    /// The tabs that a replay would have.
    known_tabs: Vec<String>,
    /// When the person last did something, and when the page last had something to finish.
    last_input: Instant,
    last_stir: Instant,
    /// When the last timer that their input set fires.
    due: Instant,
    downloads: Vec<Download>,
}

impl PersonWatch {
    /// In the current tab, which is opened if there is none.
    pub fn start(tabs: &Arc<Tabs>, deadline: Deadline) -> Result<Self> {
        let tab = tabs.select(None, deadline)?;
        tabs.limit_writes(None, true, deadline);
        tabs.context(deadline)?.downloads.leave_to_person(true);
        let sightings =
            Sightings::new(format!("{}('{}', '{{}}')", start_script(&tabs.settings), WatchPerson::NAME));
        tabs.begin_witness(&sightings);
        tab.call(BringToFront {}, deadline)?;
        let (known_tabs, now) = (tabs.list().into_iter().map(|it| it.id).collect(), Instant::now());
        let (moments, documents, downloads) = Default::default();
        Ok(Self {
            tabs: tabs.clone(),
            sightings,
            moments,
            documents,
            known_tabs,
            last_input: now,
            last_stir: now,
            due: now,
            downloads,
        })
    }

    /// Sends the tab to `url`, which is then seen as any address that the person gives is.
    pub fn open(&mut self, url: &str, deadline: Deadline) -> Result<()> {
        let address = self.tabs.settings.policy.check_url(url)?;
        let navigated = self.tabs.select(None, deadline)?.call(Navigate::to(address.as_str()), deadline)?;
        navigated.failure().map_or(Ok(()), |cause| {
            let message = format!(
                "{} did not load: {cause}. Check the address, and that the site is up.",
                short_url(url)
            );
            Err(Error::new(Code::NavigationFailed, message))
        })
    }

    /// Takes the page that is open for the one that the task begins by opening.
    pub fn begin_here(&mut self, deadline: Deadline) -> Result<()> {
        let tab = self.tabs.select(None, deadline)?;
        let url = Some(tab.url()).filter(|url| url.starts_with("http"));
        let url =
            url.ok_or_else(|| Error::bad_input("no web page is open. Give the URL where the task begins."))?;
        let opening = Deed::Open { url: url.clone(), is_new_tab: false };
        let mut moment = Moment::new(opening, &tab.id, (url.clone(), false), next_serial());
        moment.sent_cookie = Page::beside(&self.tabs, &tab, deadline).has_cookies_for(&url)?;
        self.moments.push(moment);
        Ok(())
    }

    /// Waits a moment for something to happen.
    pub fn next(&mut self, is_over: impl Fn() -> bool) -> Event {
        let has_news = || (!self.sightings.is_empty() || is_over()).then_some(());
        self.tabs.signal.wait_for(Deadline::after(TICK).despite_cancel(), has_news);
        let mut event = Event::Quiet;
        while let Some(sighting) = self.sightings.take() {
            match self.note(sighting) {
                Event::Quiet => {}
                Event::Changed => event = Event::Changed,
                urgent => return urgent,
            }
        }
        self.catch_up(false);
        if self.tabs.current().is_none() { Event::Done } else { event }
    }

    pub fn shows(&self, marker: &Target) -> bool {
        let look = |tab: Arc<Tab>| self.beside(&tab).census(marker).is_ok_and(|census| census.visible > 0);
        self.tabs.current().is_some_and(look)
    }

    pub fn show(&mut self, steps: Vec<String>, typed: &[String], named: &[String], mode: Option<Mode>) {
        self.documents.retain(Document::is_current);
        for document in &self.documents {
            let steps = if document.is_main() { steps.clone() } else { Vec::new() };
            document.send(ShowProgress { steps, typed: typed.to_vec(), named: named.to_vec(), mode });
        }
    }

    /// Waits for what the last input set going, and gives the moments so far.
    pub fn take_moments(&mut self, awaits_saves: bool) -> Vec<Moment> {
        let give_up = Deadline::after(LONGEST_STIR).despite_cancel();
        let is_due = |watch: &Self| {
            awaits_saves && watch.due > Instant::now() && watch.due < watch.last_input + LONGEST_DEBOUNCE
        };
        while self.tabs.current().is_some() && !give_up.passed() {
            self.next(|| false);
            if is_due(self) {
                self.last_stir = Instant::now();
            } else if self.moments.last().is_none_or(|it| it.rested_at.is_some()) && !self.is_stirring() {
                break;
            }
        }
        self.catch_up(true);
        std::mem::take(&mut self.moments)
    }

    /// Has each document say its last, and take the bar away.
    pub fn stop(&mut self) {
        let soon = Deadline::after(GLANCE).despite_cancel();
        let stopping = Vec::from_iter(self.documents.drain(..).map(|it| it.send(StopWatching {})));
        stopping.iter().for_each(|call| _ = call.wait(soon));
    }

    fn beside(&self, tab: &Arc<Tab>) -> Page {
        Page::beside(&self.tabs, tab, Deadline::after(GLANCE).despite_cancel())
    }

    fn document(&self, tab: &Arc<Tab>, frame: &str) -> Option<Document> {
        tab.document(frame, Deadline::after(GLANCE).despite_cancel()).ok()
    }

    fn note(&mut self, mut sighting: Sighting) -> Event {
        let frames = std::mem::take(&mut sighting.frames);
        self.moments
            .last_mut()
            .into_iter()
            .for_each(|last| frames.iter().for_each(|it| last.add(it.clone())));
        let deed = match &mut sighting.seen {
            Seen::Sign { frame, document, json } => {
                let (frame, document, mut json) =
                    (frame.clone(), *document, std::mem::take(json).into_bytes());
                mend_surrogates(&mut json);
                let sign = serde_json::from_slice(&json).unwrap_or_default();
                return self.note_sign(&sighting, &frame, document, sign);
            }
            Seen::Chooser { frame, node } => {
                let soon = Deadline::after(GLANCE).despite_cancel();
                self.document(&sighting.tab, frame).map(|it| it.call_on_node(WatchFiles {}, *node, soon));
                return Event::Quiet;
            }
            Seen::Answer { dialog, text } => {
                self.moments
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.changes.dialogs.push(dialog.clone()));
                if !matches!(dialog.kind.as_str(), "confirm" | "prompt") {
                    return Event::Quiet;
                }
                let accept = dialog.accepted == Some(true);
                Deed::Answer { accept, text: (accept && dialog.kind == "prompt").then(|| text.clone()) }
            }
            Seen::Move { url, .. } if !url.starts_with("http") => return Event::Quiet,
            Seen::Move { url, history } => {
                let came_from =
                    self.moments.iter().rev().map(|it| &it.place.0).find(|it| **it != sighting.place.0);
                match history.filter(|by| *by == 0 || came_from == Some(url)) {
                    Some(by) => Deed::History(by),
                    None => Deed::Open { url: url.clone(), is_new_tab: false },
                }
            }
        };
        self.begin(deed, &sighting);
        Event::Changed
    }

    fn note_sign(&mut self, sighting: &Sighting, frame: &str, document: u64, sign: Sign) -> Event {
        let tab = &sighting.tab;
        if let Some(told) = sign.gesture {
            self.note_gesture(sighting, frame, document, told);
        } else if let Some(news) = sign.news {
            self.note_news(tab, frame, document, news, sign.outcome);
        } else if let Some(Picked { node, is_rows }) = sign.picked {
            let target = Target::Ref(self.tabs.refs.give(tab, frame, document, node));
            return Event::Picked { tab: tab.id.clone(), target, is_rows };
        } else if let Some(mode) = sign.mode {
            return Event::Mode(mode);
        } else if sign.is_done {
            return Event::Done;
        } else if sign.is_hello {
            self.documents.extend(self.document(tab, frame));
        } else if sign.went_back_by_itself && self.last_input.elapsed() < GLANCE {
            let is_move = |it: &&mut Moment| {
                matches!(it.deed, Deed::History(_) | Deed::Open { .. }) && it.rested_at.is_none()
            };
            self.moments
                .iter_mut()
                .skip(1)
                .next_back()
                .filter(is_move)
                .into_iter()
                .for_each(|it| it.deed = Deed::Trail);
        }
        Event::Changed
    }

    /// Ends the last moment as the sighting found things, and begins the next.
    fn begin(&mut self, mut deed: Deed, Sighting { tab, at, serial, place, sent_cookie, .. }: &Sighting) {
        self.follow_popups(*at);
        self.note_downloads();
        let current = self.tabs.current_place();
        let is_elsewhere =
            current.as_ref().is_some_and(|(id, _)| *id != tab.id) && tab.state().fault.is_none();
        if let Some(last) = self.moments.last_mut() {
            last.after =
                current.filter(|_| is_elsewhere).unwrap_or_else(|| (tab.id.clone(), place.0.clone()));
            last.sent_cookie |= *sent_cookie && last.tab == tab.id;
        }
        let is_new = !self.known_tabs.contains(&tab.id);
        if let Deed::Open { is_new_tab, .. } = &mut deed {
            *is_new_tab = is_new;
        }
        self.known_tabs.extend(is_new.then(|| tab.id.clone()));
        self.tabs.make_current(tab);
        self.moments.push(Moment {
            switches_tab: is_elsewhere && !is_new,
            ..Moment::new(deed, &tab.id, place.clone(), *serial)
        });
        (self.last_input, self.last_stir) = (Instant::now(), Instant::now());
    }

    fn note_gesture(
        &mut self,
        sighting: &Sighting,
        frame: &str,
        document: u64,
        Told { id, deed, handled }: Told,
    ) {
        let (tab, key) = (&sighting.tab, Some((document, id)));
        let place = self.moments.iter().rposition(|it| it.key == key).unwrap_or_else(|| {
            self.begin(deed.clone(), sighting);
            self.moments.len() - 1
        });
        let (origin, has_frames) = {
            let frames = &tab.state().frames;
            (frames.origin(frame).or_else(|| origin_of(&sighting.place.0)), frames.all().count() > 1)
        };
        let own = self.documents.iter().find(|it| it.id == document).filter(|_| has_frames);
        let touch = |(n, Handled { node, mut facts }): (usize, Handled)| {
            let earlier = self.moments[place].touches.get(n).map(|(_, touch)| &touch.facts);
            (facts.exact, facts.narrowed_exactly) = (true, true);
            facts.targets = match (earlier, own) {
                (Some(earlier), _) => earlier.targets.clone(),
                (None, Some(own)) => self.beside(tab).apart_from_other_frames(own, &facts.targets),
                (None, None) => facts.targets,
            };
            match &deed {
                Deed::Choose { sends, .. } | Deed::Upload { names: sends } => facts.sends.clone_from(sends),
                _ => {}
            }
            let touch = Touch {
                action: deed.action(),
                node: (document, node),
                origin: origin.clone(),
                first_request: 0,
                facts,
            };
            (self.tabs.refs.give(tab, frame, document, node), touch)
        };
        let touches = handled.into_iter().enumerate().map(touch).collect();
        let moment = &mut self.moments[place];
        (moment.key, moment.deed, moment.touches, moment.rested_at) = (key, deed, touches, None);
        (self.last_input, self.last_stir) = (Instant::now(), Instant::now());
    }

    fn note_news(
        &mut self,
        tab: &Arc<Tab>,
        frame: &str,
        document: u64,
        mut news: Settled,
        outcome: Option<Outcome>,
    ) {
        self.due = self.due.max(
            Instant::now()
                + Duration::from_millis(news.due.by_input.max(news.due.by_typing)).min(LONGEST_DEBOUNCE),
        );
        let is_main = frame == tab.target_id;
        if is_main {
            news.wall = self.beside(tab).wall(news.wall);
        }
        let Some(last) = self.moments.last_mut() else { return };
        if let Some(Outcome { reaction, flipped, closed, .. }) =
            outcome.filter(|it| last.key == Some((document, it.id)))
        {
            last.reaction = reaction;
            last.touches
                .iter_mut()
                .take(1)
                .for_each(|(_, it)| (it.facts.flipped, it.facts.closed_overlay) = (flipped, closed));
        }
        // An error that is still there after a write is that write's answer too.
        let wrote = last.may_have_written();
        let said = std::mem::take(&mut news.notices).into_iter().filter(|it| it.fresh || (wrote && it.error));
        let alerts = said.map(|it| {
            let handle = self.tabs.refs.give(tab, frame, document, it.node);
            it.into_alert(handle)
        });
        last.note_news(&news, alerts.collect(), is_main);
    }

    /// A replay goes on in a popup that its step opens. One opened after `until` is from a step that has yet to be noted.
    fn follow_popups(&mut self, until: Instant) {
        let opened =
            |tab: &Arc<Tab>| Vec::from_iter(tab.state().popups.extract_if(.., |it| it.opened <= until));
        for popup in self.tabs.all().iter().flat_map(opened) {
            self.known_tabs.push(popup.id.clone());
            self.tabs.make_current(&popup);
        }
    }

    fn note_downloads(&mut self) {
        let begun = self.tabs.held_context().map(|context| context.downloads.take_news()).unwrap_or_default();
        if let Some(last) =
            self.moments.last_mut().filter(|it| !begun.is_empty() && matches!(it.deed, Deed::Click { .. }))
        {
            last.deed = Deed::Download;
        }
        self.downloads.extend(begun);
    }

    fn is_stirring(&self) -> bool {
        let is_open = |it: &Request| {
            it.is_data() && !it.unprompted && it.quiet_from().is_none() && it.started.elapsed() < LONGEST_STIR
        };
        let first = self.moments.first().map_or(u64::MAX, |it| it.first_request);
        self.tabs.all().iter().any(|tab| tab.state().traffic.since(first).any(is_open))
    }

    /// Gives each request to the moment in which it began: once it has its answer, or at the end as it is.
    fn catch_up(&mut self, is_end: bool) {
        // Whatever began before this has had its sighting noted, if there is none waiting.
        let (until, now) = (next_serial(), Instant::now());
        if !self.sightings.is_empty() && !is_end {
            return;
        }
        self.follow_popups(now);
        self.note_downloads();
        let first = self.moments.first().map_or(u64::MAX, |it| it.first_request);
        let is_ripe = |it: &Request| {
            (first..until).contains(&it.serial) && (is_end || it.may_change() || it.quiet_from().is_some())
        };
        for (tab, exchange) in self.tabs.account_everywhere(is_ripe) {
            let Some(moment) = self.moments.iter_mut().rfind(|it| it.first_request <= exchange.serial) else {
                continue;
            };
            let is_own =
                tab.is_some_and(|tab| tab == moment.tab || tab == moment.after.0 || !exchange.may_change);
            let cause = if is_own || exchange.cause != Cause::Load { exchange.cause } else { Cause::Unclear };
            moment.add(Exchange { is_elsewhere: !is_own, cause, ..exchange });
        }
        for moment in self.moments.iter_mut().rev().take(20) {
            [&mut moment.earlier, &mut moment.exchanges, &mut moment.late]
                .into_iter()
                .for_each(|it| self.tabs.tell_answers(it));
        }
        if self.is_stirring() && self.last_input.elapsed() < LONGEST_STIR {
            self.last_stir = Instant::now();
        }
        let Some((last, tab)) = self.moments.last_mut().zip(self.tabs.current()) else { return };
        last.after = (tab.id.clone(), tab.url());
        last.sent_cookie |= tab.state().traffic.sent_cookie == Some(true);
        if last.rested_at.is_none() && self.last_stir.elapsed() > REST {
            last.rested_at = Some(until);
            tab.state().traffic.end_step();
        }
    }
}

impl Drop for PersonWatch {
    fn drop(&mut self) {
        self.stop();
        let soon = Deadline::after(GLANCE).despite_cancel();
        self.tabs.end_witness(soon);
        self.tabs.all().iter().for_each(|tab| tab.state().traffic.end_step());
        let Some(context) = self.tabs.held_context() else { return };
        context.downloads.leave_to_person(false);
        // In a browser of the session's own, the person has no other way to the file.
        for download in &self.downloads {
            if context.downloads.finish(download, soon) == DownloadState::Done {
                let _ = Folder::of(&self.tabs.settings)
                    .take(&download.name, &context.downloads.file_of(download));
            }
        }
    }
}
