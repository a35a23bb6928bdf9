//! What the host program decides. No tool argument can change any of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::pattern::{origin_matches, origin_of};
use super::text::quote;
use crate::error::{Error, Result};

/// How a [`Session`](crate::Session) runs. Start from the default and set what you need.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Config {
    /// The store's folder. Default: `WELLWORN_HOME`, or `wellworn` in the platform's data folder.
    pub home: Option<PathBuf>,
    /// Values for `${SECRET:name}`. They win over those in `secrets_file`.
    pub secrets: BTreeMap<String, Secret>,
    /// A dotenv or JSON file of secrets. Default: `WELLWORN_SECRETS`.
    pub secrets_file: Option<PathBuf>,
    /// Which browser to use, and how to start it.
    pub browser: BrowserConfig,
    /// How pages see the browser.
    pub page: PageConfig,
    /// What tools may do.
    pub policy: Policy,
}

/// Which browser to use. Sessions whose settings are equal share one.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct BrowserConfig {
    /// Default: `WELLWORN_BROWSER`, or the Chrome or Chromium that is installed.
    pub executable: Option<PathBuf>,
    /// Show a window.
    pub headed: bool,
    /// Keep cookies and storage between runs, in a profile of this name under the home folder.
    pub profile: Option<String>,
    /// Attach to a running browser: a `ws://` or `http://` URL, or the path of its `DevToolsActivePort` file.
    pub cdp: Option<String>,
    /// Let go of the browser after this long without a call.
    pub idle_timeout: Option<Duration>,
}

/// How pages see the browser.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PageConfig {
    /// Accept `alert` and `beforeunload` dialogs unasked. Default: true.
    pub auto_dialog: bool,
}

impl Default for PageConfig {
    fn default() -> Self {
        Self { auto_dialog: true }
    }
}

/// What tools may do.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Policy {
    /// If set, pages may load from these origins only. `https://*.shop.test` stands for subdomains.
    pub allowed_origins: Option<Vec<String>>,
    /// Origins that a flow may run on besides the one where it was recorded.
    pub flow_origins: Vec<String>,
    /// Let tools run the caller's JavaScript. Default: true.
    pub run_js: bool,
    /// Let tabs open `file:`, `chrome:` and other URLs that are not web pages.
    pub local_urls: bool,
    /// The folders whose files `upload` may send.
    pub upload_dirs: Vec<PathBuf>,
    /// Where downloads, PDFs and other saved files go. Default: `downloads` in the home folder.
    pub download_dir: Option<PathBuf>,
    /// Let tools read and change cookies, and show credential headers.
    pub cookies: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            allowed_origins: None,
            flow_origins: Vec::new(),
            run_js: true,
            local_urls: false,
            upload_dirs: Vec::new(),
            download_dir: None,
            cookies: false,
        }
    }
}

impl Policy {
    pub(crate) fn allows_origin_of(&self, url: &str) -> bool {
        match (&self.allowed_origins, origin_of(url)) {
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
        if !self.allows_origin_of(url.as_str()) {
            return Err(Error::not_allowed(format!(
                "{shown} is outside the origins that the host allows: {}.",
                self.allowed_origins.as_deref().unwrap_or_default().join(", ")
            )));
        }
        Ok(url)
    }

    pub(crate) fn check_run_js(&self) -> Result<()> {
        match self.run_js {
            true => Ok(()),
            false => Err(Error::not_allowed("the host does not allow JavaScript. Use the other tools.")),
        }
    }
}

/// A value that steps use by name and that no result shows.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Secret {
    pub(crate) value: String,
    pub(crate) origins: Vec<String>,
}

impl Secret {
    /// A secret that is bound to the origin where it is first used.
    pub fn new(value: impl Into<String>) -> Self {
        Self { value: value.into(), origins: Vec::new() }
    }

    /// Binds it to these origins instead.
    pub fn for_origins(mut self, origins: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.origins = origins.into_iter().map(Into::into).collect();
        self
    }
}

impl From<&str> for Secret {
    fn from(value: &str) -> Self {
        Self::new(value)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").field("origins", &self.origins).finish_non_exhaustive()
    }
}
