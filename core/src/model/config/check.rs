//! Refuses settings that the browser would ignore or misread. No message repeats a credential.

use tungstenite::http::{HeaderName, HeaderValue};
use url::Url;

use super::{BrowserConfig, Config, PageConfig};
use crate::error::{Error, Result};
use crate::model::requests::RequestPattern;
use crate::model::text::pattern::{parse_origin, regex};
use crate::model::text::quote;

const LONGEST_SIDE: u32 = 16_384;

fn require(holds: bool, problem: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::bad_input(problem)) }
}

/// Whether HTTP can carry this header.
pub(crate) fn is_header(name: &str, value: &str) -> bool {
    HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok()
}

impl Config {
    /// Says which setting is wrong, if one is, without starting anything.
    pub fn check(&self) -> Result<()> {
        for origin in self.policy.allowed_origins.iter().flatten().chain(&self.policy.flow_origins) {
            parse_origin(origin).map_err(|error| error.within("policy"))?;
        }
        for request in &self.policy.read_requests {
            RequestPattern::parse(request).map_err(|error| error.within("policy.read_requests"))?;
        }
        require(
            !self.browser.extension || self.page.permissions.is_empty(),
            "page.permissions cannot be set through the extension. Grant them in Chrome's own settings.",
        )?;
        self.browser.check().and(self.page.check()).and(self.goal.check())
    }
}

impl BrowserConfig {
    pub(crate) fn check(&self) -> Result<()> {
        let at_launch = [
            ("profile", self.profile.is_some()),
            ("proxy", self.proxy.is_some()),
            ("trusted_certificate", self.trusted_certificate.is_some()),
            ("sandbox", self.sandbox.is_some()),
            ("flags", !self.flags.is_empty()),
        ];
        let attached_by = if self.extension { "extension" } else { "cdp" };
        for (name, is_set) in at_launch {
            require(
                !is_set || !self.is_attached(),
                format!(
                    "browser.{name} cannot apply to a browser that is already running. Unset it, or {attached_by}."
                ),
            )?;
        }
        require(
            !self.extension || self.cdp.is_none(),
            "browser.extension and browser.cdp each name a browser. Unset one.",
        )?;
        require(
            !self.extension || cfg!(unix),
            "browser.extension works on Linux and macOS. Here, use cdp or a profile.",
        )?;
        require(
            self.idle_timeout.is_none_or(|timeout| !timeout.is_zero()),
            "browser.idle_timeout must be above zero. Unset it to keep the browser.",
        )?;
        require(self.cdp_headers.is_empty() || self.cdp.is_some(), "browser.cdp_headers needs browser.cdp.")?;
        require(
            self.cdp_headers.iter().all(|(name, value)| is_header(name, value)),
            "browser.cdp_headers: a header is malformed. A name is one word, and a value one line.",
        )?;
        for flag in &self.flags {
            let name = flag.split('=').next().unwrap_or_default();
            require(
                name.len() > 2 && name.starts_with("--"),
                format!("browser.flags: {} is not a flag such as \"--lang=de\".", quote(name, 40)),
            )?;
            require(
                !["--user-data-dir", "--remote-debugging-pipe"].contains(&name),
                format!(
                    "browser.flags: Wellworn sets {name} itself. To keep a browser's data, use browser.profile."
                ),
            )?;
        }
        let Some(proxy) = &self.proxy else {
            return require(self.proxy_bypass.is_empty(), "browser.proxy_bypass needs browser.proxy.");
        };
        let is_proxy = |url: &Url| {
            ["http", "https", "socks4", "socks5"].contains(&url.scheme())
                && url.has_host()
                && matches!(&url[url::Position::BeforePath..], "" | "/")
                && !proxy.contains([';', ',', '=', ' '])
        };
        let url = Url::parse(proxy).ok().filter(is_proxy).ok_or_else(|| {
            Error::bad_input(
                "browser.proxy must be an http, https, socks4 or socks5 URL, such as http://proxy.test:3128.",
            )
        })?;
        require(
            url.username().is_empty() && url.password().is_none(),
            "browser.proxy cannot hold a user name or password. Put them in browser.proxy_credentials.",
        )?;
        require(
            self.proxy_credentials.is_none() || url.scheme().starts_with("http"),
            "browser.proxy_credentials: the browser cannot sign in to a SOCKS proxy. Use an HTTP one.",
        )
    }
}

impl PageConfig {
    pub(crate) fn check(&self) -> Result<()> {
        require(
            self.viewport
                .iter()
                .flat_map(|(width, height)| [width, height])
                .all(|side| (1..=LONGEST_SIDE).contains(side)),
            format!("page.viewport: each side must be from 1 to {LONGEST_SIDE} pixels."),
        )?;
        if let Some(locale) = &self.locale {
            require(
                regex("^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$")?.is_match(locale),
                format!("page.locale: {} is not a language tag such as \"de-CH\".", quote(locale, 40)),
            )?;
        }
        if let Some(zone) = &self.time_zone {
            require(
                regex("^[A-Za-z][A-Za-z0-9_/+-]*$")?.is_match(zone),
                format!("page.time_zone: {} is not a name such as \"Europe/Zurich\".", quote(zone, 40)),
            )?;
        }
        require(
            self.user_agent
                .as_deref()
                .is_none_or(|agent| !agent.is_empty() && is_header("User-Agent", agent)),
            "page.user_agent must be one line of text.",
        )?;
        require(
            self.geolocation.is_none_or(|it| it.latitude.abs() <= 90.0 && it.longitude.abs() <= 180.0),
            "page.geolocation: latitude must be from -90 to 90, and longitude from -180 to 180.",
        )?;
        for origin in self.permissions.keys() {
            parse_origin(origin).map_err(|error| error.within("page.permissions"))?;
            require(!origin.contains('*'), "page.permissions: name each origin in full, with no *.")?;
        }
        for origin in self.credentials.keys() {
            parse_origin(origin).map_err(|error| error.within("page.credentials"))?;
        }
        for (origin, headers) in &self.headers {
            let origin = parse_origin(origin).map_err(|error| error.within("page.headers"))?;
            for (name, value) in headers {
                require(
                    is_header(name, value),
                    format!(
                        "page.headers: a header for {origin} is malformed. A name is one word, and a value one line."
                    ),
                )?;
                let lower = name.to_ascii_lowercase();
                let reserved = [
                    "host",
                    "cookie",
                    "content-length",
                    "connection",
                    "keep-alive",
                    "te",
                    "trailer",
                    "transfer-encoding",
                    "upgrade",
                ];
                require(
                    !reserved.contains(&lower.as_str()) && !lower.starts_with("proxy-"),
                    format!("page.headers: only the browser can set {name}. Remove it."),
                )?;
            }
        }
        Ok(())
    }
}
