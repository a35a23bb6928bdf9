//! What a tab sends on its WebSockets.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::events::NetworkEvent;
use crate::model::requests::{Cause, Exchange, FRAME, RequestLine, Transport, frame_fields};
use crate::tab::network::barrier::Barrier;

const ANSWER: Duration = Duration::from_millis(750);
/// Typing may send a frame for each key, and the last of them have the whole value.
const FRAMES_KEPT: usize = 30;
const LARGEST_FRAME: usize = 1 << 20;
const BINARY: u8 = 2;

struct Frame {
    url: String,
    payload: String,
    cause: Cause,
    /// Its document has gone, and with it what the page knew of its cause.
    is_orphan: bool,
}

#[derive(Default)]
pub(crate) struct Sockets {
    urls: HashMap<String, String>,
    /// Those that no step has accounted for.
    frames: VecDeque<Frame>,
    pub sends: u64,
    /// The present document has opened one.
    pub may_be_open: bool,
    unanswered: Option<Instant>,
}

impl Sockets {
    /// Until when an answer to a message is waited for. Nothing says whether one will come.
    pub fn awaits_answer(&self) -> Option<Instant> {
        self.unanswered.map(|sent| sent + ANSWER)
    }

    pub(super) fn observe(&mut self, method: &str, told: NetworkEvent, cause: Cause, barrier: &Barrier) {
        let NetworkEvent { request_id, url, response, .. } = told;
        match method {
            "Network.webSocketCreated" => {
                self.may_be_open = true;
                self.urls.insert(request_id, url);
            }
            "Network.webSocketClosed" => _ = self.urls.remove(&request_id),
            _ if is_heartbeat(&response.payload_data) => {}
            "Network.webSocketFrameReceived" => self.unanswered = None,
            "Network.webSocketFrameSent" => {
                (self.sends, self.unanswered) = (self.sends + 1, Some(Instant::now()));
                let payload = match response.payload_data {
                    data if data.len() > LARGEST_FRAME => String::new(),
                    data if response.opcode == BINARY => match BASE64_STANDARD.decode(&data) {
                        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
                        Err(_) => data,
                    },
                    text => text,
                };
                let url = self.urls.get(&request_id).cloned().unwrap_or_default();
                barrier.count_frame(&url, || frame_fields(&payload));
                self.frames.drain(..self.frames.len().saturating_sub(FRAMES_KEPT));
                self.frames.push_back(Frame { url, payload, cause, is_orphan: false });
            }
            _ => {}
        }
    }

    /// The frames so far are not the doing of the step that now begins.
    pub fn disown(&mut self) {
        self.frames.iter_mut().for_each(|frame| frame.cause = Cause::Idle);
    }

    pub(super) fn leave_document(&mut self) {
        self.may_be_open = false;
        self.frames.iter_mut().for_each(|frame| frame.is_orphan = true);
    }

    /// An exchange for each socket. `traced` is the likeliest cause that the page saw for any of the frames.
    pub fn account(&mut self, traced: Option<Cause>) -> Vec<Exchange> {
        let mut exchanges: Vec<Exchange> = Vec::new();
        for Frame { url, payload, cause, is_orphan } in self.frames.drain(..) {
            let cause = traced.filter(|_| cause >= Cause::View && !is_orphan).unwrap_or(cause);
            let fields = frame_fields(&payload);
            match exchanges.iter_mut().find(|it| it.line.url == url && it.cause == cause) {
                Some(exchange) => exchange.fields.extend(fields),
                None => exchanges.push(Exchange {
                    line: RequestLine { method: FRAME.to_owned(), url, ..RequestLine::default() },
                    transport: Transport::Socket,
                    may_change: true,
                    cause,
                    fields,
                    ..Exchange::default()
                }),
            }
        }
        exchanges
    }
}

/// The frames by which common libraries keep a socket alive.
fn is_heartbeat(payload: &str) -> bool {
    let is_short = payload.len() < 80;
    matches!(payload, "" | "2" | "3")
        || (is_short
            && ["ping", "pong", "heartbeat"].iter().any(|word| {
                payload.split(|c: char| !c.is_alphabetic()).any(|it| it.eq_ignore_ascii_case(word))
            }))
}
