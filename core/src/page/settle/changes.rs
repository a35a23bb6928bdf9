//! Gathers what a step changed, and follows the tabs that it opened or closed.

use std::time::{Duration, Instant};

use super::baseline::Baseline;
use crate::error::Result;
use crate::model::changes::{Alert, Changes, Wall};
use crate::model::requests::{Cause, Exchange, Transport};
use crate::model::text::{clip, short_url};
use crate::page::Page;
use crate::page::calls::Settled;
use crate::page::world::Document;
use crate::tab::{Blocked, MOST_UNUSED_POPUPS, Request, Tab, Timers, next_serial};

/// A popup may open another, and that one another, without end.
const MOST_POPUPS_FOLLOWED: usize = 5;
/// How much of what a step copied its result has.
const LONGEST_COPY: usize = 2000;

impl Page {
    /// Moves on to a popup that the step opened.
    pub(super) fn follow_popup(&mut self) -> bool {
        let popups = std::mem::take(&mut self.tab.state().popups);
        let latest = popups.into_iter().rfind(|popup| popup.state().fault.is_none());
        let Some(popup) = latest.filter(|_| self.trace.popups_followed < MOST_POPUPS_FOLLOWED) else {
            return false;
        };
        self.trace.popups_followed += 1;
        self.changes.opened_tab = Some(popup.id.clone());
        let escaped = popup.state().escaped.take();
        if let Some(url) = escaped {
            self.note_escape(&popup, url);
        }
        self.move_to(popup, true);
        true
    }

    /// Nobody saw what the popup's first request carried, so it counts as a commit that was not checked.
    fn note_escape(&mut self, popup: &Tab, url: String) {
        let warning =
            format!("a popup asked for {} before it could be checked. Look at the site", short_url(&url));
        self.changes.warnings.push(warning);
        self.trace.ledger.note_unseen_request();
        if !self.tabs.settings.policy.allows_origin_of(&url) {
            popup.state().blocked.push(Blocked { url, navigating: Some(popup.target_id.clone()) });
        }
    }

    /// Moves back to the tab that was current before this one, which has closed.
    pub(in crate::page) fn follow_closed_tab(&mut self) -> bool {
        let is_closed = self.tab.state().fault.is_some();
        let Some(previous) = self.tabs.current().filter(|_| is_closed) else { return false };
        // A popup that was only ever a download is no news.
        let was_fleeting = self.changes.opened_tab.take_if(|opened| *opened == self.tab.id).is_some();
        self.changes.closed_tab = (!was_fleeting).then(|| self.tab.id.clone());
        self.move_to(previous, false);
        true
    }

    pub(super) fn move_to(&mut self, tab: std::sync::Arc<Tab>, is_new: bool) {
        self.gather();
        self.tab.state().traffic.end_step();
        self.tabs.make_current(&tab);
        let at = self.baseline.at;
        let mut state = tab.state();
        let next = state.traffic.begin();
        let first_request =
            state.traffic.since(0).find(|request| request.started >= at).map_or(next, |it| it.serial);
        let document = if is_new { u64::MAX } else { state.frames.main().document };
        self.baseline = Baseline {
            at,
            first_request,
            input: Some(first_request),
            document,
            url: String::new(),
            socket_sends: state.traffic.sockets.sends,
        };
        drop(state);
        (self.tab, self.first_request) = (tab, first_request);
    }

    /// Moves what the tab has done since the baseline into the ledger and the changes.
    pub(in crate::page) fn gather(&mut self) {
        self.gather_with(None);
    }

    /// `traced` is what the page says caused its frames. Says whether anything may have been written.
    pub(super) fn gather_with(&mut self, traced: Option<Cause>) -> bool {
        let state = &mut *self.tab.state();
        if self.baseline.limit(state) <= Instant::now() + Duration::from_millis(100) {
            state.traffic.learn_polls();
        }
        if std::mem::take(&mut state.lost_popups) {
            let warning = format!(
                "the page has opened {MOST_UNUSED_POPUPS} tabs that no step has used, and gets no more until some are closed"
            );
            warn_once(&mut self.changes, warning);
        }
        let (ledger, Baseline { first_request, input, .. }) = (&mut self.trace.ledger, &self.baseline);
        let bookmark = ledger.bookmark();
        // Finding an element may move the focus, and so set something off ahead of the input.
        let is_own = |it: &Request| {
            let follows = input.is_some_and(|input| it.serial >= input) || it.cause == Cause::Input;
            it.serial >= *first_request
                && follows
                && it.cause != Cause::Earlier
                && it.is_data()
                && (!it.unprompted || it.may_change())
        };
        let exchanges =
            state.traffic.account(is_own).into_iter().chain(state.traffic.sockets.account(traced));
        exchanges.for_each(|exchange| ledger.add(exchange));
        let wrote = ledger.may_have_written_since(bookmark);
        self.trace.sent_cookie |= state.traffic.sent_cookie == Some(true);
        let main = state.frames.main();
        if main.document != self.baseline.document || main.url != self.baseline.url {
            (self.changes.url, self.changes.alerts) = (Some(main.url.clone()), Vec::new());
        }
        let is_new_page = main.document != self.baseline.document;
        if state.open_dialog.is_none() {
            ledger.note_overdue(bookmark, |it| {
                it.cause != Cause::Idle
                    && it.transport != Transport::Beacon
                    && (it.may_change || !is_new_page)
            });
        }
        for stream in state.traffic.since(*first_request).filter(|it| it.is_stream && it.ended.is_none()) {
            self.changes.warnings.push(format!(
                "the answer to {} {} has not ended",
                stream.method,
                short_url(&stream.url)
            ));
        }
        // Nothing is gathered twice.
        let (document, url, first_request) = (main.document, main.url.clone(), next_serial());
        let (input, socket_sends) = (input.map(|_| first_request), state.traffic.sockets.sends);
        self.baseline = Baseline { at: self.baseline.at, first_request, input, document, url, socket_sends };
        self.changes.dialogs.retain(|dialog| dialog.accepted.is_some());
        self.changes.dialogs.append(&mut state.answered);
        self.changes.dialogs.extend(state.open_dialog.clone());
        wrote
    }

    pub(super) fn report(&mut self, shown: Vec<(Document, Settled)>, wrote: bool) {
        let mut wall = None;
        let Some(main) = shown.last().map(|(document, _)| document.id) else { return };
        let said =
            Vec::from_iter(shown.iter().flat_map(|(_, it)| &it.notices).map(|notice| notice.text.clone()));
        let said_before = {
            let state = &mut *self.tab.state();
            let latest = |pick: fn(&Settled) -> u64| {
                let ms = shown.iter().map(|(_, it)| pick(it)).max().filter(|ms| *ms > 0)?;
                Some(Instant::now() + Duration::from_millis(ms))
            };
            state.timers =
                Timers { by_input: latest(|it| it.due.by_input), by_typing: latest(|it| it.due.by_typing) };
            std::mem::replace(&mut state.messages, said)
        };
        for (document, settled) in shown {
            // An error that is still there after a write is that write's answer too.
            for notice in settled.notices.into_iter().filter(|notice| notice.fresh || (wrote && notice.error))
            {
                let is_known = self.changes.alerts.iter().any(|it| it.text == notice.text && !it.is_old);
                let is_old = said_before.contains(&notice.text) && !is_known;
                let alert = Alert { is_old, ..self.alert(&document, notice) };
                self.changes.alerts.retain(|earlier| earlier.handle != alert.handle);
                self.changes.alerts.push(alert);
            }
            let modal = settled.modal.map(|modal| self.element(&document, modal).to_string());
            self.changes.modal = modal.or(self.changes.modal.take());
            wall = wall.or(settled.wall);
            // In the user's own browser, that worker is theirs and is not watched.
            let is_unwatched = settled.told_service_worker && self.tabs.keeps_cookies();
            if is_unwatched {
                self.trace.ledger.note_unseen_request();
            }
            let remarks = [
                (
                    is_unwatched,
                    "the page gave work to its service worker, whose requests cannot be checked in this browser",
                ),
                (settled.busy, "a part of the page is still busy"),
                (settled.printed, "the page asked to be printed: use save_pdf for that"),
            ];
            for (_, remark) in remarks.into_iter().filter(|(holds, _)| *holds) {
                warn_once(&mut self.changes, remark.to_owned());
            }
            if let Some(text) = settled.copied {
                self.changes.copied = Some(clip(&text, LONGEST_COPY));
                *self.tabs.clipboard.lock() = text;
            }
        }
        self.trace.wall = self.wall(wall);
        let wall = self.trace.wall.map(|wall| (main, wall));
        if std::mem::replace(&mut self.tab.state().wall, wall) != wall {
            self.changes.wall = wall.map(|(_, wall)| wall);
        }
    }

    /// Warns of the requests that the step gave up waiting for, and that still have no answer.
    pub(in crate::page) fn warn_of_overdue(&mut self) {
        // The ledger follows only the answers to what may have changed something.
        let is_open = |it: &&Exchange| it.is_open && (it.may_change || self.tabs.is_unanswered(it.serial));
        for Exchange { line, .. } in self.trace.ledger.take_overdue().filter(is_open) {
            self.changes.warnings.push(format!("still waiting for {} {}", line.method, short_url(&line.url)));
        }
    }

    /// Adds what the address and the status say to what the page itself shows.
    pub(in crate::page) fn wall(&self, shown: Option<Wall>) -> Option<Wall> {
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

    pub(in crate::page) fn refuse_blocked_navigation(&mut self) -> Result<()> {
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

fn warn_once(changes: &mut Changes, warning: String) {
    if !changes.warnings.contains(&warning) {
        changes.warnings.push(warning);
    }
}
