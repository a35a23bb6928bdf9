//! An unlisted tab whose navigations are ours to fill in. One can be an empty page at any origin, which is never
//! asked for it; or a request of any kind, whose answer is read and never shown.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;

use super::Tabs;
use crate::browser::Context;
use crate::cdp::protocol::fetch::{
    self, ContinueRequest, FailRequest, Header, RequestPattern, RequestPaused, Stage,
};
use crate::cdp::protocol::network;
use crate::cdp::protocol::page::Navigate;
use crate::cdp::protocol::runtime::RunIfWaitingForDebugger;
use crate::cdp::{Channel, Command, Event, Fault, Listener};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::text::short_url;
use crate::tab::emulation::emulate;
use crate::tab::network::{Interceptor, Outgoing};

/// The icon keeps a browser with windows from asking the origin for one.
const EMPTY_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

pub(crate) struct HiddenTab {
    context: Arc<Context>,
    target_id: String,
    channel: Channel,
    responder: Arc<Responder>,
    deadline: Deadline,
}

struct Responder {
    interceptor: Interceptor,
    /// What the next navigation is to send. It is taken, so that nothing can send it twice.
    outgoing: Mutex<Option<Outgoing>>,
    response: Mutex<Option<RequestPaused>>,
    ended: Mutex<bool>,
}

impl Tabs {
    pub fn open_hidden(self: &Arc<Self>, deadline: Deadline) -> Result<HiddenTab> {
        let context = self.context(deadline)?;
        self.list.lock().unclaimed = Some(Vec::new());
        let opening = deadline.despite_cancel();
        let opened = context.open_tab(opening).and_then(|id| {
            let claim = || {
                let mut list = self.list.lock();
                list.unclaimed.as_mut()?.extract_if(.., |(_, tab)| tab.target_info.target_id == id).next()
            };
            Ok(self.signal.wait_for(opening, claim).ok_or(Fault::TimedOut)?)
        });
        let mut list = self.list.lock();
        for (channel, tab) in list.unclaimed.take().into_iter().flatten() {
            self.enlist(&mut list, channel, tab);
        }
        drop(list);

        let (channel, tab) = opened?;
        let (outgoing, response, ended) = Default::default();
        let responder = Arc::new(Responder { interceptor: self.interceptor(), outgoing, response, ended });
        channel.listen(responder.clone())?;
        channel.send(network::Enable { max_total_buffer_size: 0, max_post_data_size: None });
        channel.send(network::SetBypassServiceWorker { bypass: true });
        channel.send(network::SetCacheDisabled { cache_disabled: true });
        emulate(&channel, &self.settings, false);
        let at = |stage| RequestPattern { request_stage: Some(stage), ..RequestPattern::default() };
        let patterns = Some(vec![at(Stage::Request), at(Stage::Response)]);
        channel.send(fetch::Enable { patterns, handle_auth_requests: true });
        let running = channel.send(RunIfWaitingForDebugger {});
        let target_id = tab.target_info.target_id;
        let hidden = HiddenTab { context, target_id, channel, responder, deadline };
        running.wait(deadline)?;
        Ok(hidden)
    }
}

impl HiddenTab {
    pub fn visit(&self, origin: &str) -> Result<()> {
        if let Some(cause) = self.call(Navigate::to(origin))?.failure() {
            let message = format!("{} cannot be reached: {cause}. Check the address.", short_url(origin));
            return Err(Error::new(Code::NavigationFailed, message));
        }
        Ok(())
    }

    pub fn call<C: Command>(&self, command: C) -> Result<C::Reply> {
        Ok(self.channel.call(command, self.deadline)?)
    }

    /// Sends one request, follows no redirect, and reads until the body ends or is longer than `most`.
    ///
    /// It goes as a navigation because a script's would be subject to CORS, and could not reach a private address.
    pub fn request(
        &self,
        outgoing: Outgoing,
        referrer: String,
        most: usize,
    ) -> Result<(RequestPaused, Vec<u8>)> {
        let navigate = Navigate { url: outgoing.url.clone(), referrer: Some(referrer) };
        *self.responder.outgoing.lock() = Some(outgoing);
        let navigation = self.channel.send(navigate);
        let answered =
            || self.responder.response.lock().take().map(Ok).or_else(|| navigation.take().map(Err));
        let response = match self.channel.signal().wait_for(self.deadline, answered).ok_or(Fault::TimedOut)? {
            Ok(response) => response,
            Err(ended) => {
                let cause = ended?.failure().unwrap_or("no answer").to_owned();
                return Err(Error::new(Code::NavigationFailed, cause));
            }
        };
        let body = if response.location().is_some() { Vec::new() } else { self.read_body(&response, most)? };
        self.channel.send(FailRequest::abort(response.request_id.clone()));
        navigation.wait(self.deadline)?;
        Ok((response, body))
    }

    fn read_body(&self, response: &RequestPaused, most: usize) -> Result<Vec<u8>> {
        let opened =
            self.call(fetch::TakeResponseBodyAsStream { request_id: response.request_id.clone() })?;
        let unreadable =
            |error| Error::new(Code::Protocol, format!("the browser's answer is unreadable: {error}"));
        let mut body = Vec::new();
        while body.len() <= most {
            let chunk =
                self.call(fetch::Read { handle: opened.stream.clone(), size: most + 1 - body.len() })?;
            body.extend(chunk.content.into_bytes().map_err(unreadable)?);
            if chunk.eof {
                break;
            }
        }
        Ok(body)
    }
}

impl Drop for HiddenTab {
    fn drop(&mut self) {
        self.context.close_tab(&self.target_id);
        // Someone else's browser must be as it was by the time the step ends.
        if self.context.is_shared() {
            let patience = Deadline::after(std::time::Duration::from_secs(2)).despite_cancel();
            self.channel.signal().wait_for(patience, || self.responder.ended.lock().then_some(()));
        }
    }
}

impl Listener for Responder {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        if let Some(challenge) = event.read() {
            self.interceptor.answer_challenge(from, challenge);
        } else if let Some(paused) = event.read() {
            self.on_paused(from, paused);
        }
    }

    fn ended(&self, _: &Channel, _: Fault) {
        *self.ended.lock() = true;
    }
}

impl Responder {
    fn on_paused(&self, from: &Channel, paused: RequestPaused) {
        if paused.response_error_reason.is_some() {
            // The navigation's own failure names the cause.
            from.send(ContinueRequest::unchanged(paused.request_id));
        } else if paused.is_answered() {
            *self.response.lock() = Some(paused);
        } else if let Some(Outgoing { method, headers, body, .. }) = self.outgoing.lock().take() {
            let network::Request { url, headers: mut usual, .. } = paused.request;
            usual.retain(|name, _| !name.eq_ignore_ascii_case("upgrade-insecure-requests"));
            usual.insert("Accept".to_owned(), "*/*".to_owned());
            from.send(ContinueRequest {
                request_id: paused.request_id,
                method: Some(method),
                headers: Some(self.interceptor.headers(&url, usual, &headers)),
                post_data: body.map(|body| BASE64_STANDARD.encode(body)),
            });
        } else {
            from.send(fetch::FulfillRequest {
                request_id: paused.request_id,
                response_code: 200,
                response_headers: vec![Header {
                    name: "Content-Type".to_owned(),
                    value: "text/html".to_owned(),
                }],
                body: BASE64_STANDARD.encode(EMPTY_PAGE),
            });
        }
    }
}
