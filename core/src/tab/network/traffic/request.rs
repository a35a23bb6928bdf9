//! One request, or one hop of a redirect, as the browser's events tell of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::events::{Response, has_header};
use super::resend::Transmission;
use crate::cdp::protocol::network;
use crate::cdp::{Channel, Pending};
use crate::model::requests::{Answer, Cause, Exchange, RequestLine, Sent, Stop, Transport, is_safe_method};
use crate::tab::network::barrier::{Barrier, Ruling};

/// A body that the page does not read never finishes, so a pause this long counts as its end.
const PAUSE_IN_SIZED_BODY: Duration = Duration::from_millis(100);
const PAUSE_IN_UNSIZED_BODY: Duration = Duration::from_millis(750);
pub(super) const PAUSE_IN_FEED: Duration = Duration::from_millis(1500);
const PAUSE_IN_STREAM: Duration = Duration::from_secs(8);

pub(crate) struct Request {
    /// Counts up through the life of the process.
    pub serial: u64,
    pub id: String,
    pub channel: Channel,
    pub frame: String,
    pub(super) loader: String,
    pub method: String,
    pub url: String,
    /// The protocol's resource type, such as `Document` or `XHR`.
    pub kind: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
    pub started: Instant,
    pub ended: Option<Instant>,
    /// Once the headers are in: when data last came, and how long a pause means that no more will.
    pub(super) flowing: Option<(Instant, Duration)>,
    /// Its answer comes in parts, which the page shows as they come.
    pub is_stream: bool,
    /// No step waits for it: it is a poll, a stream or a beacon.
    pub unprompted: bool,
    pub cause: Cause,
    pub(super) is_hop: bool,
    pub(super) poll: u64,
    pub(super) content: Content,
    pub(super) ruling: Option<Ruling>,
    pub(super) answer: Answer,
    /// Its answer's body, which is asked for at once because the next page would take it away.
    pub(super) body: Option<Pending<network::Content>>,
    pub(super) wire: Transmission,
    /// Some step has it in its ledger.
    pub(super) is_accounted: bool,
}

/// What a request asks for.
#[derive(Default)]
pub(super) struct Content {
    /// Dropped once a ledger has it, since a body may be large.
    sent: Option<Arc<Sent>>,
    operation: Option<String>,
    pub may_change: bool,
    renews_token: bool,
}

impl Content {
    pub fn of(sent: Arc<Sent>, barrier: &Barrier) -> Self {
        let may_change = !barrier.only_reads(&sent);
        Self {
            operation: (may_change || !is_safe_method(&sent.method)).then(|| sent.operation()).flatten(),
            renews_token: may_change && barrier.renews_token(&sent),
            may_change,
            sent: Some(sent),
        }
    }
}

impl Request {
    pub fn line(&self) -> RequestLine {
        RequestLine {
            method: self.method.clone(),
            url: self.url.clone(),
            status: self.status,
            operation: self.content.operation.clone(),
            reads: !is_safe_method(&self.method) && !self.content.may_change && !self.is_hop,
            stopped: self.stop().is_some(),
            role: if let Some(Ruling::Let { role, .. }) = self.ruling { Some(role) } else { None },
        }
    }

    pub fn may_change(&self) -> bool {
        self.content.may_change || self.ruling.is_some()
    }

    pub fn stop(&self) -> Option<&Stop> {
        if let Some(Ruling::Stop(stop)) = &self.ruling { Some(stop) } else { None }
    }

    pub(super) fn permit(&self) -> Option<u64> {
        if let Some(Ruling::Let { permit, .. }) = self.ruling { permit } else { None }
    }

    /// Hands the request to a ledger.
    pub(super) fn account(&mut self) -> Exchange {
        self.is_accounted = true;
        let sent = self.content.sent.take().filter(|_| self.may_change() || self.method == "GET");
        let mut exchange = Exchange {
            line: self.line(),
            cause: self.cause,
            transport: match self.kind.as_str() {
                "Document" => Transport::Document,
                "Ping" | "CSPViolationReport" => Transport::Beacon,
                _ => Transport::Script,
            },
            is_hop: self.is_hop,
            may_change: self.may_change(),
            renews_token: self.content.renews_token,
            stop: self.stop().cloned(),
            permit: self.permit(),
            serial: self.serial,
            ..sent.map(|sent| Exchange::of(&sent)).unwrap_or_default()
        };
        self.tell_answer(&mut exchange);
        exchange
    }

    /// Brings an exchange up to date with what has come back.
    pub(super) fn tell_answer(&mut self, exchange: &mut Exchange) {
        if let Some(reply) = self.body.as_ref().and_then(Pending::take_unawaited) {
            // The browser refuses once the page has gone, and then the status is all that is known.
            if let Ok(content) = reply {
                self.answer = Answer::read(&content.body);
            }
            self.body = None;
        }
        (exchange.line.status, exchange.answer) = (self.status, self.answer.clone());
        exchange.is_open = self.is_unanswered() && !exchange.line.stopped;
        exchange.was_dropped =
            self.status.is_none() && self.failure.as_ref().is_none_or(|it| it.ends_with("ABORTED"));
        exchange.was_resent = self.wire.was_resent;
    }

    pub fn is_unanswered(&self) -> bool {
        self.status.is_none() && self.ended.is_none()
    }

    /// Whether it carries the site's data, rather than a picture, a font or code.
    pub fn is_data(&self) -> bool {
        matches!(self.kind.as_str(), "Document" | "XHR" | "Fetch") || !is_safe_method(&self.method)
    }

    /// Whether the page is likely to act on its answer. Documents are waited for by their frames.
    pub fn is_awaited(&self) -> bool {
        let is_code = matches!(self.kind.as_str(), "Script" | "Stylesheet") && !self.loader.is_empty();
        let is_asked_for_feed = self.kind == "EventSource" && self.cause >= Cause::Unclear;
        is_asked_for_feed || (!self.unprompted && (is_code || matches!(self.kind.as_str(), "XHR" | "Fetch")))
    }

    pub(super) fn note_data(&mut self, now: Instant) {
        let Some((last, pause)) = &mut self.flowing else { return };
        // The parts of one whole answer follow each other at once.
        if *pause == PAUSE_IN_UNSIZED_BODY
            && self.cause >= Cause::Unclear
            && now - *last > PAUSE_IN_SIZED_BODY
        {
            (self.is_stream, *pause) = (true, PAUSE_IN_STREAM);
        }
        *last = now;
    }

    pub(super) fn note_answer(&mut self, answer: &Response, now: Instant) {
        let is_events = matches!(answer.mime_type.as_str(), "text/event-stream" | "application/x-ndjson");
        // One that is opened with GET may be a feed of news, which never ends.
        self.is_stream = is_events && self.cause >= Cause::Unclear && self.method != "GET";
        let pause = match () {
            () if self.is_stream => PAUSE_IN_STREAM,
            () if is_events && self.cause >= Cause::Unclear => PAUSE_IN_FEED,
            () if is_events => Duration::ZERO,
            () if has_header(&answer.headers, "content-length") => PAUSE_IN_SIZED_BODY,
            () => PAUSE_IN_UNSIZED_BODY,
        };
        // Only these can leave a body unread, or unended.
        self.flowing = matches!(self.kind.as_str(), "Fetch" | "EventSource").then_some((now, pause));
        self.status = Some(answer.status);
    }

    /// Since when it has been over, or as good as over. `None` while it waits for an answer.
    pub fn quiet_from(&self) -> Option<Instant> {
        self.ended.or(self.flowing.map(|(last, _)| last))
    }

    /// Until when it holds a step up, if it may take `limit` in all.
    pub fn holds_until(&self, limit: Instant) -> Option<Instant> {
        let paused = self.flowing.map_or(limit, |(last, pause)| limit.min(last + pause));
        (self.is_awaited() && self.ended.is_none()).then_some(paused)
    }
}
