//! Waits for what a step caused.

use std::time::{Duration, Instant};

use super::baseline::{Baseline, READS, START_UP, WRITES};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::page::Page;
use crate::page::calls::{BusyRegionsDone, Pace, Settle, Settled, Verdict};
use crate::page::world::Document;

/// Kept back from the deadline, for a look at how the page stands.
const LAST_LOOK: Duration = Duration::from_millis(500);

impl Page {
    /// From here on, what the tab does is this step's doing.
    pub(in crate::page) fn begin(&mut self) {
        if self.trace.ledger.was_sent() {
            self.gather();
        }
        self.baseline = Baseline::of(&self.tab);
        match self.trace.ledger.was_sent() {
            true => self.baseline.input = Some(self.baseline.first_request),
            false => self.first_request = self.baseline.first_request,
        }
    }

    /// Waits for what the input caused. Gives the guard's verdict, unless its document has gone or is held
    /// by a dialog.
    pub(in crate::page) fn settle(&mut self, acted: Option<&Document>) -> Result<Option<Verdict>> {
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
        let traced = settled.iter().flatten().filter_map(|(_, news)| news.frames).max();
        let wrote = self.gather_with(traced);
        self.trace.ledger.settle(settled.is_ok() && !self.deadline().passed());
        self.report(settled?, wrote);
        self.refuse_blocked_navigation()?;
        Ok(verdict)
    }

    /// Waits for whatever the step has caused since it last settled.
    pub fn catch_up(&mut self) -> Result<()> {
        self.settle(None).map(drop)
    }

    /// Gives what each document shows if the tab is now quiet, and `None` if more has started.
    fn settle_once(
        &self,
        acted: Option<&Document>,
        verdict: &mut Option<Verdict>,
    ) -> Result<Option<Vec<(Document, Settled)>>> {
        self.await_loads()?;
        let (limit, activity) = {
            let state = self.tab.state();
            (Deadline::at(self.baseline.limit(&state)).min(self.deadline()), self.baseline.activity(&state))
        };
        // The frame that was acted in goes first, since it may be passing a message to the main one.
        let child = acted.filter(|document| {
            !document.is_main() && document.tab.id == self.tab.id && document.is_current()
        });
        let mut shown = Vec::new();
        for document in child.cloned().into_iter().chain([self.tab.main_document(self.deadline())?]) {
            let mut news = self.await_timers(&document, limit)?;
            if acted.is_some_and(|acted| acted.id == document.id) {
                *verdict = news.verdict.take();
            }
            if news.could_skip || (news.busy && self.await_busy_regions(&document)?) {
                return Ok(None);
            }
            self.tab.state().expects_download |= news.downloading;
            if news.closing {
                self.tab.wait_for(self.deadline().within(START_UP), || None::<()>)?;
            }
            shown.push((document, news));
        }
        let has_moved_on = self.baseline.activity(&self.tab.state()) != activity && !limit.passed();
        Ok((self.held_until().is_none() && !has_moved_on).then_some(shown))
    }

    /// Says whether there was any time left to wait for them.
    fn await_busy_regions(&self, document: &Document) -> Result<bool> {
        let is_new_page = self.tab.state().frames.main().document != self.baseline.document;
        let until = Deadline::at(self.baseline.at + if is_new_page { READS } else { WRITES });
        let wait = until.remaining().min(self.deadline().remaining().saturating_sub(LAST_LOOK));
        if !wait.is_zero() {
            document.call(BusyRegionsDone { ms: wait.as_millis() as u64 }, self.deadline())?;
        }
        Ok(!wait.is_zero())
    }

    /// Waits for a document's timers. Gives up early, with `could_skip`, if a load has to be waited for first.
    fn await_timers(&self, document: &Document, limit: Deadline) -> Result<Settled> {
        let mut pace = if self.tabs.settings.page.skip_animations { Pace::Ask } else { Pace::Wait };
        loop {
            let wait = limit.remaining().saturating_sub(Duration::from_millis(50)).as_millis() as u64;
            let is_loading = document.is_main() && self.baseline.is_loading(&self.tab.state());
            let news = document.call(Settle { ms: wait, pace, is_loading }, self.deadline())?;
            if !news.could_skip || self.held_until().is_some() {
                return Ok(news);
            }
            pace = if self.baseline.may_await_answer(&self.tab.state()) { Pace::Wait } else { Pace::Skip };
        }
    }

    fn held_until(&self) -> Option<Instant> {
        self.baseline.held_until(&self.tab.state(), self.deadline().instant(), !self.options.leads_to_action)
    }

    fn await_loads(&self) -> Result<()> {
        let deadline = self.deadline();
        while let Some(until) = self.held_until() {
            let has_changed = || (self.held_until() != Some(until)).then_some(());
            self.tab.wait_for(deadline.min(Deadline::at(until)), has_changed)?;
            if deadline.passed() {
                break;
            }
        }
        if deadline.passed() { Err(crate::cdp::Fault::TimedOut.into()) } else { Ok(()) }
    }

    /// No element is touched while its page is on the way out, or only half parsed.
    pub(in crate::page) fn await_pending_navigation(&self) -> Result<()> {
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
}
