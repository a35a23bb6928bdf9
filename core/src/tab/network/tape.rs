//! Tapes a session's pages, data and scripts whole, for as long as a request plan can learn from them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;

use super::body;
use crate::cdp::protocol::network::{
    ConfigureDurableMessages, Content, GetResponseBody, Headers, Request, header,
};
use crate::cdp::{Channel, Event, Pending};
use crate::deadline::Deadline;
use crate::model::requests::Sent;
use crate::model::text::charset::decode_body;

/// A run with more requests than this, or with more bytes in their answers, is not taped.
const MOST_REQUESTS: usize = 1000;
const MOST_BYTES: f64 = 24e6;
/// In bytes. A longer script is a bundle, and is known by its address.
const LONGEST_SCRIPT: f64 = 1e6;
/// Each body is asked for as soon as it is whole, so the browser need not keep many.
const KEPT_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Resource {
    Page,
    Frame,
    /// What a script has asked for.
    Data,
    Script,
}

/// A request, with the answer at the end of its redirects.
#[derive(Clone)]
pub(crate) struct Taped {
    pub resource: Resource,
    pub sent: Arc<Sent>,
    /// Those that the page gave it.
    pub headers: Headers,
    /// Those that it left with.
    pub wire_headers: Headers,
    /// Absent if it got no answer.
    pub first_status: Option<u16>,
    pub status: u16,
    pub landing: String,
    pub content_type: String,
    /// Absent if the browser did not keep it.
    pub answer: Option<String>,
    /// The names of the cookies that its answers set.
    pub set_cookies: Vec<String>,
}

struct Track {
    id: String,
    taped: Taped,
    bytes: f64,
    body: Option<Pending<Content>>,
}

/// Has a session keep bodies for as long as it lives, since a page may leave as soon as it has its answer.
struct Keeper(Channel);

impl Keeper {
    fn of(channel: &Channel) -> Self {
        channel.send(ConfigureDurableMessages { max_total_buffer_size: Some(KEPT_BYTES) });
        Self(channel.clone())
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.0.send(ConfigureDurableMessages { max_total_buffer_size: None });
    }
}

#[derive(Default)]
struct Reel {
    tracks: Vec<Track>,
    /// By request. These events may come before the request's own.
    wire_headers: HashMap<String, Headers>,
    set_cookies: HashMap<String, Vec<String>>,
    /// A request that is held shows more of its body than its other events do.
    held: HashMap<String, Arc<Sent>>,
    scripts: HashSet<String>,
    bytes: f64,
    is_paused: bool,
    keepers: Vec<Keeper>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Told {
    request_id: String,
    network_id: String,
    frame_id: String,
    #[serde(rename = "type")]
    kind: String,
    request: Request,
    response: Answer,
    redirect_response: Option<Answer>,
    headers: Headers,
    data_length: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    status: u16,
    headers: Headers,
}

#[derive(Default)]
pub(crate) struct Tape(Mutex<Option<Reel>>);

impl Tape {
    pub fn start(&self) {
        let _earlier = self.0.lock().replace(Reel::default());
    }

    /// It takes nothing more, and can still be read.
    pub fn pause(&self) {
        self.0.lock().iter_mut().for_each(|reel| (reel.is_paused, reel.keepers) = (true, Vec::new()));
    }

    pub fn stop(&self) {
        let _earlier = self.0.lock().take();
    }

    /// How many requests it has, if it is running.
    pub fn length(&self) -> Option<usize> {
        self.0.lock().as_ref().filter(|reel| !reel.is_paused).map(|reel| reel.tracks.len())
    }

    /// The requests from this one on, unless it has been stopped.
    pub fn read(&self, from: usize, deadline: Deadline) -> Option<Vec<Taped>> {
        let asked = Vec::from_iter(self.0.lock().as_mut()?.tracks.iter_mut().map(|track| track.body.take()));
        // The reader thread needs the lock in order to bring them.
        let bodies = Vec::from_iter(asked.into_iter().map(|body| body?.wait_uncounted(deadline).ok()));
        let reel = &mut *self.0.lock();
        let Reel { tracks, wire_headers, set_cookies, held, .. } = reel.as_mut()?;
        for (Track { taped, .. }, body) in
            tracks.iter_mut().zip(bodies).filter_map(|(track, body)| Some((track, body?)))
        {
            taped.answer = match body.base64_encoded {
                true => {
                    body.into_bytes().ok().and_then(|bytes| decode_body(&bytes, &taped.content_type, false))
                }
                false => Some(body.body),
            };
        }
        let whole = |Track { id, taped, .. }: &Track| Taped {
            sent: held.get(id).unwrap_or(&taped.sent).clone(),
            wire_headers: wire_headers.get(id).cloned().unwrap_or_default(),
            set_cookies: set_cookies.get(id).cloned().unwrap_or_default(),
            ..taped.clone()
        };
        Some(tracks.iter().skip(from).map(whole).collect())
    }

    /// `tab` is the id of the main frame of the tab that the event is from.
    pub(in crate::tab) fn hear(&self, from: &Channel, event: Event, tab: &str) {
        let mut running = self.0.lock();
        let is_of_note = event.method.starts_with("Network.") || event.method == "Fetch.requestPaused";
        let Some(reel) = running.as_mut().filter(|reel| is_of_note && !reel.is_paused) else { return };
        if reel.keepers.iter().all(|keeper| keeper.0.session() != from.session()) {
            reel.keepers.push(Keeper::of(from));
        }
        event.parse().into_iter().for_each(|told| _ = reel.hear(from, event.method, told, tab));
        let _spoilt = running.take_if(|reel| {
            reel.wire_headers.len().max(reel.tracks.len() * 5) > MOST_REQUESTS * 5 || reel.bytes > MOST_BYTES
        });
    }
}

impl Reel {
    fn hear(&mut self, from: &Channel, method: &str, told: Told, tab: &str) -> Option<()> {
        let track = self.tracks.iter_mut().rfind(|track| track.id == told.request_id);
        match (method, track) {
            ("Network.requestWillBeSent", None) => self.begin(told, tab)?,
            ("Network.requestWillBeSent", Some(Track { taped, .. })) => {
                taped.first_status.get_or_insert(told.redirect_response?.status);
                taped.landing = told.request.url;
            }
            ("Fetch.requestPaused", _) if told.request.has_post_data => {
                self.held.entry(told.network_id).or_insert_with(|| body::sent(&told.request).into());
            }
            ("Network.requestWillBeSentExtraInfo", _) => {
                _ = self.wire_headers.entry(told.request_id).or_insert(told.headers)
            }
            ("Network.responseReceivedExtraInfo", _) => {
                let names =
                    header(&told.headers, "set-cookie")?.lines().filter_map(|it| it.split('=').next());
                self.set_cookies
                    .entry(told.request_id)
                    .or_default()
                    .extend(names.map(|it| it.trim().to_owned()));
            }
            ("Network.responseReceived", Some(Track { taped, .. })) => {
                taped.status = told.response.status;
                taped.first_status.get_or_insert(taped.status);
                taped.content_type =
                    header(&told.response.headers, "content-type").cloned().unwrap_or_default();
            }
            ("Network.dataReceived", Some(track)) => track.bytes += told.data_length,
            ("Network.loadingFinished", Some(track))
                if track.taped.resource != Resource::Script || track.bytes < LONGEST_SCRIPT =>
            {
                self.bytes += track.bytes;
                track.body = Some(from.send(GetResponseBody { request_id: told.request_id }));
            }
            _ => {}
        }
        Some(())
    }

    fn begin(&mut self, Told { request_id: id, frame_id, kind, request, .. }: Told, tab: &str) -> Option<()> {
        let resource = match kind.as_str() {
            _ if !request.url.starts_with("http") => return None,
            "Document" if frame_id == tab => Resource::Page,
            "Document" => Resource::Frame,
            "Script" if self.scripts.insert(request.url.clone()) => Resource::Script,
            "XHR" | "Fetch" | "Ping" => Resource::Data,
            _ => return None,
        };
        let (wire_headers, first_status, status, content_type, answer, set_cookies) = Default::default();
        let (sent, Request { url: landing, headers, .. }) = (body::sent(&request).into(), request);
        let taped = Taped {
            resource,
            sent,
            headers,
            wire_headers,
            first_status,
            status,
            landing,
            content_type,
            answer,
            set_cookies,
        };
        self.tracks.push(Track { id, taped, bytes: 0.0, body: None });
        Some(())
    }
}
