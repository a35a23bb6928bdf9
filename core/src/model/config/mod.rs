//! What the host program decides. No tool argument can change any of it.

mod check;
mod device;
mod goal;
mod json;
mod policy;
mod view_port;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use check::is_header;
pub use device::{Device, Geolocation};
pub use goal::{Endpoint, GoalConfig};
pub use policy::{Policy, Traces};
pub(crate) use view_port::{LOOPBACK_NAMES, LiveViewPort};

use super::text::pattern::origin_of;
use crate::error::{Code, Error, Result};

/// How a session runs. Start from the default and set what you need.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object of settings")]
#[non_exhaustive]
pub struct Config {
    /// The store's folder. Default: `WELLWORN_HOME`, or `wellworn` in the platform's data folder.
    #[schemars(with = "Option<json::Path>")]
    pub home: Option<PathBuf>,
    /// Values for `${SECRET:name}`. They win over those in `secrets_file`.
    pub secrets: BTreeMap<String, Secret>,
    /// A dotenv or JSON file of secrets. Default: `WELLWORN_SECRETS`.
    #[schemars(with = "Option<json::Path>")]
    pub secrets_file: Option<PathBuf>,
    /// Asked for a secret that is in neither, once, when a step first names it.
    #[serde(skip)]
    pub secret_source: Option<SecretSource>,
    /// Which browser to use, and how to start it.
    pub browser: BrowserConfig,
    /// How pages see the browser.
    pub page: PageConfig,
    /// What tools may do.
    pub policy: Policy,
    /// Which models `browse` uses, and how much it may spend.
    pub goal: GoalConfig,
    /// Make an error of a run that halts, with its failure's code, its report's text and its id.
    pub raise_on_halt: bool,
}

/// The folder that the host chose, or `WELLWORN_HOME`, or one in the platform's data folder.
pub(crate) fn home(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let setting = std::env::var_os("WELLWORN_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = chosen.or(setting).or_else(|| Some(dirs::data_dir()?.join("wellworn")));
    home.and_then(|home| std::path::absolute(home).ok())
        .ok_or_else(|| Error::new(Code::Storage, "there is no folder for the store. Set WELLWORN_HOME."))
}

/// Which browser to use. Sessions whose settings are equal share one.
#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object of settings")]
#[non_exhaustive]
#[schemars(rename = "BrowserConfig")]
pub struct BrowserConfig {
    /// Default: `WELLWORN_BROWSER`, or the Chrome or Chromium that is installed.
    #[schemars(with = "Option<json::Path>")]
    pub executable: Option<PathBuf>,
    /// Show a window.
    pub headed: bool,
    /// Keep cookies and storage between runs, in a profile of this name under the home folder.
    pub profile: Option<String>,
    /// Attach to a running browser: a `ws://`, `wss://`, `http://` or `https://` URL, `host:port`, or the path of its
    /// `DevToolsActivePort` file.
    pub cdp: Option<String>,
    /// Let go of the browser after this long without a call.
    #[serde(rename = "idleTimeoutMs", deserialize_with = "json::milliseconds")]
    #[schemars(with = "Option<u64>")]
    pub idle_timeout: Option<Duration>,
    /// Send requests through this proxy: an `http://`, `https://`, `socks4://` or `socks5://` URL.
    pub proxy: Option<String>,
    /// Hosts to reach without the proxy, such as `*.corp.test`. Loopback is one, unless `<-loopback>` is listed.
    pub proxy_bypass: Vec<String>,
    /// The answer to the proxy's challenge.
    pub proxy_credentials: Option<Credentials>,
    /// A PEM or DER file with a self-signed certificate to accept. Every other one is still checked.
    #[schemars(with = "Option<json::Path>")]
    pub trusted_certificate: Option<PathBuf>,
    /// Work in the user's own Chrome, through the extension that `wellworn extension install` sets up.
    pub extension: bool,
    /// Headers for the connection to `cdp`, such as a service's key. No page sees them.
    pub cdp_headers: BTreeMap<String, String>,
    /// Whether the browser keeps pages in its sandbox. Default: yes, unless the host runs as root.
    pub sandbox: Option<bool>,
    /// More flags to start the browser with, such as `--lang=de`.
    pub flags: Vec<String>,
}

impl BrowserConfig {
    /// Whether the browser is someone else's, and is running already.
    pub(crate) fn is_attached(&self) -> bool {
        self.cdp.is_some() || self.extension
    }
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
            .field("extension", &self.extension)
            .field("cdp_headers", &self.cdp_headers.keys())
            .field("sandbox", &self.sandbox)
            .field("flags", &self.flags)
            .finish()
    }
}

/// A user name and password for HTTP authentication.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with username and password")]
#[schemars(rename = "Credentials")]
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
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object of settings")]
#[non_exhaustive]
#[schemars(rename = "PageConfig")]
pub struct PageConfig {
    /// Accept `alert` and `beforeunload` dialogs unasked. Default: true.
    pub auto_dialog: bool,
    /// Width and height in CSS pixels. Default: the window's.
    #[serde(deserialize_with = "json::viewport")]
    #[schemars(with = "Option<json::Viewport>")]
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
    /// End an animation, and fire its timer, when that is all that a step is waiting for. Default: true.
    pub skip_animations: bool,
    /// Pass for a device with a touch screen. `viewport` and `user_agent` win over its own.
    pub device: Option<Device>,
    /// The position that pages are told.
    pub geolocation: Option<Geolocation>,
    /// By origin: what it may use unasked, by the names of the web's Permissions API, such as `notifications`.
    pub permissions: BTreeMap<String, Vec<String>>,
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
            skip_animations: true,
            device: None,
            geolocation: None,
            permissions: BTreeMap::new(),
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
            .field("skip_animations", &self.skip_animations)
            .field("device", &self.device)
            .field("geolocation", &self.geolocation)
            .field("permissions", &self.permissions)
            .finish()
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
