//! Waits for an element, a response, a condition or a person. Each outlasts the page that it began on.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::model::requests::RequestLine;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::model::text::plural;
use crate::page::Page;
use crate::page::calls::{Identify, YieldToPage};
use crate::page::locate::ready::ElementCall;
use crate::tab::NOBODY_ANSWERED;
use crate::tab::{HumanWait, LastAction, Request};

/// How long a response's body, or one look for a person's marker, may hold up a wait.
const MOMENT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Presence")]
pub(crate) enum Presence {
    #[default]
    Visible,
    /// Not on show, or not there.
    Hidden,
    /// In the page, on show or not.
    Attached,
    Detached,
}

impl Page {
    pub(in crate::page) fn note_action(&self) {
        self.tab.state().last_action =
            Some(LastAction { at: self.baseline.at, first_request: self.first_request });
    }

    pub fn await_element(&mut self, target: &Target, wanted: Presence) -> Result<()> {
        let (mut seen, mut looked_deeper) = (None, false);
        let found = self.watch(|page| {
            let mut census = page.census(target)?;
            if census.present == 0
                && !std::mem::replace(&mut looked_deeper, true)
                && page.open_closed_roots(true)
            {
                census = page.census(target)?;
            }
            let census = seen.insert(census);
            let holds = match wanted {
                Presence::Visible => census.visible > 0,
                Presence::Hidden => census.visible == 0,
                Presence::Attached => census.present > 0,
                Presence::Detached => census.present == 0,
            };
            Ok(holds.then_some(()))
        })?;
        found.ok_or_else(|| {
            let state = seen.map_or("the page did not answer".to_owned(), |census| {
                format!("it matches {}, with {} on show", plural(census.present, "element"), census.visible)
            });
            let wanted = format!("{wanted:?}").to_lowercase();
            timed_out(format!(
                "{target} did not become {wanted}: {state}. Look with scout, or raise timeoutMs."
            ))
        })
    }

    /// A ref means nothing on a later visit, so a recording needs to know its element.
    pub fn note_element(&mut self, target: &Target) {
        if matches!(target, Target::Ref(_)) && self.options.recording.is_some() {
            let _ = self.inspect(target, &ElementCall::new(Identify {}, Some(Action::Read), "read"));
        }
    }

    /// The first response that `suits`, of those since the tab's last action began.
    pub fn await_response(
        &mut self,
        described: &str,
        suits: impl Fn(&RequestLine) -> bool,
    ) -> Result<RequestLine> {
        let since = self.tab.state().last_action;
        let LastAction { at, first_request } =
            since.unwrap_or(LastAction { at: self.baseline.at, first_request: self.first_request });
        // A long poll is asked before the action, and answered after it.
        let is_recent = |it: &&Request| {
            it.serial >= first_request || (it.failure.is_none() && it.ended.is_some_and(|ended| ended >= at))
        };
        let found = self.tab.wait_for(self.deadline(), || {
            let state = self.tab.state();
            let mut answered = state.traffic.since(0).filter(is_recent).filter(|it| it.status.is_some());
            answered.find(|it| suits(&it.line())).map(|it| (it.serial, it.line()))
        })?;
        let Some((serial, line)) = found else {
            let state = self.tab.state();
            let others = state.traffic.since(0).filter(is_recent).filter(|it| it.is_data()).rev().take(6);
            let error = timed_out(format!("no response to {described} has come since the last call."));
            return Err(error.offering("The latest", others.map(|it| it.line().to_string()).collect()));
        };
        // The next step expects the page to have used the answer.
        let soon = self.deadline().within(MOMENT);
        let is_over =
            || self.tab.state().traffic.since(serial).next().is_none_or(|it| it.quiet_from().is_some());
        let _ = self.tab.wait_for(soon, || is_over().then_some(()));
        let _ = self.tab.main_document(soon).and_then(|document| document.call(YieldToPage {}, soon));
        Ok(line)
    }

    /// The code's first truthy value.
    pub fn await_function(&mut self, code: &str, args: &Value) -> Result<Value> {
        let mut last = "it did not finish".to_owned();
        let found = self.watch(|page| {
            page.admit(&page.tab.main_document(page.deadline())?, None)?;
            match page.evaluate(code, args) {
                Ok(value) if is_truthy(&value) => return Ok(Some(value)),
                Ok(value) => last = format!("it last gave {value}"),
                Err(error) if is_premature(&error) => last = error.to_string(),
                Err(error) => return Err(error),
            }
            Ok(None)
        })?;
        found.ok_or_else(|| {
            timed_out(format!("the condition never held: {last}. Check it with run_js, or raise timeoutMs."))
        })
    }

    /// Says whether it was the marker that ended the wait, rather than the host.
    pub fn await_human(&mut self, reason: Option<String>, marker: Option<&Target>) -> Result<bool> {
        let wait = self.tabs.handover.begin(reason, self.tab.channel.signal().clone());
        self.watch_from_here();
        let ended = self.hold(&wait, marker);
        // A host that was told its word came in time must find that it did.
        let by_host = !wait.proceed();
        self.gather();
        self.note_action();
        match ended? {
            false if !by_host => Err(timed_out(NOBODY_ANSWERED.to_owned())),
            by_marker => Ok(by_marker),
        }
    }

    /// Says whether the marker showed.
    fn hold(&mut self, wait: &HumanWait, marker: Option<&Target>) -> Result<bool> {
        let (deadline, signal) = (self.deadline(), self.tab.channel.signal().clone());
        while wait.is_on() && !deadline.passed() {
            if self.tab.state().fault.is_some() && !self.follow_closed_tab() {
                self.tab.check_usable()?;
            }
            // A dialog is the person's to answer, and the page cannot be looked at until then.
            let Some(marker) = marker.filter(|_| self.tab.check_usable().is_ok()) else {
                let can_look = || marker.is_some() && self.tab.check_usable().is_ok();
                signal.wait_for(deadline, || {
                    (!wait.is_on() || self.tab.state().fault.is_some() || can_look()).then_some(())
                });
                continue;
            };
            self.options.deadline = deadline.within(MOMENT);
            let census = self.census(marker);
            self.options.deadline = deadline;
            match census {
                Ok(census) if census.visible > 0 => return Ok(true),
                Err(error) if error.code() == Code::BadInput => return Err(error),
                _ => self.await_change(deadline.within(MOMENT)),
            }
        }
        Ok(false)
    }

    /// Looks after each change of the page, until `look` gives a value or the deadline passes.
    fn watch<T>(&mut self, mut look: impl FnMut(&mut Self) -> Result<Option<T>>) -> Result<Option<T>> {
        let url = self.url();
        while !self.deadline().passed() {
            match self.reading(&mut look) {
                Ok(Some(found)) => {
                    self.changes.url = Some(self.url()).filter(|now| *now != url);
                    return Ok(Some(found));
                }
                Err(error) if error.code() != Code::Timeout => return Err(error),
                _ => self.await_change(self.deadline()),
            }
        }
        Ok(None)
    }
}

fn timed_out(message: String) -> Error {
    Error::new(Code::Timeout, message)
}

/// What code throws when the thing that it tests is not there yet.
fn is_premature(error: &Error) -> bool {
    let message = error.to_string();
    error.code() == Code::ScriptError
        && ["\"TypeError", "\"ReferenceError"].iter().any(|kind| message.contains(kind))
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(held) => *held,
        Value::Number(number) => number.as_f64() != Some(0.0),
        // The numbers that JSON lacks arrive as their text.
        Value::String(text) => !["", "NaN", "-0", "0n"].contains(&text.as_str()),
        _ => true,
    }
}
