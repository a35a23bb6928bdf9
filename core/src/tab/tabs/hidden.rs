//! An unlisted tab whose navigations are ours to fill in. One can be an empty page at any origin, which is never
//! asked for it; or a request of any kind, whose answer is read and never shown.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::Tabs;
use crate::browser::Context;
use crate::cdp::protocol::fetch::{Header, header};
use crate::cdp::protocol::runtime::Evaluated;
use crate::cdp::{Channel, Event, Fault, Listener};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::text::short_url;
use crate::tab::emulation::emulate;
use crate::tab::network::{Asked, Interceptor, Outgoing};

/// The icon keeps a browser with windows from asking the origin for one.
const EMPTY_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

pub(crate) struct HiddenTab {
    context: Arc<Context>,
    target_id: String,
    channel: Channel,
    responder: Arc<Responder>,
    deadline: Deadline,
}

/// A request, or its response, that the browser is holding.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Paused {
    request_id: String,
    request: Asked,
    pub response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    #[serde(default)]
    pub response_headers: Vec<Header>,
}

struct Responder {
    interceptor: Interceptor,
    /// What the next navigation is to send. It is taken, so that nothing can send it twice.
    outgoing: Mutex<Option<Outgoing>>,
    response: Mutex<Option<Paused>>,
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
        channel.listen(responder.clone());
        channel.send("Network.enable", json!({"maxTotalBufferSize": 0}));
        channel.send("Network.setBypassServiceWorker", json!({"bypass": true}));
        channel.send("Network.setCacheDisabled", json!({"cacheDisabled": true}));
        emulate(&channel, &self.settings.page, false);
        let patterns = json!([{"requestStage": "Request"}, {"requestStage": "Response"}]);
        channel.send("Fetch.enable", json!({"patterns": patterns, "handleAuthRequests": true}));
        let running = channel.send("Runtime.runIfWaitingForDebugger", json!({}));
        let target_id = tab.target_info.target_id;
        let hidden = HiddenTab { context, target_id, channel, responder, deadline };
        running.wait::<IgnoredAny>(deadline)?;
        Ok(hidden)
    }
}

impl HiddenTab {
    pub fn visit(&self, origin: &str) -> Result<()> {
        let arrived: Value = self.channel.call("Page.navigate", json!({"url": origin}), self.deadline)?;
        if let Some(cause) = arrived["errorText"].as_str().filter(|cause| !cause.is_empty()) {
            let message = format!("{} cannot be reached: {cause}. Check the address.", short_url(origin));
            return Err(Error::new(Code::NavigationFailed, message));
        }
        Ok(())
    }

    /// Calls a script's default export.
    pub fn call<T: DeserializeOwned>(&self, script: &str, argument: Value) -> Result<T> {
        let global: Evaluated =
            self.channel.call("Runtime.evaluate", json!({"expression": "globalThis"}), self.deadline)?;
        let mut params = Self::call_params(script, argument);
        params["objectId"] = global.result.object_id.into();
        Self::returned(self.channel.call("Runtime.callFunctionOn", params, self.deadline)?)
    }

    /// What `Runtime.callFunctionOn` needs to call a script's default export, but for where.
    pub fn call_params(script: &str, argument: Value) -> Value {
        let function = script.split_once("export default ").map_or(script, |(_, function)| function);
        json!({"functionDeclaration": function, "arguments": [{"value": argument}], "awaitPromise": true, "returnByValue": true})
    }

    pub fn returned<T: DeserializeOwned>(Evaluated { result, exception_details }: Evaluated) -> Result<T> {
        if let Some(thrown) = exception_details {
            return Err(Error::new(Code::Protocol, format!("the browser refused: {}", thrown.message())));
        }
        serde_json::from_str(result.value.as_deref().map_or("null", |raw| raw.get())).map_err(|error| {
            Error::new(Code::Protocol, format!("the browser's answer is unreadable: {error}"))
        })
    }

    /// Sends one request, follows no redirect, and reads until the body ends or is longer than `most`.
    ///
    /// It goes as a navigation because a script's would be subject to CORS, and could not reach a private address.
    pub fn request(&self, outgoing: Outgoing, referrer: &str, most: usize) -> Result<(Paused, Vec<u8>)> {
        let params = json!({"url": outgoing.url, "referrer": referrer});
        *self.responder.outgoing.lock() = Some(outgoing);
        let navigation = self.channel.send("Page.navigate", params);
        let answered =
            || self.responder.response.lock().take().map(Ok).or_else(|| navigation.take::<Value>().map(Err));
        let response = match self.channel.signal().wait_for(self.deadline, answered).ok_or(Fault::TimedOut)? {
            Ok(response) => response,
            Err(ended) => {
                let cause = ended?["errorText"].as_str().unwrap_or("no answer").to_owned();
                return Err(Error::new(Code::NavigationFailed, cause));
            }
        };
        let body = if response.location().is_some() { Vec::new() } else { self.read_body(&response, most)? };
        self.channel
            .send("Fetch.failRequest", json!({"requestId": response.request_id, "errorReason": "Aborted"}));
        navigation.wait::<IgnoredAny>(self.deadline)?;
        Ok((response, body))
    }

    fn read_body(&self, response: &Paused, most: usize) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Chunk {
            data: String,
            #[serde(default)]
            base64_encoded: bool,
            eof: bool,
        }

        let params = json!({"requestId": response.request_id});
        let opened: Value = self.channel.call("Fetch.takeResponseBodyAsStream", params, self.deadline)?;
        let mut body = Vec::new();
        while body.len() <= most {
            let params = json!({"handle": opened["stream"], "size": most + 1 - body.len()});
            let Chunk { data, base64_encoded, eof } = self.channel.call("IO.read", params, self.deadline)?;
            body.extend(if base64_encoded {
                BASE64_STANDARD.decode(data).unwrap_or_default()
            } else {
                data.into()
            });
            if eof {
                break;
            }
        }
        Ok(body)
    }
}

impl Paused {
    /// Where it redirects to.
    pub fn location(&self) -> Option<&str> {
        let is_redirect = matches!(self.response_status_code, Some(301..=303 | 307 | 308));
        header(&self.response_headers, "location").filter(|_| is_redirect)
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
        let Some(paused) = event.method.starts_with("Fetch.").then(|| event.parse::<Paused>()).flatten()
        else {
            return;
        };
        let mut params = json!({"requestId": paused.request_id});
        if event.method == "Fetch.authRequired" {
            self.interceptor.rule_on(from, event);
        } else if paused.response_error_reason.is_some() {
            // The navigation's own failure names the cause.
            from.send("Fetch.continueRequest", params);
        } else if paused.response_status_code.is_some() {
            *self.response.lock() = Some(paused);
        } else if let Some(Outgoing { method, headers, body, .. }) = self.outgoing.lock().take() {
            let Asked { url, headers: mut usual, .. } = paused.request;
            usual.retain(|name, _| !name.eq_ignore_ascii_case("upgrade-insecure-requests"));
            usual.insert("Accept".to_owned(), "*/*".to_owned());
            params["headers"] = self.interceptor.headers(&url, usual, &headers);
            params["method"] = method.into();
            body.into_iter().for_each(|body| params["postData"] = BASE64_STANDARD.encode(body).into());
            from.send("Fetch.continueRequest", params);
        } else {
            params["responseCode"] = 200.into();
            params["responseHeaders"] = json!([{"name": "Content-Type", "value": "text/html"}]);
            params["body"] = BASE64_STANDARD.encode(EMPTY_PAGE).into();
            from.send("Fetch.fulfillRequest", params);
        }
    }

    fn ended(&self, _: &Channel, _: Fault) {
        *self.ended.lock() = true;
    }
}
