//! `capture_requests`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cut;
use super::har::har;
use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::limits::SHOWN_BODY;
use crate::model::parse::unknown;
use crate::model::script::traits::{Action, Impact, Kind};
use crate::model::text::pattern::UrlGlob;
use crate::model::text::{plural, quote, short_url};
use crate::page::network::{Captured, Header};
use crate::steps::tools::paging::{Budget, Paged, Rest, page_of_items};
use crate::steps::tools::storage::folders;
use crate::steps::{Context, Tool};

const TYPES: [&str; 13] = [
    "document",
    "xhr",
    "fetch",
    "script",
    "stylesheet",
    "image",
    "media",
    "font",
    "eventsource",
    "manifest",
    "ping",
    "preflight",
    "other",
];

/// List the tab's recent requests, oldest first, or save them as a HAR file. Credentials are redacted.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct CaptureRequests {
    /// Such as `document`, `xhr`, `fetch`, `script` and `image`.
    #[serde(default)]
    resource_types: Vec<String>,
    /// A glob such as `**/api/**`. Text with no `*` matches anywhere in the URL.
    url_pattern: Option<String>,
    /// Patterns of URLs to leave out.
    #[serde(default)]
    exclude_urls: Vec<String>,
    /// Only the last so many that match. Default: 200.
    limit: Option<usize>,
    /// Show headers in the text too.
    #[serde(default)]
    headers: bool,
    /// Add what was posted and what came back.
    #[serde(default)]
    bodies: bool,
    /// Save them under this file name in the download folder, instead of listing them.
    har: Option<String>,
    /// Forget every request so far, shown or not.
    #[serde(default)]
    clear: bool,
    /// Leave credential headers in. Needs `confirm`, and the host's permission.
    #[serde(default)]
    show_sensitive: bool,
    #[serde(default)]
    confirm: bool,
    /// Default: 4000.
    max_tokens: Option<Budget>,
    cursor: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Requests {
    #[serde(flatten)]
    page: Paged,
    requests: Vec<Captured>,
    /// How many match in all.
    total: usize,
    /// The HAR file.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

fn matcher(pattern: &str) -> Result<impl Fn(&str) -> bool> {
    let glob = UrlGlob::new(pattern)?;
    Ok(move |url: &str| glob.matches(url) || url.contains(pattern))
}

impl CaptureRequests {
    fn filter(&self) -> Result<impl Fn(&Captured) -> bool> {
        let types: Vec<_> = self.resource_types.iter().map(|kind| kind.to_lowercase()).collect();
        if let Some(odd) = types.iter().find(|kind| !TYPES.contains(&kind.as_str())) {
            return Err(Error::bad_input(unknown("resource type", odd, TYPES)));
        }
        let wanted = self.url_pattern.as_deref().map(matcher).transpose()?;
        let unwanted = self.exclude_urls.iter().map(|it| matcher(it)).collect::<Result<Vec<_>>>()?;
        Ok(move |Captured { url, resource_type: kind, .. }: &Captured| {
            let kind = if TYPES.contains(&kind.as_str()) { kind } else { "other" };
            (types.is_empty() || types.iter().any(|it| it == kind))
                && wanted.iter().all(|matches| matches(url))
                && !unwanted.iter().any(|matches| matches(url))
        })
    }

    fn describe(&self, request: &Captured) -> String {
        let Captured { method, url, resource_type, status, failure, ms, .. } = request;
        let outcome = status.map(|it| it.to_string()).or(failure.clone()).unwrap_or("pending".to_owned());
        let mut text = format!("{method} {} {outcome} {resource_type}", short_url(url));
        text.extend(ms.map(|ms| format!(" {ms:.0} ms")));
        if self.headers || self.show_sensitive {
            for (way, headers) in [('>', &request.request_headers), ('<', &request.response_headers)] {
                text.extend(
                    headers
                        .iter()
                        .map(|Header { name, value }| format!("\n  {way} {name}: {}", quote(value, 1000))),
                );
            }
        }
        text.extend(request.request_body.iter().map(|body| format!("\n  sent {}", quote(body, 2000))));
        match &request.response_body {
            Some(body) if body.base64 => text += "\n  got a binary body",
            Some(body) => text += &format!("\n  got {}", quote(&body.text, 2000)),
            None if self.bodies => text += "\n  the browser holds no body for it",
            None => {}
        }
        text
    }
}

impl Tool for CaptureRequests {
    const NAME: &str = "capture_requests";
    const KIND: Kind = Kind::Look;
    const ACTION: Action = Action::Read;
    const IMPACT: Impact = Impact::Destructive;
    type Output = Requests;

    fn check(&self, policy: &Policy) -> Result<()> {
        if self.show_sensitive {
            policy.check_cookies(self.confirm)?;
        }
        if self.limit == Some(0) {
            Err(Error::bad_input("limit must be at least 1"))
        } else {
            self.filter().map(drop)
        }
    }

    fn run(self, cx: &mut Context) -> Result<Requests> {
        let (scrubber, matches) = (cx.scrubber(self.show_sensitive), self.filter()?);
        let settings = cx.workspace.tabs.settings.clone();
        let tab = &*cx.page()?;
        tab.captured(self.clear, |mut requests| {
            // Filters see what the caller would, or they could spell out a password letter by letter.
            requests.iter_mut().for_each(|request| request.url = scrubber.fields(&request.url));
            requests.retain(matches);
            let total = requests.len();
            let older = requests.drain(..total.saturating_sub(self.limit.unwrap_or(200))).count();
            let note = (older > 0).then(|| format!("\n[{older} older not shown: raise limit]"));
            if self.bodies {
                tab.add_bodies(&mut requests)?;
            }
            requests.iter_mut().for_each(|request| scrubber.request(request));
            if let Some(name) = &self.har {
                let path = folders::save(&settings, name, &har(&requests))?;
                let text = format!("saved {} to {}", plural(requests.len(), "request"), quote(&path, 400));
                let page = Paged { text: text + &note.unwrap_or_default(), rest: Rest::default() };
                return Ok(Requests { page, requests: Vec::new(), total, path: Some(path) });
            }
            for request in &mut requests {
                let bodies = request
                    .request_body
                    .iter_mut()
                    .chain(request.response_body.iter_mut().map(|it| &mut it.text));
                for body in bodies {
                    if cut(body, SHOWN_BODY) {
                        body.push('…');
                    }
                }
            }
            let budget = self.max_tokens.unwrap_or(Budget(4000));
            let (requests, mut page) =
                page_of_items(requests, |request| self.describe(request), self.cursor, budget);
            page.text.extend((total == 0).then_some("no requests"));
            match page.rest.cursor {
                Some(_) if self.clear => {
                    (page.rest.cursor, page.text) = (None, page.text + "\n[the rest was cleared unread]")
                }
                Some(_) => {}
                None => page.text.extend(note),
            }
            Ok(Requests { page, requests, total, path: None })
        })
    }
}
