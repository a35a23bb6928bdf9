//! Sees a step's commits through: waits for those that leave late, and for every answer.

use std::time::{Duration, Instant};

use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::requests::{Cause, Exchange, Stop, Transport};
use crate::page::Page;
use crate::page::ledger::Bookmark;
use crate::tab::{Permit, Request, Timers};

/// A save that typing has put off by longer than this is warned of, and not waited for.
const LONGEST_DEBOUNCE: Duration = Duration::from_secs(5);
/// How long a commit that the page may not send at all is waited for, if it was late when recorded.
const LATE_AND_OPTIONAL: Duration = Duration::from_secs(2);

impl Page {
    /// In a replay, waits until the step's commits have left, for as long as there is reason to expect them.
    pub fn await_commits(&mut self) -> Result<()> {
        let is_hopeless = self.changes.alerts.iter().any(|alert| alert.error && !alert.is_old)
            || self.trace.ledger.exchanges().iter().any(|it| it.follows_input() && it.stop.is_some());
        if !self.trace.ledger.was_sent()
            || self.trace.was_so
            || is_hopeless
            || self.tab.check_usable().is_err()
        {
            return Ok(());
        }
        let started = Instant::now();
        if self.commits_due_until(started).is_none() {
            return Ok(());
        }
        while let Some(until) = self.commits_due_until(started).filter(|until| !until.passed()) {
            let has_changed = || {
                (self.commits_due_until(started).map(|it| it.instant()) != Some(until.instant()))
                    .then_some(())
            };
            if self.tab.wait_for(until, has_changed).is_err() {
                break;
            }
        }
        self.resettle()
    }

    fn commits_due_until(&self, started: Instant) -> Option<Deadline> {
        let state = self.tab.state();
        let own =
            || state.traffic.since(self.first_request).filter(|it| it.cause != Cause::Idle && it.is_data());
        if own().any(|it| matches!(it.stop(), Some(Stop::Mangled(_) | Stop::DryRun))) {
            return None;
        }
        let quiet_from = own().try_fold(started, |last, request| Some(last.max(request.quiet_from()?)));
        let until = |permit: Permit| match (permit.commit?, quiet_from) {
            (commit, _) if commit.optional => commit.late.then_some(started + LATE_AND_OPTIONAL),
            (commit, Some(quiet_from)) if !commit.late => Some(quiet_from + self.options.patience)
                .max(state.timers.by_input.map(|due| due + Timers::MARGIN)),
            _ => Some(self.deadline().instant()),
        };
        let latest = self.tabs.barrier.unmet().into_iter().filter_map(until).max()?;
        Some(self.deadline().min(Deadline::at(latest)))
    }

    /// The step's commits that have not left with all their values.
    pub fn unmet_commits(&self) -> Vec<Permit> {
        if self.trace.was_so { Vec::new() } else { self.tabs.barrier.unmet() }
    }

    /// Whether something that the input set going has yet to end, and so may yet send a request.
    pub fn is_busy(&self) -> bool {
        let state = self.tab.state();
        let is_open = |it: &Request| it.cause >= Cause::View && it.is_data() && it.quiet_from().is_none();
        state.traffic.since(self.first_request).any(is_open)
            || state.timers.by_input.is_some_and(|due| due > Instant::now())
            || state.open_dialog.is_some()
    }

    /// Waits for the answers to the commits that settling does not wait for: a beacon's, a worker's, and in a replay
    /// one that is very slow.
    pub fn await_answers(&mut self) -> Result<()> {
        let is_replay = self.options.wanted.is_some();
        let is_awaited = |it: &Exchange| {
            it.is_commit()
                && it.is_open
                && (is_replay || it.transport == Transport::Beacon || it.is_elsewhere)
        };
        let exchanges = self.trace.ledger.exchanges_mut();
        self.tabs.tell_answers(exchanges);
        if !exchanges.iter().any(is_awaited) || self.tab.check_usable().is_err() {
            return Ok(());
        }

        let until =
            self.options.deadline.within(if is_replay { Duration::MAX } else { self.options.patience });
        let is_answered = self.tabs.signal.wait_for(until, || {
            self.tabs.tell_answers(exchanges);
            (!exchanges.iter().any(is_awaited) || self.tab.check_usable().is_err()).then_some(())
        });

        match is_answered {
            Some(()) => self.resettle()?,
            None => self.trace.ledger.note_overdue(Bookmark::default(), is_awaited),
        }
        self.tabs.tell_answers(self.trace.ledger.exchanges_mut());
        Ok(())
    }

    /// Adds to the ledger what the step's input set off in workers, and in tabs that the step did not follow.
    pub fn gather_elsewhere(&mut self) {
        if let Some(first) = self.first_input {
            let others =
                self.tabs.account_elsewhere(Some(&self.tab), first..u64::MAX, self.trace.ledger.exchanges());
            others.into_iter().for_each(|exchange| self.trace.ledger.add(exchange));
        }
    }

    /// Lets a save go out that typing has put off, before the page is left or the run ends.
    pub fn await_debounce(&mut self) -> Result<()> {
        let Some(due) = self.tab.state().timers.by_typing.take() else { return Ok(()) };
        let wait = due.saturating_duration_since(Instant::now());
        if wait > LONGEST_DEBOUNCE {
            let seconds = wait.as_secs();
            let warning =
                format!("typing set a timer that fires in {seconds} s, so the page may not have saved yet");
            self.changes.warnings.push(warning);
        } else if self.tab.check_usable().is_ok() && due + Timers::MARGIN > Instant::now() {
            let is_over = |it: &Request| !it.may_change() || it.unprompted || it.quiet_from().is_some();
            self.idle(self.deadline().min(Deadline::at(due + Timers::MARGIN)))?;
            let is_quiet = || self.tab.state().traffic.since(self.first_request).all(is_over).then_some(());
            self.tab.wait_for(self.deadline(), is_quiet)?;
        }
        Ok(())
    }

    /// Waits for what has followed since the page last settled, which gets its own time.
    fn resettle(&mut self) -> Result<()> {
        self.baseline.at = self.baseline.at.max(Instant::now() - Timers::MARGIN);

        let before = self.trace.ledger.bookmark();
        let settled = self.catch_up();
        self.trace.ledger.exchanges_mut()[before.exchanges..].iter_mut().for_each(|it| it.is_late = true);
        settled
    }
}
