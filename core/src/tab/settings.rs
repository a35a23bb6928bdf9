//! What every tab of a session is set up with.

use std::path::PathBuf;

use super::routes::Routes;
use crate::model::config::{BrowserConfig, PageConfig, Policy};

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
}

impl Settings {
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
