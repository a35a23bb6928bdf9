//! Connections, by the host's proxy and with its certificate.

use std::collections::BTreeMap;

use ureq::{Agent, Proxy};
use url::Url;

use super::TIME;
use crate::browser::trusted_certificate;
use crate::error::Error;
use crate::model::config::BrowserConfig;
use crate::model::text::pattern::fits_glob;
use crate::net::{is_loopback, proxy_for, tls};
use crate::plans::walk::Walked;
use crate::tab::Settings;

/// By origin. Each keeps its connections open.
#[derive(Default)]
pub(super) struct Agents(BTreeMap<String, Agent>);

impl Agents {
    pub fn reaching(&mut self, url: &Url, Settings { browser, .. }: &Settings) -> Walked<Agent> {
        let origin = url.origin().ascii_serialization();
        if let Some(agent) = self.0.get(&origin) {
            return Ok(agent.clone());
        }
        let proxy = if bypasses_proxy(url, browser) { None } else { proxy(url, browser)? };
        let mut config = Agent::config_builder();
        // The system's certificates take a while to read.
        if url.scheme() == "https" || proxy.is_some() {
            let own = browser.trusted_certificate.as_deref().map(trusted_certificate).transpose()?;
            config = config.tls_config(tls(own.as_ref()));
        }
        let config = config
            .proxy(proxy)
            .http_status_as_error(false)
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .timeout_connect(Some(TIME))
            .timeout_recv_response(Some(TIME))
            .timeout_recv_body(Some(TIME));
        Ok(self.0.entry(origin).or_insert(config.build().new_agent()).clone())
    }
}

/// The host's, or else the environment's, as for the browser.
fn proxy(goal: &Url, browser: &BrowserConfig) -> Walked<Option<Proxy>> {
    let Some(address) = &browser.proxy else { return Ok(proxy_for(goal)) };
    // Chromium has a SOCKS 5 proxy look names up.
    let mut url = Url::parse(&address.replacen("socks5:", "socks5h:", 1)).ok();
    if let Some((url, credentials)) = url.as_mut().zip(browser.proxy_credentials.as_ref()) {
        let _ = (url.set_username(&credentials.username), url.set_password(Some(&credentials.password)));
    }
    let proxy = url.and_then(|url| Proxy::new(url.as_str().trim_end_matches('/')).ok());
    Ok(Some(proxy.ok_or_else(|| Error::bad_input("browser.proxy cannot be used for plain requests."))?))
}

fn bypasses_proxy(url: &Url, browser: &BrowserConfig) -> bool {
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let is_listed = |rule: &String| {
        let rule = if rule.starts_with('.') { format!("*{rule}") } else { rule.clone() };
        fits_glob(&rule, host) || fits_glob(&rule, &with_port)
    };
    let rules = &browser.proxy_bypass;
    rules.iter().any(is_listed) || (is_loopback(url) && !rules.iter().any(|rule| rule == "<-loopback>"))
}
