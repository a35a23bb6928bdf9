//! What tests and benchmarks run against: loopback sites, a session to drive, and a token counter.

mod agent;
pub mod alone;
#[cfg(unix)]
mod chrome;
pub mod crm;
mod datasette;
mod devtools;
mod django;
pub mod drift;
pub mod hard_pages;
mod http;
pub mod journey;
#[cfg(unix)]
mod launcher;
mod load;
pub mod model;
mod pages;
mod peers;
mod person;
#[cfg(unix)]
mod processes;
mod python;
mod server;
pub mod shop;
mod skip;
#[cfg(unix)]
mod tls;
mod tokens;

pub use agent::{Agent, step};
#[cfg(unix)]
pub use chrome::OwnChrome;
pub use datasette::Datasette;
pub use devtools::{Devtools, eventually};
pub use django::Django;
pub use http::{Request, Response};
#[cfg(unix)]
pub use launcher::{Daemon, Launcher, UsersBrowser, full_browser, quickest_browser};
pub use load::Load;
pub use pages::read_in_pages;
pub use peers::peer;
pub use person::Person;
#[cfg(unix)]
pub use processes::Process;
pub use python::{PythonSite, python};
pub use server::Site;
pub use skip::skip;
#[cfg(unix)]
pub use tls::Tls;
pub use tokens::tokens;

use std::path::Path;

/// The repository's root, whatever the working directory is.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is a folder of the workspace")
}
