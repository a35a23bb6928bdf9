//! Connections, by the host's proxy and with its certificate.

use std::collections::BTreeMap;

use ureq::tls::{Certificate, RootCerts};
use ureq::{Agent, Proxy};
use url::{Host, Url};

use super::TIME;
use crate::browser::{tls, trusted_certificate};
use crate::error::Error;
use crate::model::config::BrowserConfig;
use crate::model::text::pattern::fits_glob;
use crate::plans::walk::Walked;
use crate::tab::Settings;

/// By whether it goes straight to the site. Each keeps its connections open.
#[derive(Default)]
pub(super) struct Agents(BTreeMap<bool, Agent>);

impl Agents {
    pub fn reaching(&mut self, url: &Url, settings: &Settings) -> Walked<Agent> {
        let is_direct = bypasses_proxy(url, &settings.browser);
        if let Some(agent) = self.0.get(&is_direct) {
            return Ok(agent.clone());
        }
        let certificate =
            settings.browser.trusted_certificate.as_deref().map(trusted_certificate).transpose()?;
        let roots = certificate.map(|it| RootCerts::new_with_certs(&[Certificate::from_der(&it).to_owned()]));
        let config = Agent::config_builder()
            .tls_config(roots.into_iter().fold(tls(), |tls, roots| tls.root_certs(roots)).build())
            .proxy(if is_direct { None } else { proxy(&settings.browser)? })
            .http_status_as_error(false)
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .timeout_connect(Some(TIME))
            .timeout_recv_response(Some(TIME))
            .timeout_recv_body(Some(TIME));
        Ok(self.0.entry(is_direct).or_insert(config.build().new_agent()).clone())
    }
}

/// The host's, or else the environment's, as for the browser.
fn proxy(browser: &BrowserConfig) -> Walked<Option<Proxy>> {
    let Some(address) = &browser.proxy else { return Ok(Proxy::try_from_env()) };
    // Chromium has a SOCKS 5 proxy look names up.
    let mut url = Url::parse(&address.replacen("socks5:", "socks5h:", 1)).ok();
    if let Some((url, credentials)) = url.as_mut().zip(browser.proxy_credentials.as_ref()) {
        let _ = (url.set_username(&credentials.username), url.set_password(Some(&credentials.password)));
    }
    let proxy = url.and_then(|url| Proxy::new(url.as_str().trim_end_matches('/')).ok());
    Ok(Some(proxy.ok_or_else(|| Error::bad_input("browser.proxy cannot be used for plain requests."))?))
}

fn bypasses_proxy(url: &Url, browser: &BrowserConfig) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let is_listed = |rule: &String| {
        let rule = if rule.starts_with('.') { format!("*{rule}") } else { rule.clone() };
        fits_glob(&rule, host) || fits_glob(&rule, &with_port)
    };
    let rules = &browser.proxy_bypass;
    rules.iter().any(is_listed) || (is_loopback && !rules.iter().any(|rule| rule == "<-loopback>"))
}
