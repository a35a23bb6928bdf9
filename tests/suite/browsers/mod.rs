//! Starting, sharing, attaching to and ending a browser, and the host's settings for it.
#![cfg(unix)]

mod devices;
mod elsewhere;
mod lifecycle;
mod settings;

use wellworn_tests::{Request, Site};

#[track_caller]
fn last(site: &Site, path: &str) -> Request {
    site.requests().into_iter().rfind(|request| request.path == path).expect(path)
}
