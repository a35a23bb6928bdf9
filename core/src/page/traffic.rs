//! A tab's recent requests, and which of them a step caused.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::barrier::Barrier;
use super::frames::Commit;
use super::intercept::Asked;
use crate::cdp::{Channel, Event};
use crate::model::changes::{RequestLine, is_safe_method};

/// How many requests are kept between steps, and how many at the most.
const KEPT: usize = 200;
const MOST: usize = 2000;
/// A body that the page does not read never finishes, so a pause this long counts as its end.
const PAUSE_IN_SIZED_BODY: Duration = Duration::from_millis(100);
const PAUSE_IN_STREAM: Duration = Duration::from_millis(750);
const SOCKET_ANSWER: Duration = Duration::from_millis(750);

/// One request, or one hop of a redirect.
pub(super) struct Request {
    /// Counts up through the life of the tab.
    pub serial: u64,
    pub id: String,
    pub channel: Channel,
    pub frame: String,
    loader: String,
    pub method: String,
    pub url: String,
    /// The protocol's resource type, such as `Document` or `XHR`.
    pub kind: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
    pub started: Instant,
    pub ended: Option<Instant>,
    /// Once the headers are in: when data last came, and how long a pause means that no more will.
    flowing: Option<(Instant, Duration)>,
    /// The page would have made it anyway: a poll, a stream or a beacon.
    pub unprompted: bool,
    /// A timer that no step set made it. Unless it has been seen before, it still counts as the step's.
    pub by_old_timer: bool,
    /// It changes nothing, though its method may.
    reads: bool,
    operation: Option<String>,
    pub stopped: bool,
    /// An input is known to have caused it, and no step has accounted for it yet.
    is_late: bool,
    habit: u64,
}

impl Request {
    pub fn line(&self) -> RequestLine {
        let Self { status, reads, stopped, .. } = *self;
        RequestLine {
            method: self.method.clone(),
            url: self.url.clone(),
            status,
            operation: self.operation.clone(),
            reads,
            stopped,
        }
    }

    /// Whether it carries the site's data, rather than a picture, a font or code.
    pub fn is_data(&self) -> bool {
        matches!(self.kind.as_str(), "Document" | "XHR" | "Fetch") || !is_safe_method(&self.method)
    }

    /// Whether the page is likely to act on its answer. Documents are waited for by their frames.
    pub fn is_awaited(&self) -> bool {
        let is_code = matches!(self.kind.as_str(), "Script" | "Stylesheet") && !self.loader.is_empty();
        !self.unprompted && (is_code || matches!(self.kind.as_str(), "XHR" | "Fetch"))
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

/// A navigation that brought no document.
pub(super) struct Abandoned {
    pub loader: String,
    /// It brought something else, which the browser will download.
    pub is_file: bool,
}

/// What is known of the requests that differ only in their numbers.
#[derive(Default)]
struct Habit {
    /// The step during or after which it last started, and how often it has since that step's input.
    step: u64,
    rounds: u32,
    starts_between_steps: u32,
    is_poll: bool,
    /// The step during which one that began earlier ended.
    carried_into: Option<u64>,
}

#[derive(Default)]
pub(super) struct Traffic {
    requests: VecDeque<Request>,
    pub next_serial: u64,
    habits: HashMap<u64, Habit>,
    step: u64,
    in_step: bool,
    /// Requests that were stopped before the page had told of them.
    stopped: VecDeque<String>,
    pub socket_sends: u64,
    socket_unanswered: Option<Instant>,
    /// The request that brought the main frame its document.
    pub document: Option<RequestLine>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct NetworkEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    #[serde(rename = "type")]
    kind: String,
    request: Asked,
    initiator: Initiator,
    redirect_response: Option<Answer>,
    response: Answer,
    error_text: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Answer {
    status: u16,
    mime_type: String,
    headers: HashMap<String, serde::de::IgnoredAny>,
    payload_data: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Initiator {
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

/// `hook.js` makes a request from a function whose name gives its cause.
const PROMPTED: &str = "promptedRequest";
const UNPROMPTED: &str = "unpromptedRequest";

impl Initiator {
    fn caller(&self) -> Option<&str> {
        self.stack
            .call_frames
            .first()
            .filter(|site| site.url.is_empty())
            .map(|site| site.function_name.as_str())
    }
}

impl Traffic {
    /// Notes that a step has seen the requests from this one on.
    pub fn account_from(&mut self, serial: u64) {
        self.requests.iter_mut().rev().take_while(|it| it.serial >= serial).for_each(|it| it.is_late = false);
    }

    pub fn take_late(&mut self) -> Vec<RequestLine> {
        self.requests
            .iter_mut()
            .filter_map(|request| std::mem::take(&mut request.is_late).then(|| request.line()))
            .collect()
    }

    /// Notes that the barrier did not let this request out.
    pub fn stop(&mut self, id: String) {
        match self.requests.iter_mut().rfind(|request| request.id == id && request.ended.is_none()) {
            Some(request) => request.stopped = true,
            None => {
                self.stopped.truncate(KEPT);
                self.stopped.push_front(id);
            }
        }
    }

    /// Marks a step's input, and gives the serial that its first request will have.
    pub fn begin(&mut self) -> u64 {
        (self.step, self.in_step) = (self.step + 1, true);
        self.next_serial
    }

    /// Marks the end of a step. What starts after this, nobody asked for.
    pub fn rest(&mut self) {
        self.in_step = false;
        self.requests.drain(..self.requests.len().saturating_sub(KEPT));
    }

    pub fn since(&self, serial: u64) -> impl DoubleEndedIterator<Item = &Request> {
        self.requests.range(self.requests.partition_point(|request| request.serial < serial)..)
    }

    /// Until when an answer to a socket message is waited for. Nothing says whether one will come.
    pub fn awaits_socket(&self) -> Option<Instant> {
        self.socket_unanswered.map(|sent| sent + SOCKET_ANSWER)
    }

    /// The step ran out of patience, so whatever kept repeating is a poll and later steps need not wait for it.
    pub fn learn_polls(&mut self) {
        let step = self.step;
        let reads = self.requests.iter().filter(|request| is_safe_method(&request.method));
        for request in reads {
            if let Some(habit) = self.habits.get_mut(&request.habit) {
                habit.is_poll |= habit.step == step && habit.rounds >= 3;
            }
        }
    }

    /// The old document's requests get no further events.
    pub fn commit(&mut self, commit: &Commit, is_main: bool) {
        let replaced = |request: &&mut Request| {
            request.loader != commit.loader && (is_main || request.frame == commit.frame)
        };
        self.requests
            .iter_mut()
            .filter(replaced)
            .for_each(|request| _ = request.ended.get_or_insert_with(Instant::now));
        if is_main {
            self.habits.clear();
            let request =
                self.requests.iter().rfind(|it| it.kind == "Document" && it.loader == commit.loader);
            self.document = request.map(Request::line);
        }
    }

    /// Gives the navigation that this event shows to have failed.
    pub fn observe(&mut self, from: &Channel, event: Event, barrier: &Barrier) -> Option<Abandoned> {
        let told: NetworkEvent = event.parse()?;
        let now = Instant::now();
        if event.method.starts_with("Network.webSocketFrame") && !is_heartbeat(&told.response.payload_data) {
            let is_sent = event.method.ends_with("Sent");
            self.socket_sends += u64::from(is_sent);
            self.socket_unanswered = is_sent.then_some(now);
        }
        let request = self.requests.iter_mut().rev().find(|request| request.id == told.request_id);
        match (event.method, request) {
            ("Network.requestWillBeSent", previous) => {
                let hop = previous.zip(told.redirect_response.as_ref()).map(|(previous, answer)| {
                    (previous.status, previous.ended) = (Some(answer.status), Some(now));
                    (previous.unprompted, previous.habit)
                });
                let reads = !is_safe_method(&told.request.method) && barrier.only_reads(&told.request.sent());
                self.start(told, from, hop, reads);
            }
            ("Network.responseReceived", Some(request)) => {
                let Answer { status, mime_type, headers, .. } = told.response;
                let pause = match mime_type.as_str() {
                    "text/event-stream" => Duration::ZERO,
                    _ if headers.keys().any(|name| name.eq_ignore_ascii_case("content-length")) => {
                        PAUSE_IN_SIZED_BODY
                    }
                    _ => PAUSE_IN_STREAM,
                };
                // Only `fetch` can leave a body unread. A document's body is in the session that shows it.
                request.flowing = (request.kind == "Fetch").then_some((now, pause));
                (request.status, request.channel) = (Some(status), from.clone());
            }
            ("Network.dataReceived", Some(Request { flowing: Some((last, _)), .. })) => *last = now,
            ("Network.loadingFinished" | "Network.loadingFailed", Some(request)) => {
                request.ended = Some(now);
                request.failure = Some(told.error_text).filter(|text| !text.is_empty());
                if let Some(habit) =
                    self.habits.get_mut(&request.habit).filter(|habit| habit.step != self.step)
                {
                    habit.carried_into = Some(self.step).filter(|_| request.failure.is_none());
                }
                let failure = request.failure.as_ref().filter(|_| request.kind == "Document")?;
                let has_content = request.status.is_some_and(|status| !matches!(status, 204 | 205));
                let is_file = has_content && failure.ends_with("ERR_ABORTED");
                return Some(Abandoned { loader: request.loader.clone(), is_file });
            }
            _ => {}
        }
        None
    }

    fn start(&mut self, told: NetworkEvent, from: &Channel, redirected: Option<(bool, u64)>, reads: bool) {
        if !told.request.url.starts_with("http") && told.kind != "Document" {
            return;
        }
        let (unprompted, habit) = redirected.unwrap_or_else(|| self.judge(&told, reads));
        let is_late = told.initiator.caller() == Some(PROMPTED);
        if self.requests.len() >= MOST {
            // What a step wrote must outlast a flood of reads.
            let spare = self
                .requests
                .iter()
                .position(|request| request.kind != "Document" && is_safe_method(&request.method));
            self.requests.remove(spare.unwrap_or(0));
        }
        self.requests.push_back(Request {
            serial: self.next_serial,
            stopped: self.stopped.contains(&told.request_id),
            by_old_timer: told.initiator.caller() == Some(UNPROMPTED),
            reads,
            operation: (!is_safe_method(&told.request.method))
                .then(|| told.request.sent().operation())
                .flatten(),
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
            flowing: None,
            unprompted,
            is_late,
            habit,
        });
        self.next_serial += 1;
    }

    /// Whether the page makes this request unprompted, and the key of its habit.
    fn judge(&mut self, told: &NetworkEvent, reads: bool) -> (bool, u64) {
        if !matches!(told.kind.as_str(), "XHR" | "Fetch") {
            return (
                matches!(
                    told.kind.as_str(),
                    "Ping" | "EventSource" | "CSPViolationReport" | "Preflight" | "Prefetch"
                ),
                0,
            );
        }
        let Asked { method, url, post_data, .. } = &told.request;
        let mut hasher = DefaultHasher::new();
        // Digits are left out, because a poll's cursor or time stamp changes.
        [method, url, post_data].map(|text| text.replace(|c: char| c.is_ascii_digit(), "")).hash(&mut hasher);
        let key = hasher.finish();
        if self.habits.len() >= MOST {
            self.habits.retain(|_, habit| habit.is_poll);
        }
        let is_known = self.habits.contains_key(&key);
        let habit = self.habits.entry(key).or_default();
        habit.rounds = if habit.step == self.step { habit.rounds + 1 } else { 1 };
        habit.step = self.step;
        habit.starts_between_steps += u32::from(!self.in_step);
        if told.initiator.caller() == Some(PROMPTED) {
            return (false, key);
        }
        let by_old_timer = told.initiator.caller() == Some(UNPROMPTED);
        // A write has to have been seen before: in doubt, it counts.
        let is_safe = reads || is_safe_method(&told.request.method);
        let restarts = is_safe && habit.carried_into == Some(self.step);
        let is_poll = habit.is_poll || habit.starts_between_steps >= if is_safe { 2 } else { 3 };
        (is_poll || restarts || (by_old_timer && (is_safe || is_known)), key)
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
