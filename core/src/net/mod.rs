//! The connections that Wellworn makes itself, and not through a browser: whom they trust, and by which proxy they go.

mod proxy;
mod socket;
mod trust;

pub(crate) use proxy::{is_loopback, proxy_for};
pub(crate) use socket::{Secured, dial};
pub(crate) use trust::tls;

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::config::{Config, ConfigBuilder};
use ureq::typestate::AgentScope;
use url::Url;

/// The settings for requests to `url`, which a caller adds its time limits to.
pub(crate) fn client_for(url: &Url) -> ConfigBuilder<AgentScope> {
    Config::builder().tls_config(tls(None)).proxy(proxy_for(url))
}

/// The value of an `Authorization` header for Basic authentication.
pub(crate) fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}
