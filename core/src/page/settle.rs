//! Waits for what a step caused, and gathers what changed.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::Page;
use super::element::{Brief, Notice};
use super::frames::Frame;
use super::obstacle::Hindrance;
use super::tab::{State, Tab};
use super::world::Document;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::{Wall, is_safe_method};
use crate::model::text::short_url;

/// How long after `DOMContentLoaded` a page's start-up work still belongs to its navigation.
const START_UP: Duration = Duration::from_millis(2500);
/// How long after the input reads and timers are waited for. One of them may be a poll that never ends.
const READS: Duration = Duration::from_secs(6);
/// How long each write is waited for.
const WRITES: Duration = Duration::from_secs(20);

/// Where a tab stood just before a step's input.
pub(super) struct Mark {
    pub at: Instant,
    pub first_request: u64,
    document: u64,
    url: String,
    socket_sends: u64,
}

impl Mark {
    pub fn of(tab: &Tab) -> Self {
        let state = &mut *tab.state();
        let main = state.frames.main();
        let (document, url, socket_sends) = (main.document, main.url.clone(), state.traffic.socket_sends);
        state.blocked.clear();
        state.popups.clear();
        Self { at: Instant::now(), first_request: state.traffic.begin(), document, url, socket_sends }
    }

    /// When waiting for reads, timers and child frames must end.
    fn limit(&self, state: &State) -> Instant {
        let main = state.frames.main();
        let writes = state
            .traffic
            .since(self.first_request)
            .filter(|it| !it.unprompted && !is_safe_method(&it.method));
        match main.committed.filter(|at| *at >= self.at) {
            Some(_) => main.parsed.unwrap_or_else(Instant::now) + START_UP,
            // What follows from a slow write, such as reloading a list, gets its own time.
            None => writes.take(3).filter_map(|write| write.ended).fold(self.at, Instant::max) + READS,
        }
    }

    /// The next moment at which something that holds the step up will stop doing so by itself, if anything does.
    fn held_until(&self, state: &State, never: Instant) -> Option<Instant> {
        let limit = self.limit(state);
        let started_up = state.frames.main().document != self.document;
        let by_frame = |frame: &Frame| {
            let end = if frame.parent.is_none() { never } else { limit };
            let is_new = frame.committed.is_some_and(|at| at >= self.at);
            let fetching = frame.fetching.as_ref().is_some_and(|(_, at)| *at >= self.at);
            let loading = (fetching || (is_new && frame.parsed.is_none())).then_some(end);
            [frame.requested, loading, (is_new && !frame.loaded).then_some(limit)]
        };
        let by_request = state.traffic.since(self.first_request).map(|request| {
            let is_awaited_write = !is_safe_method(&request.method) && !started_up && request.started < limit;
            request.holds_until(if is_awaited_write { request.started + WRITES } else { limit })
        });
        let others = [
            state.awaits_popup(),
            state.traffic.awaits_socket().filter(|_| state.traffic.socket_sends != self.socket_sends),
        ];
        let holds = state.frames.all().flat_map(by_frame).chain(by_request).chain(others);
        let now = Instant::now();
        holds.flatten().filter(|until| *until > now).min()
    }

    /// Differs whenever something has started that the page may yet act on.
    fn progress(&self, state: &State) -> (Option<u64>, u64) {
        let last = state.traffic.since(self.first_request).rfind(|request| request.is_awaited());
        (last.map(|request| request.serial), state.frames.main().document)
    }
}

/// What the guard in the page saw of the input.
#[derive(Debug, Deserialize)]
pub(super) struct Verdict {
    pub input: Delivery,
    pub obstacle: Option<Hindrance>,
    #[serde(default)]
    pub hovered: bool,
    #[serde(default)]
    pub value: String,
    #[serde(default)]
    pub peak: String,
    #[serde(default)]
    pub gone: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Delivery {
    Unseen,
    Blocked,
    Slipped,
    Delivered,
}

/// One document, once its timers have fired.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Rested {
    verdict: Option<Verdict>,
    closing: bool,
    notices: Vec<Notice>,
    modal: Option<Brief>,
    wall: Option<Wall>,
}

impl Page {
    /// From here on, what the tab does is this step's doing.
    pub(super) fn begin(&mut self) {
        if self.trace.inputs > 0 {
            self.gather();
        }
        self.mark = Mark::of(&self.tab);
        if self.trace.inputs == 0 {
            self.first_request = self.mark.first_request;
        }
    }

    /// Waits for what the input caused. Gives the guard's verdict, unless its document has gone or is held
    /// by a dialog.
    pub(super) fn settle(&mut self, acted: Option<&Document>) -> Result<Option<Verdict>> {
        let mut verdict = None;
        let settled = loop {
            match self.settle_once(acted, &mut verdict) {
                Ok(Some(shown)) if !self.follow_popup() => break Ok(shown),
                Ok(_) => {}
                Err(error) if error.code() == Code::NoTab && self.follow_closed_tab() => {}
                Err(error) if error.is_stale() && !self.deadline().passed() => {
                    self.await_change(self.deadline())
                }
                Err(error) if matches!(error.code(), Code::DialogOpen | Code::NoTab) => break Ok(Vec::new()),
                Err(error) if error.code() == Code::Timeout => {
                    self.changes.warnings.push("the page was still busy at the deadline".to_owned());
                    break Ok(Vec::new());
                }
                Err(error) => break Err(error),
            }
        };
        let wrote = self.gather();
        self.trace.lost_sight = settled.is_err() || self.deadline().passed();
        self.report(settled?, wrote);
        self.refuse_blocked_navigation()?;
        Ok(verdict)
    }

    /// Gives what each document shows if the tab is now quiet, and `None` if more has started.
    fn settle_once(
        &self,
        acted: Option<&Document>,
        verdict: &mut Option<Verdict>,
    ) -> Result<Option<Vec<(Document, Rested)>>> {
        self.await_loads()?;
        let (limit, progress) = {
            let state = self.tab.state();
            (Deadline::at(self.mark.limit(&state)).min(self.deadline()), self.mark.progress(&state))
        };
        // The frame that was acted in goes first, since it may be passing a message to the main one.
        let child = acted.filter(|document| {
            !document.is_main() && document.tab.id == self.tab.id && document.is_current()
        });
        let mut shown = Vec::new();
        for document in child.cloned().into_iter().chain([self.tab.main_document(self.deadline())?]) {
            let wait = limit.remaining().saturating_sub(Duration::from_millis(50)).as_millis() as u64;
            let mut rested: Rested = document.call("rest", json!({"ms": wait}), self.deadline())?;
            if acted.is_some_and(|acted| acted.id == document.id) {
                *verdict = rested.verdict.take();
            }
            if rested.closing {
                self.tab.wait_for(self.deadline().within(START_UP), || None::<()>)?;
            }
            shown.push((document, rested));
        }
        let state = self.tab.state();
        let is_held = self.mark.held_until(&state, self.deadline().instant()).is_some();
        let has_moved_on = self.mark.progress(&state) != progress && !limit.passed();
        Ok((!is_held && !has_moved_on).then_some(shown))
    }

    fn await_loads(&self) -> Result<()> {
        let deadline = self.deadline();
        let held = || self.mark.held_until(&self.tab.state(), deadline.instant());
        while let Some(until) = held() {
            self.tab.wait_for(deadline.min(Deadline::at(until)), || (held() != Some(until)).then_some(()))?;
            if deadline.passed() {
                break;
            }
        }
        if deadline.passed() { Err(crate::cdp::Fault::TimedOut.into()) } else { Ok(()) }
    }

    /// No element is touched while its page is on the way out, or only half parsed.
    pub(super) fn await_pending_navigation(&self) -> Result<()> {
        let is_still = |need_parsed: bool| {
            let state = self.tab.state();
            let main = state.frames.main();
            let is_young = main.committed.is_some_and(|at| at.elapsed() < START_UP);
            (main.fetching.is_none() && (main.parsed.is_some() || !need_parsed || !is_young)).then_some(())
        };
        self.tab.wait_for(self.deadline().within(START_UP), || is_still(true))?;
        self.tab.wait_for(self.deadline(), || is_still(false))?.ok_or_else(|| {
            Error::new(
                Code::Timeout,
                "the page is still waiting for its server. Try again, or navigate elsewhere.",
            )
        })
    }

    /// Moves on to a popup that the step opened.
    fn follow_popup(&mut self) -> bool {
        let popups = std::mem::take(&mut self.tab.state().popups);
        let Some(popup) = popups.into_iter().rfind(|popup| popup.state().fate.is_none()) else {
            return false;
        };
        self.changes.opened_tab = Some(popup.id.clone());
        self.move_to(popup, true);
        true
    }

    /// Moves back to the tab that was current before this one, which has closed.
    pub(super) fn follow_closed_tab(&mut self) -> bool {
        let is_closed = self.tab.state().fate.is_some();
        let Some(previous) = self.tabs.current().filter(|_| is_closed) else { return false };
        // A popup that was only ever a download is no news.
        let was_fleeting = self.changes.opened_tab.take_if(|opened| *opened == self.tab.id).is_some();
        self.changes.closed_tab = (!was_fleeting).then(|| self.tab.id.clone());
        self.move_to(previous, false);
        true
    }

    fn move_to(&mut self, tab: std::sync::Arc<Tab>, is_new: bool) {
        self.gather();
        self.tab.state().traffic.rest();
        self.tabs.make_current(&tab);
        let at = self.mark.at;
        let mut state = tab.state();
        let next = state.traffic.begin();
        let first_request =
            state.traffic.since(0).find(|request| request.started >= at).map_or(next, |it| it.serial);
        let document = if is_new { u64::MAX } else { state.frames.main().document };
        self.mark = Mark {
            at,
            first_request,
            document,
            url: String::new(),
            socket_sends: state.traffic.socket_sends,
        };
        drop(state);
        (self.tab, self.first_request) = (tab, first_request);
    }

    /// Moves what the tab has done since the mark into the trace and the changes, and says whether it wrote.
    pub(super) fn gather(&mut self) -> bool {
        let state = &mut *self.tab.state();
        if self.mark.limit(state) <= Instant::now() + Duration::from_millis(100) {
            state.traffic.learn_polls();
        }
        let main = state.frames.main();
        let mut wrote = false;
        for request in
            state.traffic.since(self.mark.first_request).filter(|it| it.is_data() && !it.unprompted)
        {
            let line = request.line();
            let is_open = request.status.is_none() && request.ended.is_none();
            let was_dropped = request.status.is_none()
                && request.failure.as_ref().is_none_or(|why| why.ends_with("ABORTED"));
            if is_open
                && (line.is_write() || main.document == self.mark.document)
                && state.open_dialog.is_none()
            {
                self.changes.warnings.push(format!(
                    "still waiting for {} {}",
                    line.method,
                    short_url(&line.url)
                ));
            } else if line.is_write() || (line.failed() && !was_dropped) {
                self.changes.requests.push(line.clone());
            }
            wrote |= line.is_write();
            self.trace.requests.push(line);
        }
        if main.document != self.mark.document || main.url != self.mark.url {
            (self.changes.url, self.changes.alerts) = (Some(main.url.clone()), Vec::new());
        }
        self.trace.sent_on_socket |= state.traffic.socket_sends != self.mark.socket_sends;
        // Nothing is gathered twice.
        let (document, url, socket_sends) = (main.document, main.url.clone(), state.traffic.socket_sends);
        self.mark =
            Mark { at: self.mark.at, first_request: state.traffic.next_serial, document, url, socket_sends };
        self.changes.dialogs.retain(|dialog| dialog.accepted.is_some());
        self.changes.dialogs.append(&mut state.answered);
        self.changes.dialogs.extend(state.open_dialog.clone());
        wrote
    }

    fn report(&mut self, shown: Vec<(Document, Rested)>, wrote: bool) {
        let mut wall = None;
        let Some(main) = shown.last().map(|(document, _)| document.id) else { return };
        for (document, rested) in shown {
            // An error that is still there after a write is that write's answer too.
            for notice in rested.notices.into_iter().filter(|notice| notice.fresh || (wrote && notice.error))
            {
                let alert = self.alert(&document, notice);
                self.changes.alerts.retain(|earlier| earlier.handle != alert.handle);
                self.changes.alerts.push(alert);
            }
            let modal = rested.modal.map(|modal| self.element(&document, modal).to_string());
            self.changes.modal = modal.or(self.changes.modal.take());
            wall = wall.or(rested.wall);
        }
        let wall = self.wall(wall).map(|wall| (main, wall));
        if std::mem::replace(&mut self.tab.state().wall, wall) != wall {
            self.changes.wall = wall.map(|(_, wall)| wall);
        }
    }

    /// Adds what the address and the status say to what the page itself shows.
    pub(super) fn wall(&self, shown: Option<Wall>) -> Option<Wall> {
        let state = self.tab.state();
        let main = state.frames.main();
        let has = |name: &str| {
            url::Url::parse(&main.url).is_ok_and(|url| url.query_pairs().any(|(key, _)| key == name))
        };
        match (shown, state.traffic.document.as_ref().and_then(|request| request.status)) {
            (Some(Wall::Captcha | Wall::OneTimeCode), _) => shown,
            _ if has("SAMLRequest")
                || (has("client_id") && (has("redirect_uri") || has("response_type"))) =>
            {
                Some(Wall::Sso)
            }
            (None, Some(401)) => Some(Wall::Unauthorized),
            (None, Some(403)) => Some(Wall::Forbidden),
            _ => shown,
        }
    }

    pub(super) fn refuse_blocked_navigation(&mut self) -> Result<()> {
        let blocked = std::mem::take(&mut self.tab.state().blocked);
        if let Some(blocked) =
            blocked.iter().find(|blocked| blocked.navigating.as_ref() == Some(&self.tab.target_id))
        {
            if self.changes.opened_tab.take_if(|opened| *opened == self.tab.id).is_some() {
                self.tabs.close(Some(&self.tab.id), self.grace())?;
            }
            return self.tabs.settings.policy.check_url(&blocked.url).map(drop);
        }
        let more = if blocked.len() > 1 { format!(" and {} more", blocked.len() - 1) } else { String::new() };
        let warning =
            blocked.first().map(|first| format!("the host's policy blocked {}{more}", short_url(&first.url)));
        self.changes.warnings.extend(warning);
        Ok(())
    }
}
