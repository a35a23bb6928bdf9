//! The requests that a step caused, and their answers, for its checks.

use std::time::Duration;

use crate::cdp::Fault;
use crate::cdp::protocol::network::GetResponseBody;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::limits::KEPT_BODIES;
use crate::model::requests::{Exchange, RequestLine};
use crate::page::Page;
use crate::tab::Request;

const MOST_FAILURES: usize = 5;
const FAILURE_TIME: Duration = Duration::from_millis(500);

/// A request that the step caused, as a check sees it.
pub(crate) struct Watched {
    pub line: RequestLine,
    /// The protocol's resource type.
    pub kind: String,
    /// It is not for a picture, a font or code.
    pub is_data: bool,
    pub is_over: bool,
    serial: u64,
}

impl Page {
    /// The requests that the step has caused so far.
    pub fn watched(&self) -> Vec<Watched> {
        let state = self.tab.state();
        let describe = |request: &Request| Watched {
            line: request.line(),
            kind: request.kind.clone(),
            is_data: request.is_data(),
            is_over: request.quiet_from().is_some(),
            serial: request.serial,
        };
        state.traffic.since(self.first_request).filter(|request| !request.unprompted).map(describe).collect()
    }

    /// Keeps what the site answered to the step's requests that failed, since the next page takes that away.
    pub fn keep_failures(&mut self) {
        let has_failed = |it: &&Exchange| it.serial > 0 && !it.is_elsewhere && it.refusal().is_some();
        let failed = self.trace.ledger.exchanges().iter().filter(has_failed).take(MOST_FAILURES);
        let soon = self.grace().within(FAILURE_TIME);
        let body = |it: &Exchange| Some((it.serial, self.body_at(it.serial, soon).ok()??));
        self.trace.failures = failed.filter(|_| self.tab.check_usable().is_ok()).filter_map(body).collect();
    }

    /// The response's body, if it has one yet. The error is for one that the browser had no room to keep.
    pub fn body_of(&self, watched: &Watched) -> Result<Option<String>> {
        self.body_at(watched.serial, self.grace().max(self.deadline()))
    }

    fn body_at(&self, serial: u64, deadline: Deadline) -> Result<Option<String>> {
        let state = self.tab.state();
        let request = state.traffic.since(serial).next().filter(|it| it.serial == serial);
        let Some(request) = request else { return Ok(None) };
        let asked = request.channel.send(GetResponseBody { request_id: request.id.clone() });
        drop(state);
        Ok(match asked.wait(deadline) {
            Ok(content) => {
                content.into_bytes().ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            }
            Err(Fault::Refused(cause)) if cause.contains("evicted") => return Err(KEPT_BODIES.refusal()),
            Err(_) => None,
        })
    }
}
