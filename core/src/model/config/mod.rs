//! What the host program decides. No tool argument can change any of it.

mod check;
mod fence;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

pub(crate) use check::is_header;
pub(crate) use fence::{Fence, LOOPBACK_NAMES};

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
    /// Asked for a secret that is in neither, once, when a step first names it.
    pub secret_source: Option<SecretSource>,
    /// Which browser to use, and how to start it.
    pub browser: BrowserConfig,
    /// How pages see the browser.
    pub page: PageConfig,
    /// What tools may do.
    pub policy: Policy,
}

/// Which browser to use. Sessions whose settings are equal share one.
#[derive(Clone, Default, PartialEq)]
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
    /// Send requests through this proxy: an `http://`, `https://`, `socks4://` or `socks5://` URL.
    pub proxy: Option<String>,
    /// Hosts to reach without the proxy, such as `*.corp.test`. Loopback is one, unless `<-loopback>` is listed.
    pub proxy_bypass: Vec<String>,
    /// The answer to the proxy's challenge.
    pub proxy_credentials: Option<Credentials>,
    /// A PEM or DER file with a self-signed certificate to accept. Every other one is still checked.
    pub trusted_certificate: Option<PathBuf>,
}

impl fmt::Debug for BrowserConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Either address may carry a password or a token.
        let origin =
            |address: &Option<String>| address.as_deref().map(|it| origin_of(it).unwrap_or("…".into()));
        f.debug_struct("BrowserConfig")
            .field("executable", &self.executable)
            .field("headed", &self.headed)
            .field("profile", &self.profile)
            .field("cdp", &origin(&self.cdp))
            .field("idle_timeout", &self.idle_timeout)
            .field("proxy", &origin(&self.proxy))
            .field("proxy_bypass", &self.proxy_bypass)
            .field("proxy_credentials", &self.proxy_credentials)
            .field("trusted_certificate", &self.trusted_certificate)
            .finish()
    }
}

/// A user name and password for HTTP authentication.
#[derive(Clone, PartialEq)]
pub struct Credentials {
    pub(crate) username: String,
    pub(crate) password: String,
}

impl Credentials {
    /// They are sent only in answer to a challenge.
    pub fn new(username: impl Into<String>, password: impl Into<String>) -> Self {
        Self { username: username.into(), password: password.into() }
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

/// How pages see the browser.
#[derive(Clone)]
#[non_exhaustive]
pub struct PageConfig {
    /// Accept `alert` and `beforeunload` dialogs unasked. Default: true.
    pub auto_dialog: bool,
    /// Width and height in CSS pixels. Default: the window's.
    pub viewport: Option<(u32, u32)>,
    /// A language tag such as `de-CH`, for `Accept-Language`, `navigator.language` and `Intl`.
    pub locale: Option<String>,
    /// An IANA name such as `Europe/Zurich`.
    pub time_zone: Option<String>,
    /// The `User-Agent` header, and `navigator.userAgent`.
    pub user_agent: Option<String>,
    /// By origin: the answer to its HTTP authentication challenge.
    pub credentials: BTreeMap<String, Credentials>,
    /// By origin: headers to add to each request that goes there, and to no other.
    pub headers: BTreeMap<String, BTreeMap<String, String>>,
}

impl Default for PageConfig {
    fn default() -> Self {
        Self {
            auto_dialog: true,
            viewport: None,
            locale: None,
            time_zone: None,
            user_agent: None,
            credentials: BTreeMap::new(),
            headers: BTreeMap::new(),
        }
    }
}

impl fmt::Debug for PageConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.headers.iter().map(|(origin, headers)| (origin, Vec::from_iter(headers.keys())));
        f.debug_struct("PageConfig")
            .field("auto_dialog", &self.auto_dialog)
            .field("viewport", &self.viewport)
            .field("locale", &self.locale)
            .field("time_zone", &self.time_zone)
            .field("user_agent", &self.user_agent)
            .field("credentials", &self.credentials)
            .field("headers", &BTreeMap::from_iter(names))
            .finish()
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
    pub upload_dirs: Vec<PathBuf>,
    /// Where downloads, PDFs and other saved files go. Default: `downloads` in the home folder.
    pub download_dir: Option<PathBuf>,
    /// Let tools read and change cookies, and show credential headers.
    pub cookies: bool,
    /// Let a password be typed as it is, and not as `${SECRET:name}`. Default: true.
    pub literal_passwords: bool,
    /// Let a secret that has no origins be bound by its first use. Default: true. Turn it off where a page
    /// could talk a model into that first use.
    pub unbound_secrets: bool,
    /// Let the `browser` tool open the live view, and give its URL to the caller. Whoever has that URL, and any
    /// other way to reach loopback, can drive the browser.
    pub live_view: bool,
    pub(crate) fence: Fence,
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
            literal_passwords: true,
            unbound_secrets: true,
            live_view: false,
            fence: Fence::default(),
        }
    }
}

impl Policy {
    pub(crate) fn allows_origin_of(&self, url: &str) -> bool {
        match (&self.allowed_origins, origin_of(url)) {
            _ if self.fence.stops(url) => false,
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
        if self.fence.stops(url.as_str()) {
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
    pub(crate) is_totp: bool,
}

impl Secret {
    /// A secret that is bound to the origin where it is first used.
    pub fn new(value: impl Into<String>) -> Self {
        Self { value: value.into(), origins: Vec::new(), is_totp: false }
    }

    /// A secret that stands for the current one-time code of a base32 seed or an `otpauth://totp/` address.
    pub fn totp(seed: impl Into<String>) -> Self {
        Self { is_totp: true, ..Self::new(seed) }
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

/// The host's way to look a secret up by name, such as in a password manager. It must not call the session.
#[derive(Clone)]
pub struct SecretSource(pub(crate) Arc<LookUp>);

type LookUp = dyn Fn(&str) -> Option<Secret> + Send + Sync;

impl SecretSource {
    /// `look_up` gives `None` for a name that it does not know.
    pub fn new(look_up: impl Fn(&str) -> Option<Secret> + Send + Sync + 'static) -> Self {
        Self(Arc::new(look_up))
    }
}

impl fmt::Debug for SecretSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretSource")
    }
}
