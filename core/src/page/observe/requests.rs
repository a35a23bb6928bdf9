//! The requests that a step caused, and their answers, for its checks.

use crate::cdp::Fault;
use crate::cdp::protocol::network::GetResponseBody;
use crate::error::Result;
use crate::model::limits::KEPT_BODIES;
use crate::model::requests::RequestLine;
use crate::page::Page;
use crate::tab::Request;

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

    /// The response's body, if it has one yet. The error is for one that the browser had no room to keep.
    pub fn body_of(&self, watched: &Watched) -> Result<Option<String>> {
        let state = self.tab.state();
        let Some(request) = state.traffic.since(watched.serial).next() else { return Ok(None) };
        let asked = request.channel.send(GetResponseBody { request_id: request.id.clone() });
        drop(state);
        Ok(match asked.wait(self.grace().max(self.deadline())) {
            Ok(content) => {
                content.into_bytes().ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            }
            Err(Fault::Refused(cause)) if cause.contains("evicted") => return Err(KEPT_BODIES.refusal()),
            Err(_) => None,
        })
    }
}
