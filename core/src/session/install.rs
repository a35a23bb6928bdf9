//! Fetching a browser, for a machine that has none.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Session;
use crate::browser::{self, Browser, Install, Installed};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;
use crate::model::to_json;

#[derive(Serialize, JsonSchema)]
pub(super) struct InstalledBrowser {
    text: String,
    version: String,
    path: String,
    /// False if it was there already.
    downloaded: bool,
}

impl Session {
    /// Fetches Chrome for Testing into the home folder, where sessions then find it, and starts it once as a trial.
    /// Gives `version`, `path`, and `downloaded`, which is false if it was there already.
    ///
    /// `progress` gets the bytes fetched so far, and their total if that is known.
    pub fn install_browser(
        &self,
        install: &Install,
        mut progress: impl FnMut(u64, Option<u64>),
    ) -> Result<Value> {
        let home = &self.tabs.settings.home;
        let Installed { version, executable, was_there } = browser::install(install, home, &mut progress)?;
        let path = executable.to_string_lossy().into_owned();
        let trial = BrowserConfig { executable: Some(executable), ..BrowserConfig::default() };
        Browser::shared(&trial, home, Deadline::after(Duration::from_secs(60))).map_err(|error| {
            let message = format!(
                "{path} is installed, and does not start: {error}\nInstall the system libraries that it names, or \
                 remove its folder and install Chromium with the system's packages."
            );
            if error.code() == Code::Cancelled { error } else { Error::new(Code::NoBrowser, message) }
        })?;
        let text = format!("{} {version} at {path}", if was_there { "already have" } else { "installed" });
        Ok(to_json(InstalledBrowser { text, version: version.to_string(), path, downloaded: !was_there }))
    }
}
