//! What the host lets tools do.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{LiveViewPort, json};
use crate::error::{Error, Result};
use crate::model::limits::DOWNLOAD;
use crate::model::text::pattern::{origin_matches, origin_of};
use crate::model::text::quote;

/// What tools may do.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object of settings")]
#[non_exhaustive]
#[schemars(rename = "Policy")]
pub struct Policy {
    /// If set, pages may load from these origins only. `https://*.shop.test` stands for subdomains.
    pub allowed_origins: Option<Vec<String>>,
    /// Origins that a flow may run on besides the one where it was recorded.
    pub flow_origins: Vec<String>,
    /// Requests that change nothing though they are not GETs, such as a token refresh. Each is a method and a
    /// URL glob: `POST /api/search`.
    pub read_requests: Vec<String>,
    /// Record what a session does outside any task, for `flows compile`. Default: true.
    pub record_sessions: bool,
    /// Let tools run the caller's JavaScript. Default: true.
    pub run_js: bool,
    /// Let tabs open `file:`, `chrome:` and other URLs that are not web pages.
    pub local_urls: bool,
    /// The folders whose files `upload` may send.
    #[schemars(with = "Vec<json::Path>")]
    pub upload_dirs: Vec<PathBuf>,
    /// Where downloads, PDFs and other saved files go. Default: `downloads` in the home folder.
    #[schemars(with = "Option<json::Path>")]
    pub download_dir: Option<PathBuf>,
    /// Let tools read and change cookies, and show credential headers.
    pub cookies: bool,
    /// Let tools read and change `localStorage` and `sessionStorage`, where many sites keep a token. Default: true.
    pub storage: bool,
    /// Let a password be typed as it is, and not as `${SECRET:name}`. Default: true.
    pub literal_passwords: bool,
    /// Let a secret that has no origins be bound by its first use. Default: true. Turn it off where a page
    /// could talk a model into that first use.
    pub unbound_secrets: bool,
    /// Let the `browser` tool open the live view, and give its URL to the caller. Whoever has that URL, and any
    /// other way to reach loopback, can drive the browser.
    pub live_view: bool,
    /// A download that is larger is stopped and deleted. Default: 8 GB.
    pub max_download_bytes: u64,
    /// Which runs keep a trace, with a picture of each step of a flow or a script. Default: those that fail.
    pub traces: Traces,
    /// Let what a person does during `wait_for_human` join the task, so that its flow does that too.
    pub record_person: bool,
    #[serde(skip)]
    pub(crate) view_port: LiveViewPort,
}

/// Which runs keep a trace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[schemars(rename = "Traces")]
pub enum Traces {
    /// Those that halt or complete with errors.
    #[default]
    OnFailure,
    /// All of them. The console is then read from the start, which a page can tell.
    Always,
    /// None, and no pictures are taken on the way.
    Never,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            allowed_origins: None,
            flow_origins: Vec::new(),
            read_requests: Vec::new(),
            record_sessions: true,
            run_js: true,
            local_urls: false,
            upload_dirs: Vec::new(),
            download_dir: None,
            cookies: false,
            storage: true,
            literal_passwords: true,
            unbound_secrets: true,
            live_view: false,
            max_download_bytes: DOWNLOAD.most,
            traces: Traces::default(),
            record_person: false,
            view_port: LiveViewPort::default(),
        }
    }
}

impl Policy {
    pub(crate) fn allows_origin_of(&self, url: &str) -> bool {
        match (&self.allowed_origins, origin_of(url)) {
            _ if self.view_port.is_at(url) => false,
            (Some(allowed), Some(origin)) => allowed.iter().any(|allowed| origin_matches(allowed, &origin)),
            _ => true,
        }
    }

    /// A URL that a tab may be sent to.
    pub(crate) fn check_url(&self, text: &str) -> Result<Url> {
        let shown = quote(text, 120);
        let url = Url::parse(text).ok().filter(|url| url.scheme() != "localhost").ok_or_else(|| {
            Error::bad_input(format!("{shown} is not a whole URL. Start it with https:// or http://."))
        })?;
        let is_web = matches!(url.scheme(), "http" | "https") || url.as_str() == "about:blank";
        if !is_web && (!self.local_urls || url.scheme() == "javascript") {
            return Err(Error::bad_input(format!(
                "{shown} is a {}: URL, which is blocked. Use an http or https URL.",
                url.scheme()
            )));
        }
        if self.view_port.is_at(url.as_str()) {
            return Err(Error::not_allowed(
                "that is this session's live view, which is for a person to open.",
            ));
        }
        if !self.allows_origin_of(url.as_str()) {
            return Err(Error::not_allowed(format!(
                "{shown} is outside the origins that the host allows: {}.",
                self.allowed_origins.as_deref().unwrap_or_default().join(", ")
            )));
        }
        Ok(url)
    }

    /// `confirm` shows that the caller means it. Only the host can allow it.
    pub(crate) fn check_cookies(&self, confirm: bool) -> Result<()> {
        match (self.cookies, confirm) {
            (false, _) => Err(Error::not_allowed(
                "the host does not allow access to cookies or credentials. Only the host can change that.",
            )),
            (true, false) => Err(Error::bad_input("this handles sign-in credentials. Pass confirm: true.")),
            (true, true) => Ok(()),
        }
    }

    pub(crate) fn check_storage(&self) -> Result<()> {
        match self.storage {
            true => Ok(()),
            false => Err(Error::not_allowed(
                "the host does not allow access to storage. Only the host can change that.",
            )),
        }
    }

    pub(crate) fn check_run_js(&self) -> Result<()> {
        match self.run_js {
            true => Ok(()),
            false => Err(Error::not_allowed("the host does not allow JavaScript. Use the other tools.")),
        }
    }
}
