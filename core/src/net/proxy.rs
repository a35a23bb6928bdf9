//! The environment's proxy for an address.

use ureq::Proxy;
use url::{Host, Url};

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The library would take the first variable that is set, whichever scheme it is for. It does know `NO_PROXY`.
pub(crate) fn proxy_for(url: &Url) -> Option<Proxy> {
    let own = if matches!(url.scheme(), "https" | "wss") { "https_proxy" } else { "http_proxy" };
    let names = [own, &own.to_uppercase(), "all_proxy", "ALL_PROXY"];
    let address = names.iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()))?;
    let is_exempt = is_loopback(url) || Proxy::try_from_env()?.is_no_proxy(&url.as_str().parse().ok()?);
    Proxy::new(&address).ok().filter(|_| !is_exempt)
}
