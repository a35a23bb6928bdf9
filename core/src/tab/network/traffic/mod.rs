//! The recent requests of a tab or of the workers, and what caused each.

mod events;
mod polls;
mod request;
mod resend;
mod sockets;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::barrier::Barrier;
use super::body;
use super::intercept::Inspected;
use crate::cdp::protocol::network::GetResponseBody;
use crate::cdp::{Channel, Event};
use crate::model::requests::{Answer, Cause, Exchange, RequestLine, is_safe_method};
use crate::tab::frames::NewDocument;
use events::{NetworkEvent, has_header};
use polls::Polls;
use request::Content;
pub(crate) use request::Request;
use resend::Transmission;
use sockets::Sockets;

/// How many requests are kept between steps, and how many at the most.
const KEPT: usize = 200;
const MOST: usize = 2000;
/// The page's process keeps some 5 KB for each request of a document, until it is told to forget them all.
const MOST_REMEMBERED: usize = 500;
/// In bytes. A longer answer is data, and no verdict.
const LONGEST_ANSWER: f64 = 256.0 * 1024.0;

/// 0 is for an exchange that is no request of a page's.
static SERIAL: AtomicU64 = AtomicU64::new(1);

/// No request that starts from now on, in any tab or worker, has a lower serial.
pub(crate) fn next_serial() -> u64 {
    SERIAL.load(Ordering::SeqCst)
}

/// A navigation that brought no document.
pub(crate) struct Abandoned {
    pub loader: String,
    /// It brought something else, which the browser will download.
    pub is_file: bool,
}

#[derive(Default)]
pub(crate) struct Traffic {
    requests: VecDeque<Request>,
    polls: Polls,
    pub sockets: Sockets,
    /// The cause of a request that starts now, if the page cannot trace it.
    phase: Cause,
    /// Requests that were held before the page had told of them.
    held: VecDeque<Inspected>,
    /// Whether the first request after the last input had a cookie.
    pub sent_cookie: Option<bool>,
    /// The request that brought the main frame its document.
    pub document: Option<RequestLine>,
    /// That request followed the redirect of a GET.
    pub was_redirected: bool,
    /// How many requests the browser has been remembering for this document.
    remembered: usize,
}

impl Traffic {
    /// Marks a step's start, and gives the least serial that its requests can have.
    pub fn begin(&mut self) -> u64 {
        self.polls.begin_step();
        self.sockets.disown();
        next_serial()
    }

    /// Marks an input, and gives the least serial that its requests can have.
    pub fn note_input(&mut self) -> u64 {
        (self.phase, self.sent_cookie) = (Cause::Unclear, None);
        next_serial()
    }

    /// The caller is opening another page, so what this one sends as it goes is part of that.
    pub fn note_leaving(&mut self) {
        self.phase = Cause::Load;
    }

    /// The page has changed its address and stayed, so what it asks for next is for the view that it now shows.
    pub fn note_new_view(&mut self) {
        self.phase = self.phase.min(Cause::View);
    }

    /// Marks the end of a step. What starts after this, nobody asked for.
    pub fn end_step(&mut self) {
        self.polls.in_step = false;
        let mut surplus = self.requests.len().saturating_sub(KEPT);
        self.requests.retain(|request| {
            let goes = surplus > 0 && (request.is_accounted || !request.may_change());
            surplus -= usize::from(goes);
            !goes
        });
    }

    /// Whether the browser should now be made to forget its requests, which it is then taken to have done.
    pub fn take_turn_to_forget(&mut self) -> bool {
        let is_needed = |it: &Request| {
            (it.quiet_from().is_none() && !it.unprompted) || it.body.is_some() && !it.is_accounted
        };
        let is_due = self.remembered > MOST_REMEMBERED && !self.requests.iter().any(is_needed);
        self.remembered = if is_due { 0 } else { self.remembered };
        is_due
    }

    pub fn since(&self, serial: u64) -> impl DoubleEndedIterator<Item = &Request> {
        self.requests.range(self.requests.partition_point(|request| request.serial < serial)..)
    }

    /// Hands over the requests that `pick` wants, of those that no ledger has yet.
    pub fn account(&mut self, pick: impl Fn(&Request) -> bool) -> Vec<Exchange> {
        self.requests.iter_mut().filter(|it| !it.is_accounted && pick(it)).map(Request::account).collect()
    }

    /// Brings an exchange up to date, if its request is one of these.
    pub fn tell_answer(&mut self, exchange: &mut Exchange) {
        if let Ok(place) = self.requests.binary_search_by_key(&exchange.serial, |request| request.serial) {
            self.requests[place].tell_answer(exchange);
        }
    }

    /// Takes what was learnt of a request while it was held, which is more than its other events tell.
    pub fn hold(&mut self, seen: Inspected, barrier: &Barrier) {
        match self.requests.iter_mut().rfind(|request| request.id == seen.id && request.ended.is_none()) {
            Some(request) => {
                (request.content, request.ruling) = (Content::of(seen.sent, barrier), seen.ruling);
                request.wire.released = Some(seen.ruled);
            }
            None => {
                self.held.truncate(KEPT);
                self.held.push_front(seen);
            }
        }
    }

    /// The step ran out of patience, so whatever kept repeating is a poll and later steps need not wait for it.
    pub fn learn_polls(&mut self) {
        let reads = self.requests.iter().filter(|request| is_safe_method(&request.method));
        reads.for_each(|request| self.polls.learn(request.poll));
    }

    /// The old document's requests get no further events.
    pub fn commit(&mut self, commit: &NewDocument, is_main: bool) {
        let replaced = |request: &&mut Request| {
            request.loader != commit.loader && (is_main || request.frame == commit.frame)
        };
        self.requests
            .iter_mut()
            .filter(replaced)
            .for_each(|request| _ = request.ended.get_or_insert_with(Instant::now));
        if is_main {
            self.polls.forget();
            self.remembered = 0;
            self.sockets.leave_document();
            self.phase = Cause::Load;
            let request =
                self.requests.iter().rfind(|it| it.kind == "Document" && it.loader == commit.loader);
            let first = request.and_then(|last| self.requests.iter().find(|it| it.id == last.id));
            self.was_redirected =
                request.is_some_and(|it| it.is_hop) && first.is_some_and(|it| it.method == "GET");
            self.document = request.map(Request::line);
        }
    }

    /// Gives the navigation that this event shows to have failed.
    pub fn observe(&mut self, from: &Channel, event: Event, barrier: &Barrier) -> Option<Abandoned> {
        let told: NetworkEvent = event.parse()?;
        let now = Instant::now();
        if event.method.starts_with("Network.webSocket") {
            self.sockets.observe(event.method, told, self.phase, barrier);
            return None;
        }
        if event.method == "Network.requestWillBeSentExtraInfo" {
            self.sent_cookie.get_or_insert_with(|| has_header(&told.headers, "cookie"));
        }
        let place = self.requests.iter().rposition(|request| request.id == told.request_id);
        let answer = if event.method == "Network.responseReceived" {
            Some(&told.response)
        } else {
            told.redirect_response.as_ref()
        };
        if let Some((place, answer)) = place.zip(answer) {
            let others = self.requests.iter().filter(|it| it.id != told.request_id);
            self.requests[place].wire = self.requests[place].wire_after(answer, others);
        }
        match (event.method, place.and_then(|place| self.requests.get_mut(place))) {
            ("Network.requestWillBeSent", previous) => {
                let hop = previous.zip(told.redirect_response.as_ref()).map(|(previous, answer)| {
                    (previous.status, previous.ended) = (Some(answer.status), Some(now));
                    (previous.unprompted, previous.poll, previous.cause)
                });
                self.start(told, from, hop, barrier);
            }
            ("Network.responseReceived", Some(request)) => {
                let status = told.response.status;
                request.note_answer(&told.response, now);
                // A document's body is in the session that shows it.
                request.channel = from.clone();
                if status == 401 {
                    barrier.note_unauthorized(request.permit());
                }
                if request.is_hop && status >= 400 {
                    let first =
                        self.requests.iter_mut().rfind(|it| it.id == told.request_id && !it.is_hop)?;
                    first.answer.error_status = Some(status);
                }
            }
            ("Network.requestWillBeSentExtraInfo", Some(request)) => request.wire.written = Some(now),
            ("Network.responseReceivedExtraInfo", Some(request)) => request.wire.note_headers(&told),
            ("Network.dataReceived" | "Network.eventSourceMessageReceived", Some(request)) => {
                request.note_data(now)
            }
            ("Network.loadingFinished" | "Network.loadingFailed", Some(request)) => {
                request.ended = Some(now);
                request.failure = Some(told.error_text).filter(|text| !text.is_empty());
                self.polls.note_end(request.poll, request.failure.is_none());
                let has_content = request.status.is_some_and(|status| !matches!(status, 204 | 205));
                let may_be_verdict = matches!(request.kind.as_str(), "XHR" | "Fetch")
                    && request.may_change()
                    && !request.unprompted
                    && told.encoded_data_length < LONGEST_ANSWER;
                if has_content && may_be_verdict && request.failure.is_none() {
                    request.body = Some(from.send(GetResponseBody { request_id: request.id.clone() }));
                }
                let failure = request.failure.as_ref().filter(|_| request.kind == "Document")?;
                let is_file = has_content && failure.ends_with("ERR_ABORTED");
                return Some(Abandoned { loader: request.loader.clone(), is_file });
            }
            _ => {}
        }
        None
    }

    fn start(
        &mut self,
        told: NetworkEvent,
        from: &Channel,
        hop: Option<(bool, u64, Cause)>,
        barrier: &Barrier,
    ) {
        if !told.request.url.starts_with("http") && told.kind != "Document" {
            return;
        }
        let is_script = matches!(told.kind.as_str(), "XHR" | "Fetch");
        let held =
            self.held.iter().position(|seen| seen.id == told.request_id).and_then(|at| self.held.remove(at));
        let wire = Transmission { released: held.as_ref().map(|seen| seen.ruled), ..Transmission::default() };
        let (content, ruling) = match held {
            Some(seen) => (Content::of(seen.sent, barrier), seen.ruling),
            None if hop.is_none()
                && (is_script || told.kind == "Document" || told.request.method != "GET") =>
            {
                (Content::of(Arc::new(body::sent(&told.request)), barrier), None)
            }
            None => (Content::default(), None),
        };
        let (unprompted, poll, cause) = hop.unwrap_or_else(|| {
            let traced = told.initiator.cause();
            if is_script {
                let (unprompted, poll) = self.polls.judge(&told.request, traced, !content.may_change);
                return (
                    unprompted,
                    poll,
                    traced.unwrap_or(if unprompted { Cause::Idle } else { self.phase }),
                );
            }
            let unprompted = matches!(
                told.kind.as_str(),
                "Ping" | "EventSource" | "CSPViolationReport" | "Preflight" | "Prefetch"
            );
            // No page loads by sending a form, so one that does so is carrying on what the input began.
            let is_form = told.kind == "Document" && content.may_change;
            (unprompted, 0, traced.unwrap_or(if is_form { Cause::Unclear } else { self.phase }))
        });
        if self.requests.len() >= MOST {
            // What a step wrote must outlast a flood of reads.
            let spare =
                self.requests.iter().position(|request| request.kind != "Document" && !request.may_change());
            self.requests.remove(spare.unwrap_or(0));
        }
        self.remembered += 1;
        // A feed may send not even its headers until it has news.
        let flowing = (told.kind == "EventSource").then(|| (Instant::now(), request::PAUSE_IN_FEED));
        self.requests.push_back(Request {
            serial: SERIAL.fetch_add(1, Ordering::SeqCst),
            id: told.request_id,
            channel: from.clone(),
            frame: told.frame_id,
            loader: told.loader_id,
            method: told.request.method,
            url: told.request.url,
            kind: told.kind,
            status: None,
            failure: None,
            started: Instant::now(),
            ended: None,
            flowing,
            is_stream: false,
            unprompted,
            cause,
            is_hop: hop.is_some(),
            poll,
            content,
            ruling,
            answer: Answer::default(),
            body: None,
            wire,
            is_accounted: false,
        });
    }
}
