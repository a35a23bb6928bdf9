//! Tells when the browser may have sent a request twice. If a kept connection drops before an answer starts,
//! Chromium writes the request to another one, whatever its method. Nothing turns that off and no event tells of it,
//! so it is read from the traces that it leaves in the answer.

use std::time::{Duration, Instant};

use super::Request;
use super::events::{NetworkEvent, Response, has_header};
use crate::cdp::protocol::network::header;
use crate::model::text::pattern::origin_of;

/// Servers keep an idle connection for longer than this: two seconds is the shortest of the usual defaults.
const SURELY_KEPT: Duration = Duration::from_secs(1);

/// What is known of a request's way to the server.
#[derive(Default)]
pub(super) struct Transmission {
    /// Just before it was let go, if it was held.
    pub released: Option<Instant>,
    /// When word came that it was on the wire. That is said of its first try only.
    pub written: Option<Instant>,
    /// Its connection stays open for the next request.
    pub is_kept: bool,
    pub was_resent: bool,
}

impl Transmission {
    /// `told` has an answer's headers as they came, which a cache has not mixed with older ones.
    pub fn note_headers(&mut self, told: &NetworkEvent) {
        let has = |name| has_header(&told.headers, name);
        let closes = header(&told.headers, "connection").is_some_and(|it| it.eq_ignore_ascii_case("close"));
        // Only HTTP/1 has its headers as text.
        self.is_kept = told.headers_text.as_ref().is_none_or(|text| {
            text.starts_with("HTTP/1.1") && (has("content-length") || has("transfer-encoding")) && !closes
        });
    }

    /// The timing is that of the try which was answered. Its clock starts after the release, so a first try cannot
    /// have been sent later than word of it came.
    fn was_sent_later(&self, answer: &Response) -> bool {
        self.released.zip(self.written).is_some_and(|(released, written)| {
            answer.timing.send_start > written.saturating_duration_since(released).as_secs_f64() * 1000.0
        })
    }
}

impl Request {
    /// `others` are the tab's other requests.
    pub(super) fn wire_after<'a>(
        &self,
        answer: &Response,
        others: impl Iterator<Item = &'a Self>,
    ) -> Transmission {
        let is_new = answer.connection_id > 0.0 && !answer.connection_reused;
        let has_traces = || self.wire.was_sent_later(answer) || (is_new && self.had_kept_connection(others));
        Transmission { was_resent: self.may_change() && has_traces(), ..self.wire }
    }

    /// Whether a connection to its origin stood ready for it, with no other request there to take it.
    fn had_kept_connection<'a>(&self, others: impl Iterator<Item = &'a Self>) -> bool {
        let Some(written) = self.wire.written else { return false };
        let origin = origin_of(&self.url);
        // A preflight has no credentials, and so has connections of its own.
        let mut others = others.filter(|it| it.kind != "Preflight" && origin_of(&it.url) == origin);
        let last = others.try_fold(None, |last: Option<&Self>, other| {
            other.ended.filter(|ended| *ended <= self.started)?;
            Some(last.filter(|last| last.ended > other.ended).or(Some(other)))
        });
        last.flatten().is_some_and(|last| {
            last.wire.is_kept
                && last.failure.is_none()
                && last.ended.is_some_and(|ended| written.saturating_duration_since(ended) < SURELY_KEPT)
        })
    }
}
