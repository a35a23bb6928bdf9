//! Sorts what a page has sent into the step's own and the late, has each given its role, and says what matters.

use super::context::Inner;
use super::replay_checks::named;
use super::roles::Occasion;
use super::{Context, Mode, Performed, Workspace};
use crate::error::Result;
use crate::model::changes::Changes;
use crate::model::config::Traces;
use crate::model::requests::{Cause, Exchange, Role, Stop, Transport};
use crate::page::Page;

/// How far a step's requests have been sorted.
#[derive(Default)]
pub(super) struct Sorting {
    /// How many of its ledger's exchanges have their roles.
    done: usize,
    /// How many have been told of.
    told: usize,
    has_noted_input: bool,
    late: Vec<Exchange>,
    had_committed: bool,
}

impl Workspace {
    /// A long timer fires after its step has ended. Records what it sent, and gives it.
    pub(super) fn take_late_requests(&mut self, until: Option<u64>, mode: Mode) -> Vec<Exchange> {
        let mut late = self.tabs.take_unaccounted(until);
        self.assign_roles(&mut late);
        self.recorder_in(mode).into_iter().for_each(|recorder| recorder.add_late(&late));
        late
    }

    pub(super) fn assign_roles(&mut self, exchanges: &mut [Exchange]) {
        if !exchanges.is_empty() {
            let url = self.tabs.current_url().unwrap_or_default();
            let has_open_question = exchanges.iter().any(|it| it.may_change && it.line.role.is_none());
            let site = if has_open_question { self.site_sides(&url) } else { Default::default() };
            self.roles.assign(exchanges, &site);
        }
    }
}

impl Context<'_> {
    /// Sees the step's commits through, takes what the page has changed, and keeps a copy for the report.
    pub fn take_changes(&mut self) -> Result<Changes> {
        self.page.as_mut().map(Page::await_commits).transpose()?;
        self.sort_requests();
        self.page.as_mut().map(Page::await_answers).transpose()?;
        self.changes = self.page.as_mut().map(Page::take_changes).unwrap_or_default();
        self.sort_requests();
        self.tell();
        Ok(self.changes.clone())
    }

    pub(super) fn sort_requests(&mut self) {
        let (Some(page), Some(prepared)) = (&mut self.page, self.prepared) else { return };
        page.gather_elsewhere();
        let sorting = &mut self.sorting;
        let has_acted = page.trace.ledger.was_sent() || !page.trace.ledger.exchanges().is_empty();
        if has_acted && !std::mem::replace(&mut sorting.has_noted_input, true) {
            sorting.late = self.workspace.take_late_requests(page.first_input, self.mode);
            sorting.had_committed = self.workspace.roles.has_committed();
            self.workspace.roles.note_input(Occasion {
                step: &prepared.step,
                traits: &prepared.traits,
                trace: &page.trace,
                codes: &Vec::from_iter(prepared.codes.iter().map(|it| it.code.clone())),
                url_before: &prepared.url_before,
                was_redirected: prepared.was_redirected,
                url: &page.url(),
            });
        }
        let exchanges = page.trace.ledger.exchanges_mut();
        self.workspace.assign_roles(&mut exchanges[sorting.done..]);
        sorting.done = exchanges.len();
    }

    fn tell(&mut self) {
        let own = self.page.as_ref().map_or(&[][..], |page| page.trace.ledger.exchanges());
        tell(&own[self.sorting.told..], &mut self.changes);
        self.sorting.told = own.len();
    }

    /// Ends the step.
    pub(super) fn finish(mut self, has_failed: bool, performed: &mut Performed) {
        if let Some(untaken) = self.page.as_mut().map(Page::end)
            && has_failed
            && self.changes.lines().is_empty()
        {
            self.changes = untaken;
        }
        self.sort_requests();
        self.tell();
        if !self.sorting.has_noted_input {
            self.sorting.late = self.workspace.take_late_requests(None, self.mode);
            self.sorting.had_committed = self.workspace.roles.has_committed();
        }
        let is_traced = self.workspace.policy().traces != Traces::Never
            && self.prepared.is_some_and(|it| !it.caller.run.is_empty());
        if let Some(page) = self.page.as_mut().filter(|_| is_traced) {
            page.expose();
            page.keep_failures();
        }
        if let Some(Inner { run, would_send, message, is_turned_down }) = self.inner {
            (performed.run, performed.would_send) = (Some(run), would_send);
            (performed.message, performed.is_turned_down) = (message, is_turned_down);
        }
        let Sorting { late, had_committed, .. } = self.sorting;
        tell_late(&late, &mut self.changes);
        (performed.halted, performed.redactions) = (self.halted, self.redactor.redactions());
        performed.trace = self.page.map(Page::finish).unwrap_or_default();
        (performed.changes, performed.late, performed.had_committed) = (self.changes, late, had_committed);
    }
}

/// Of what came between steps, only a commit or a stop is news.
pub(super) fn tell_late(late: &[Exchange], changes: &mut Changes) {
    let news: Vec<Exchange> = late.iter().filter(|it| it.is_commit() || it.line.stopped).cloned().collect();
    tell(&news, changes);
}

/// Adds the requests that may have changed something or failed, and warns of those that did not go as they should.
fn tell(exchanges: &[Exchange], changes: &mut Changes) {
    for exchange @ Exchange { line, cause, transport, .. } in exchanges {
        // Nothing on the page depends on these, so they are named and leave the outcome clean.
        let is_background =
            *cause == Cause::Idle || (*transport == Transport::Beacon && *cause < Cause::Earlier);
        let is_listed = match (&exchange.stop, line.role) {
            (Some(Stop::Mangled(_) | Stop::DryRun), _) => false,
            (Some(_), _) => is_background,
            (None, Some(Role::Side)) => {
                !is_background && *transport != Transport::Socket && !exchange.was_dropped
            }
            (None, role) => !exchange.is_open && (role.is_some() || (line.failed() && !exchange.was_dropped)),
        };
        let is_said = changes.requests.contains(line) && (line.stopped || *transport == Transport::Socket);
        changes.requests.extend((is_listed && !is_said).then(|| line.clone()));
        let warning = match exchange {
            _ if line.stopped && !is_background && exchange.stop != Some(Stop::DryRun) => {
                format!("stopped {}", named(line))
            }
            _ if exchange.was_resent && line.is_write() => format!(
                "a connection dropped, and the browser may have sent {} twice. Look at the site",
                named(line)
            ),
            _ => continue,
        };
        changes.warnings.extend((!changes.warnings.contains(&warning)).then_some(warning));
    }
    changes.requests.sort_by_key(|line| (line.role != Some(Role::Commit), line.role == Some(Role::Side)));
}
