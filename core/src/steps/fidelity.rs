//! Holds a step to what it did when it was recorded: one that read may not write, and none may be refused.

use super::Workspace;
use crate::error::{Code, Error, Result};
use crate::model::changes::{Changes, Effect};
use crate::model::likeness::Recorded;
use crate::model::meaning::is_drastic_url;
use crate::model::requests::RequestPattern;
use crate::model::step::Step;
use crate::model::text::{quote, short_url};
use crate::page::{Trace, Writes};

impl Workspace {
    /// Runs steps whose writes are stopped before they leave the browser. One that tries fails.
    pub fn without_writes<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.blocks_writes, true);
        let done = work(self);
        self.blocks_writes = before;
        done
    }

    /// What the step may send, unless it is free.
    pub(super) fn writes_for(&self, step: &Step, in_read_only_flow: bool) -> Result<Option<Writes>> {
        let recorded = step.recorded.as_ref();
        Ok(match recorded.and_then(|recorded| recorded.effect) {
            _ if self.blocks_writes && step.text_param("url").is_some_and(is_drastic_url) => {
                return Err(Error::new(
                    Code::WriteBlocked,
                    "it may only read, and that address changes something.",
                ));
            }
            _ if self.blocks_writes => Some(Writes::None),
            // What a person does meanwhile is the person's own doing.
            _ if step.tool == "wait_for_human" => None,
            _ if step.tool == "login" && in_read_only_flow => Some(Writes::Any),
            Some(Effect::Read) => Some(Writes::None),
            Some(Effect::Write) | None if in_read_only_flow => Some(Writes::None),
            Some(Effect::SignIn | Effect::Write) => {
                let patterns =
                    recorded.iter().flat_map(|it| &it.writes).map(|text| RequestPattern::parse(text));
                let (patterns, repeats) =
                    (patterns.collect::<Result<Vec<_>>>()?, recorded.is_some_and(|it| it.repeats));
                Some(if patterns.is_empty() { Writes::Any } else { Writes::Only { patterns, repeats } })
            }
            None => None,
        })
    }
}

/// Fails a step that tried a write which it was not allowed.
pub(super) fn check_writes(allowed: Option<&Writes>, trace: &Trace) -> Result<()> {
    let stopped = trace.requests.iter().find(|request| request.stopped);
    let stopped = stopped.map(|request| format!("{} {}", request.method, short_url(&request.url)));
    let message = match (allowed, stopped) {
        (Some(Writes::None), _) if trace.sent_on_socket => {
            "it may only read, and it sent on a WebSocket, which cannot be stopped. Check what the site did."
                .to_owned()
        }
        (Some(Writes::None), Some(request)) => format!(
            "it may only read, so its request {request} was stopped. If that changes nothing, the host can list \
             it as a read."
        ),
        (Some(Writes::Only { .. }), Some(request)) if !trace.requests.iter().any(|it| it.is_write()) => {
            format!("its request {request} is not the write that was recorded, so it was stopped.")
        }
        _ => return Ok(()),
    };
    Err(Error::new(Code::WriteBlocked, message))
}

/// A site may turn a form down with the status of a success, or answer a link with an error page.
pub(super) fn check_answer(
    recorded: &Recorded,
    trace: &Trace,
    changes: &Changes,
    url_before: &str,
) -> Result<()> {
    let path = |url: &str| url.split(['?', '#']).next().map(str::to_owned);
    let landing = trace
        .requests
        .iter()
        .rfind(|it| changes.url.as_deref().is_some_and(|url| path(url) == path(&it.url)));
    // A form that is shown again comes in answer to its write, or at the address that it had.
    let has_stayed = landing.is_some_and(|request| request.is_write())
        || changes.url.as_deref().is_none_or(|url| path(url) == path(url_before));
    let complaint = changes.alerts.iter().find(|alert| alert.error);
    let answer = match (landing, complaint) {
        _ if !recorded.clean => return Ok(()),
        // A page that asks for a sign-in may come with either of these.
        (Some(request), _)
            if request.status.is_some_and(|status| status >= 400 && !matches!(status, 401 | 403)) =>
        {
            request.to_string()
        }
        (_, Some(alert)) if has_stayed && recorded.effect != Some(Effect::Read) => quote(&alert.text, 200),
        _ => return Ok(()),
    };
    let message = format!("the site took this step when it was recorded, and now answers {answer}.");
    Err(Error::new(Code::AssertionFailed, message))
}
