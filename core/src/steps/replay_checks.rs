//! Holds a step to what it did when it was recorded: its commits must leave, be accepted, and be all that it sent.

use crate::error::{Code, Error, Result};
use crate::model::changes::{Changes, Effect};
use crate::model::requests::RequestLine;
use crate::model::requests::{Cause, Exchange, FRAME, Landing, Refusal, Stop, Transport};
use crate::model::script::likeness::Recorded;
use crate::model::text::address::without_query;
use crate::model::text::short_url;
use crate::page::{Ledger, Tolerance};
use crate::tab::{Limit, Permit};

pub(super) fn named(request: &RequestLine) -> String {
    format!("{} {}", request.method, short_url(&request.url))
}

/// Fails a step whose input tried a write that it was not allowed, unless a commit of that input went through.
pub(super) fn check_stops(limit: &Limit, exchanges: &[Exchange], has_committed: bool) -> Result<()> {
    let has_written = has_committed || exchanges.iter().any(|it| it.permit.is_some() && it.line.is_write());
    let problem = |it: &Exchange| {
        let (request, is_own) =
            (named(&it.line), it.cause >= Cause::Unclear && it.transport != Transport::Beacon);
        Some(match &it.stop {
            Some(Stop::Mangled(lack)) => {
                format!("its request {request} was stopped, because {lack}. Check the page: that was not sent.")
            }
            Some(Stop::DryRun) => format!("this is a dry run, so its request {request} was stopped."),
            Some(_) if !is_own || has_written => return None,
            Some(_) if limit.permits.is_empty() => format!(
                "it may only read, so its request {request} was stopped. If that changes nothing, revise_flow can \
                 propose it as a side request."
            ),
            Some(_) => format!("its request {request} is not the write that was recorded, so it was stopped."),
            None if it.transport == Transport::Socket && it.cause == Cause::Input && limit.permits.is_empty() => {
                "it may only read, and it sent on a WebSocket, which cannot be stopped. Check what the site did."
                    .to_owned()
            }
            None => return None,
        })
    };
    exchanges.iter().find_map(problem).map_or(Ok(()), |message| Err(Error::new(Code::WriteBlocked, message)))
}

/// A step of a replay whose input has been sent.
pub(super) struct Replayed<'a> {
    pub recorded: &'a Recorded,
    pub permits: &'a [Permit],
    /// Those of its commits that have not left with all their values.
    pub unmet: Vec<Permit>,
    pub ledger: &'a Ledger,
    pub changes: &'a Changes,
    /// The caller's own values.
    pub values: &'a [String],
    pub url: &'a str,
}

impl Replayed<'_> {
    /// Gives what is worth a warning.
    pub fn check(&self) -> Result<Vec<String>> {
        let halt = |message: String| Err(Error::new(Code::AssertionFailed, message));
        if let Some(answer) = self.refusal() {
            return halt(format!("the site took this step when it was recorded, and now answers {answer}."));
        }
        let mut warnings = Vec::new();
        for commit in self.unmet.iter().filter_map(|permit| permit.commit.as_ref()) {
            let left = self.ledger.exchanges().iter().any(|it| it.line.is_write() && it.follows_input());
            let what = if left && !commit.carries.is_empty() {
                "was not sent with all its values"
            } else {
                "was not sent"
            };
            match commit.optional {
                true => warnings.extend(
                    (!commit.request.starts_with(FRAME))
                        .then(|| format!("{} {what} this time", commit.request)),
                ),
                false => {
                    return halt(format!(
                        "its commit {} {what}. Look at the page for the reason.",
                        commit.request
                    ));
                }
            }
        }
        for (exchange, then) in self.commits().filter(|(it, _)| it.line.status.is_none()) {
            let message =
                format!("{} got no answer, so the site may or may not have taken it", named(&exchange.line));
            match exchange.transport {
                Transport::Socket => {}
                // A page that leaves as it sends never hears the answer.
                _ if then.is_none() || (exchange.was_dropped && !exchange.is_open) => warnings.push(message),
                _ => {
                    return Err(Error::new(
                        if exchange.is_open { Code::Timeout } else { Code::NavigationFailed },
                        message + ".",
                    ));
                }
            }
        }
        match &self.recorded.lands {
            Some(landing)
                if self.loaded_page().is_some() && !Landing(landing).fits(self.url, self.values) =>
            {
                halt(format!(
                    "its commit led to {landing} when it was recorded, and now leads to {}.",
                    short_url(self.url)
                ))
            }
            _ => Ok(warnings),
        }
    }

    /// Each request that left under a permit for a commit, with the status that it had when recorded.
    fn commits(&self) -> impl Iterator<Item = (&Exchange, Option<u16>)> {
        self.ledger.exchanges().iter().filter_map(|exchange| {
            let permit = self.permits.iter().find(|permit| Some(permit.id) == exchange.permit)?;
            Some((exchange, permit.commit.as_ref()?.status))
        })
    }

    /// The request that brought the tab the page that it now shows.
    fn loaded_page(&self) -> Option<&Exchange> {
        let is_it = |it: &&Exchange| {
            it.transport == Transport::Document && without_query(&it.line.url) == without_query(self.url)
        };
        self.ledger.exchanges().iter().rfind(is_it).filter(|_| self.changes.url.is_some())
    }

    fn refusal(&self) -> Option<String> {
        let Recorded { clean, effect, errors, wall, commits, .. } = self.recorded;
        if !clean {
            return None;
        }
        // A page that asks for a sign-in may come with either of these.
        let is_error = |it: &&Exchange| {
            it.line.status.is_some_and(|status| status >= 400 && !matches!(status, 401 | 403))
        };
        let error_page = self.loaded_page().filter(is_error).map(|page| page.line.to_string());
        if *effect == Some(Effect::Read) {
            return error_page;
        }
        // A flow from before commits were recorded does not say which errors and walls are normal on a new page.
        let has_moved_on = commits.is_empty() && self.loaded_page().is_some_and(|page| !page.line.is_write());
        let tolerance = Tolerance { values: self.values, errors: Some(errors) };
        let refusal = self.ledger.refusal(self.changes, &tolerance).filter(|refusal| match refusal {
            Refusal::Wall(_) => !commits.is_empty() && *wall != self.changes.wall,
            Refusal::Message(_) => !has_moved_on,
            _ => true,
        });
        let class = |status: Option<u16>| status.filter(|status| *status < 400).map(|status| status / 100);
        let turned = self
            .commits()
            .find(|(it, then)| class(it.line.status).zip(class(*then)).is_some_and(|(a, b)| a != b));
        let turned = turned.map(|(it, then)| format!("{} in place of {}", it.line, then.unwrap_or_default()));
        refusal.map(|refusal| refusal.to_string()).or(error_page).or(turned)
    }
}
