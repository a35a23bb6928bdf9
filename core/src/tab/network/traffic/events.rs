//! The parts of the `Network` domain's events that are read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cdp::protocol::network::{Request, header};
use crate::model::requests::Cause;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct NetworkEvent {
    pub request_id: String,
    pub loader_id: String,
    pub frame_id: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub request: Request,
    pub initiator: Initiator,
    pub redirect_response: Option<Response>,
    pub response: Response,
    pub error_text: String,
    pub encoded_data_length: f64,
    /// Of a new socket.
    pub url: String,
    /// As they went on the wire.
    pub headers: BTreeMap<String, String>,
    pub headers_text: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Response {
    pub status: u16,
    pub mime_type: String,
    pub headers: BTreeMap<String, IgnoredAny>,
    /// 0 for an answer from a cache.
    pub connection_id: f64,
    pub connection_reused: bool,
    pub timing: Timing,
    pub opcode: u8,
    pub payload_data: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Timing {
    /// In milliseconds from the request's start.
    pub send_start: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Initiator {
    stack: Stack,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Stack {
    call_frames: Vec<CallSite>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct CallSite {
    function_name: String,
    url: String,
}

impl Initiator {
    /// `hook.js` makes a request from a function whose name gives its cause, if it knows that.
    pub fn cause(&self) -> Option<Cause> {
        let site = self.stack.call_frames.first().filter(|site| site.url.is_empty())?;
        match site.function_name.as_str() {
            "promptedRequest" => Some(Cause::Input),
            "delayedRequest" => Some(Cause::Earlier),
            "unpromptedRequest" => Some(Cause::Idle),
            _ => None,
        }
    }
}

pub(super) fn has_header<T>(headers: &BTreeMap<String, T>, wanted: &str) -> bool {
    header(headers, wanted).is_some()
}
