//! Gathers what a step changed, and follows the tabs that it opened or closed.

use std::time::{Duration, Instant};

use super::Page;
use super::settle::{Mark, Rested};
use super::tab::Tab;
use super::tabs::MOST_UNUSED_POPUPS;
use super::world::Document;
use crate::error::Result;
use crate::model::changes::Wall;
use crate::model::text::short_url;

/// A popup may open another, and that one another, without end.
const MOST_POPUPS_FOLLOWED: usize = 5;

impl Page {
    /// Moves on to a popup that the step opened.
    pub(super) fn follow_popup(&mut self) -> bool {
        let popups = std::mem::take(&mut self.tab.state().popups);
        let latest = popups.into_iter().rfind(|popup| popup.state().fate.is_none());
        let Some(popup) = latest.filter(|_| self.trace.popups_followed < MOST_POPUPS_FOLLOWED) else {
            return false;
        };
        self.trace.popups_followed += 1;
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

    pub(super) fn move_to(&mut self, tab: std::sync::Arc<Tab>, is_new: bool) {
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
        if std::mem::take(&mut state.lost_popups) {
            let warning = format!(
                "the page has opened {MOST_UNUSED_POPUPS} tabs that no step has used, and gets no more until some are closed"
            );
            self.changes.warnings.retain(|earlier| *earlier != warning);
            self.changes.warnings.push(warning);
        }
        let main = state.frames.main();
        let mut wrote = false;
        for request in
            state.traffic.since(self.mark.first_request).filter(|it| it.is_data() && !it.unprompted)
        {
            if request.stopped && request.by_old_timer {
                continue;
            }
            let line = request.line();
            let is_open = request.status.is_none() && request.ended.is_none() && !request.stopped;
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
            if line.stopped {
                self.changes.warnings.push(format!("stopped {} {}", line.method, short_url(&line.url)));
            }
            wrote |= line.is_write();
            self.trace.requests.push(line);
        }
        if main.document != self.mark.document || main.url != self.mark.url {
            (self.changes.url, self.changes.alerts) = (Some(main.url.clone()), Vec::new());
        }
        self.trace.sent_on_socket |= state.traffic.socket_sends != self.mark.socket_sends;
        // Nothing is gathered twice.
        state.traffic.account_from(self.mark.first_request);
        let (document, url, socket_sends) = (main.document, main.url.clone(), state.traffic.socket_sends);
        self.mark =
            Mark { at: self.mark.at, first_request: state.traffic.next_serial, document, url, socket_sends };
        self.changes.dialogs.retain(|dialog| dialog.accepted.is_some());
        self.changes.dialogs.append(&mut state.answered);
        self.changes.dialogs.extend(state.open_dialog.clone());
        wrote
    }

    pub(super) fn report(&mut self, shown: Vec<(Document, Rested)>, wrote: bool) {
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
