//! Going to a URL, through history, and answering the dialogs that hold a page up.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cdp::Command;
use crate::cdp::protocol::page::{self, History, Navigated};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::Wall;
use crate::model::requests::acts_by_get;
use crate::model::text::pattern::{origin_of, percent_decode};
use crate::model::text::short_url;
use crate::page::Page;
use crate::tab::DialogAnswer;

/// How far a navigation must get. Without one, the page is parsed and has done its start-up work.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "WaitUntil")]
pub(crate) enum WaitUntil {
    /// The response has started to arrive.
    Commit,
    DomContentLoaded,
    Load,
    /// Loaded, and then no request for half a second.
    NetworkIdle,
}

const ABORTED: &str = "net::ERR_ABORTED";
pub(in crate::page) const NO_ANSWER: &str =
    "the server did not answer in time. Try again, or raise timeoutMs.";
const STUCK: &str = "the new page did not arrive in time. The old one may be stuck in a script: close the tab, or raise timeoutMs.";

impl Page {
    pub fn navigate(&mut self, url: &str, until: Option<WaitUntil>) -> Result<()> {
        self.admit_to(origin_of(url).as_deref(), Some(&format!("{url} {}", percent_decode(url))))?;
        let (document, address) = (self.document_id(), self.tabs.settings.policy.check_url(url)?);
        let mut failed = self.load(address.as_str(), until)?;
        // A move that the old page was about to make, after an earlier input, can cut in and cancel ours.
        let was_aborted = failed.as_ref().and_then(Navigated::failure) == Some(ABORTED);
        if was_aborted && self.document_id() != document && !acts_by_get(url) {
            self.begin();
            failed = self.load(address.as_str(), until)?;
        }
        let Some((cause, is_download)) = failed.as_ref().and_then(|it| Some((it.failure()?, it.is_download)))
        else {
            return Ok(());
        };
        let advice = match cause {
            // The server answered, with an error and no page.
            "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => return Ok(()),
            "net::ERR_INVALID_AUTH_CREDENTIALS" => {
                self.changes.wall = Some(Wall::Unauthorized);
                return Ok(());
            }
            _ if is_download => "It is a file: use download",
            ABORTED => "It gave no page to show, or the page was asked to stay",
            cause if cause.contains("CERT") => {
                "Its certificate is not trusted; only the host can change that"
            }
            _ => "Check the address, and that the site is up",
        };
        let message = format!("{} did not load: {cause}. {advice}.", short_url(address.as_str()));
        Err(Error::new(Code::NavigationFailed, message))
    }

    /// Gives the browser's answer if the page did not load.
    fn load(&mut self, url: &str, until: Option<WaitUntil>) -> Result<Option<Navigated>> {
        let document = self.document_id();
        let Some(navigated) = self.go(page::Navigate::to(url))? else {
            return self.settle(None).map(|_| None);
        };
        if navigated.failure().is_some() {
            self.tab.state().frames.main_mut().requested = None;
            return self.settle(None).map(|_| Some(navigated));
        }
        self.arrive(until)?;
        let mut state = self.tab.state();
        let main = state.frames.main();
        let never_left = main.document == document && main.fetching.is_some() && self.deadline().passed();
        state.may_be_stuck = never_left;
        if never_left { Err(Error::new(Code::Timeout, STUCK)) } else { Ok(None) }
    }

    /// Moves through history: -1 is back, and 1 is forward.
    pub fn traverse(&mut self, step: isize, until: Option<WaitUntil>) -> Result<()> {
        let History { current_index, entries } =
            self.reading(|it| it.tab.call(page::GetNavigationHistory {}, it.deadline()))?;
        // The blank page that a tab opens on is no part of its history.
        let entry = current_index
            .checked_add_signed(step)
            .and_then(|index| entries.get(index).filter(|it| index > 0 || it.url != "about:blank"));
        let Some(entry) = entry else {
            let way = if step < 0 { "earlier" } else { "later" };
            return Err(Error::new(Code::NotFound, format!("this tab has no {way} page. Use navigate.")));
        };
        self.go(page::NavigateToHistoryEntry { entry_id: entry.id })?;
        self.arrive(until)
    }

    pub fn reload(&mut self, until: Option<WaitUntil>) -> Result<()> {
        let resubmits = self.tab.state().traffic.document.as_ref().is_some_and(|request| request.is_write());
        if resubmits {
            return Err(Error::not_allowed(
                "this page is the answer to a form, which reloading would send again. Use navigate.",
            ));
        }
        self.go(page::Reload {})?;
        self.arrive(until)
    }

    /// Starts a navigation. Gives no reply if a `beforeunload` dialog holds it up.
    fn go<C: Command>(&mut self, command: C) -> Result<Option<C::Reply>> {
        self.tab.check_usable()?;
        let may_be_stuck = std::mem::take(&mut self.tab.state().may_be_stuck);
        // The next page may need the same thread, and once it is on its way no command reaches this one.
        if may_be_stuck && self.tab.state().frames.main().fetching.is_none() {
            self.stop_runaway_code();
        }
        self.await_debounce()?;
        self.begin();
        self.note_input();
        self.tab.state().traffic.note_leaving();
        self.tab.state().frames.main_mut().expect_navigation(Duration::ZERO);
        match self.tab.answer(&self.tab.channel.send(command), self.deadline()) {
            Err(error) if error.code() == Code::DialogOpen => Ok(None),
            Err(error) if error.code() == Code::Timeout => {
                // Left pending, it would hold up every later call on this tab.
                let _ = self.tab.channel.call(page::StopLoading {}, self.grace());
                let mut state = self.tab.state();
                // A slow server says nothing about the page.
                (state.frames.main_mut().fetching, state.may_be_stuck) = (None, may_be_stuck);
                Err(Error::new(Code::Timeout, if may_be_stuck { STUCK } else { NO_ANSWER }))
            }
            answer => {
                answer?.map(Some).map_err(|fault| Error::new(Code::NavigationFailed, fault.to_string()))
            }
        }
    }

    fn arrive(&mut self, until: Option<WaitUntil>) -> Result<()> {
        let Some(until) = until else { return self.settle(None).map(drop) };
        let reached = self.tab.wait_for(self.deadline(), || {
            let state = self.tab.state();
            let main = state.frames.main();
            let is_far_enough = match until {
                WaitUntil::Commit => true,
                WaitUntil::DomContentLoaded => main.parsed.is_some(),
                WaitUntil::Load | WaitUntil::NetworkIdle => main.loaded,
            };
            (main.requested.is_none() && main.fetching.is_none() && is_far_enough).then_some(())
        });
        match reached {
            Ok(None) => {
                return Err(Error::new(
                    Code::Timeout,
                    format!("the page did not reach {until:?} in time. Drop waitUntil, or raise timeoutMs."),
                ));
            }
            Ok(Some(())) if until == WaitUntil::NetworkIdle => {
                self.await_network_idle(Duration::from_millis(500))?
            }
            _ => {}
        }
        self.gather();
        self.trace.ledger.settle(true);
        self.trace.ledger.excuse_overdue();
        self.changes.warnings.clear();
        self.changes.wall = self.wall(None);
        self.trace.wall = self.changes.wall;
        self.refuse_blocked_navigation()
    }

    /// Waits until no request has been open for `quiet`.
    pub fn await_network_idle(&self, quiet: Duration) -> Result<()> {
        let since = Instant::now();
        let last_activity = || {
            let state = self.tab.state();
            let mut requests = state.traffic.since(0).filter(|request| request.kind != "EventSource");
            requests.try_fold(since, |last, request| Some(last.max(request.quiet_from()?)))
        };
        while !self.deadline().passed() {
            let Some(last) = self.tab.wait_for(self.deadline(), last_activity)? else { break };
            let calm = Deadline::at(last + quiet);
            let stirred = self
                .tab
                .wait_for(calm.min(self.deadline()), || (last_activity() != Some(last)).then_some(()))?;
            if stirred.is_none() && calm.passed() {
                return Ok(());
            }
        }
        Err(Error::new(
            Code::Timeout,
            "the network never fell idle. Wait for an element or a response instead.",
        ))
    }

    /// Answers the dialog that is open, and says so; or else arms the answer for the next one.
    pub fn answer_dialog(&mut self, accept: bool, prompt_text: Option<String>) -> Result<bool> {
        let answer = DialogAnswer {
            accept,
            prompt_text,
            question: self.options.wanted.as_ref().and_then(|it| it.recorded.question.clone()),
        };
        self.admit_to(origin_of(&self.url()).as_deref(), None)?;
        self.begin();
        let mut state = self.tab.state();
        let Some(kind) = state.open_dialog.as_ref().map(|dialog| dialog.kind.clone()) else {
            state.armed_answer = Some(answer);
            return Ok(false);
        };
        if kind == "beforeunload" && accept {
            let main = state.frames.main_mut();
            main.expect_navigation(Duration::ZERO);
            main.fetching.iter_mut().for_each(|(_, since)| *since = Instant::now());
        }
        drop(state);
        self.note_input();
        self.tab.answer_dialog(&mut self.tab.state(), &answer);
        self.settle(None).map(|_| true)
    }
}
