//! Keeps a session's own browser away from its live view, through which a caller could give input that no
//! policy rules on.

use std::sync::Arc;

use parking_lot::Mutex;
use url::Url;

/// The only names that the live view answers to.
pub(crate) const LOOPBACK_NAMES: [&str; 2] = ["127.0.0.1", "localhost"];

/// The view's port, while it is open.
#[derive(Debug, Clone, Default)]
pub(crate) struct LiveViewPort(Arc<Mutex<Option<u16>>>);

impl LiveViewPort {
    pub fn set(&self, port: Option<u16>) {
        *self.0.lock() = port;
    }

    pub fn port(&self) -> Option<u16> {
        *self.0.lock()
    }

    pub fn is_at(&self, url: &str) -> bool {
        let is_view = |port, url: Url| {
            url.port() == Some(port) && url.host_str().is_some_and(|host| LOOPBACK_NAMES.contains(&host))
        };
        self.port().is_some_and(|port| Url::parse(url).is_ok_and(|url| is_view(port, url)))
    }
}
