//! What every tab of a session is set up with.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::routes::Routes;
use crate::model::config::{BrowserConfig, Credentials, PageConfig, Policy};
use crate::model::text::pattern::{origin_matches, origin_of};

/// The name of the isolated world.
pub(crate) const WORLD: &str = "wellworn";

/// The host's settings, with defaults resolved.
#[derive(Clone)]
pub(crate) struct Settings {
    pub home: PathBuf,
    pub browser: BrowserConfig,
    pub page: PageConfig,
    pub policy: Policy,
    pub routes: Routes,
    /// The major one, once there is a browser.
    pub browser_version: Arc<AtomicU32>,
}

/// The settings that are for the origin of `url`. A wildcard sorts first.
fn for_origin<'a, T>(
    by_origin: &'a BTreeMap<String, T>,
    url: &str,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let origin = origin_of(url);
    let is_for = move |key: &str| origin.as_ref().is_some_and(|origin| origin_matches(key, origin));
    by_origin.iter().filter(move |(key, _)| is_for(key)).map(|(_, setting)| setting)
}

impl Settings {
    /// Later ones take the place of earlier ones.
    pub fn headers_for(&self, url: &str) -> impl Iterator<Item = &BTreeMap<String, String>> + use<'_> {
        for_origin(&self.page.headers, url)
    }

    pub fn credentials_for(&self, url: &str) -> Option<&Credentials> {
        for_origin(&self.page.credentials, url).last()
    }

    pub fn download_dir(&self) -> PathBuf {
        let path = self.policy.download_dir.clone().unwrap_or_else(|| self.home.join("downloads"));
        // The browser has a working directory of its own.
        std::path::absolute(&path).unwrap_or(path)
    }
}

/// What runs in each new document before any of its own code. A tab is sent them once.
pub(crate) struct Scripts {
    /// For the isolated world.
    pub isolated: &'static str,
    /// For the page's own world.
    pub hook: &'static str,
}
