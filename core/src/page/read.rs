//! Reading text, counting matches, and looking at what a step's requests got.

use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use super::locate::Operation;
use crate::cdp::Fault;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::limits::KEPT_BODIES;
use crate::model::memory::recording::Facts;
use crate::model::requests::RequestLine;
use crate::model::script::target::Target;
use crate::model::text::charset::with_utf8_query;

#[derive(Default, Deserialize)]
pub(crate) struct Census {
    pub present: usize,
    pub visible: usize,
}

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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Text {
    text: String,
    #[serde(default)]
    needs_copying: bool,
}

impl Page {
    /// The text of the target, or of the whole page. With no tool it is for a check, which hidden text must not pass.
    pub fn text(&mut self, tool: Option<&'static str>, target: Option<&Target>) -> Result<String> {
        let operation = Operation {
            name: if tool.is_some() { "text" } else { "shownText" },
            request: Value::Null,
            tool: tool.filter(|_| target.is_some()),
            undone: "read",
        };
        if let Some(target) = target {
            let (document, Text { text, needs_copying }) = self.inspect(target, &operation)?;
            return if needs_copying { self.read_editor(&document) } else { Ok(text) };
        }
        self.reading(|page| {
            let scopes = page.documents()?.into_iter().map(|document| (document, Value::Null)).collect();
            let texts = page.ask_each::<String>(scopes, "pageText", &|request| request)?;
            let is_shown = |document| page.frame_facts(document).is_ok_and(|frame| frame.shown);
            let shown = texts.iter().filter(|((document, _), text)| !text.is_empty() && is_shown(document));
            Ok(shown.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n"))
        })
    }

    /// How many elements match now.
    pub fn census(&mut self, target: &Target) -> Result<Census> {
        self.reading(|page| {
            let scopes = match page.scopes(target) {
                Err(error) if error.code() == crate::error::Code::NotFound => Vec::new(),
                scopes => scopes?,
            };
            let mut total = Census::default();
            for ((document, _), census) in
                page.ask_each::<Census>(scopes, "census", &|target| json!({"target": target}))?
            {
                total.present += census.present;
                total.visible +=
                    if census.visible > 0 && page.frame_facts(&document)?.shown { census.visible } else { 0 };
            }
            Ok(total)
        })
    }

    /// The address with its query in UTF-8, if the page is in another encoding, as its site's forms then are.
    pub fn url_in_utf8(&self) -> Option<String> {
        let url = Some(self.url()).filter(|url| url.contains('%'))?;
        let document = self.tab.main_document(self.deadline()).ok()?;
        let label: String = document.call("encoding", Value::Null, self.deadline()).ok()?;
        with_utf8_query(&url, &label)
    }

    /// What the page's own form is asking a person for.
    pub fn shown_wall(&mut self) -> Result<Option<crate::model::changes::Wall>> {
        self.reading(|page| {
            page.tab.main_document(page.deadline())?.call("wall", Value::Null, page.deadline())
        })
    }

    /// While recording, the link on this page that leads to `url`.
    pub fn link_to(&self, url: &str) -> Option<Facts> {
        let request = json!({"url": url, "typed": self.errand.recording.as_ref()?.typed});
        let soon = self.grace().min(self.deadline());
        self.tab.state().frames.main().committed?;
        self.tab.main_document(soon).ok()?.call("linkTo", request, soon).ok()?
    }

    /// Takes one look, for a check that does its own waiting. The last look may fall after the deadline.
    pub fn unhurried<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let (deadline, patience) = (self.deadline(), std::mem::take(&mut self.errand.patience));
        self.errand.deadline = deadline.max(self.grace());
        let seen = look(self);
        (self.errand.deadline, self.errand.patience) = (deadline, patience);
        seen
    }

    /// Returns when the page may have changed.
    pub fn pause(&self, until: Deadline) -> Result<()> {
        self.await_change(until.min(self.deadline()));
        self.tab.check_usable()
    }

    /// Waits for whatever the step has caused since it last settled.
    pub fn catch_up(&mut self) -> Result<()> {
        self.settle(None).map(drop)
    }

    /// When waiting for something to show, from now, should end.
    pub fn patience(&self) -> Deadline {
        self.deadline().within(self.errand.patience)
    }

    /// A small JPEG of the view, if the page can give one.
    pub fn glimpse(&self) -> Option<Vec<u8>> {
        let asked = self.tab.channel.send("Page.captureScreenshot", json!({"format": "jpeg", "quality": 50}));
        let shot: Value = self.tab.reply(&asked, self.deadline()).ok()?;
        base64::prelude::BASE64_STANDARD.decode(shot["data"].as_str()?).ok()
    }

    /// Lets time pass, unless the tab is lost first.
    pub fn idle(&self, until: Deadline) -> Result<()> {
        self.tab.wait_for(until, || None::<()>).map(drop)
    }

    /// The requests that the step has caused so far.
    pub fn watched(&self) -> Vec<Watched> {
        let state = self.tab.state();
        let describe = |request: &super::traffic::Request| Watched {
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
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Kept {
            body: String,
            base64_encoded: bool,
        }

        let state = self.tab.state();
        let Some(request) = state.traffic.since(watched.serial).next() else { return Ok(None) };
        let asked = request.channel.send("Network.getResponseBody", json!({"requestId": request.id}));
        drop(state);
        Ok(match asked.wait(self.grace().max(self.deadline())) {
            Ok(Kept { body, base64_encoded: false }) => Some(body),
            Ok(Kept { body, .. }) => {
                let bytes = base64::prelude::BASE64_STANDARD.decode(body).ok();
                bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            }
            Err(Fault::Refused(cause)) if cause.contains("evicted") => return Err(KEPT_BODIES.refusal()),
            Err(_) => None,
        })
    }
}
