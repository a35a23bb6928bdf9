//! Finds the browser's executable.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;

/// Builds with no window system, which start about three times faster.
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"];

pub(crate) fn find_executable(config: &BrowserConfig) -> Result<PathBuf> {
    let setting = env::var_os("WELLWORN_BROWSER").filter(|value| !value.is_empty());
    if let Some(chosen) = config.executable.clone().or(setting.map(PathBuf::from)) {
        let found = if chosen.is_file() { std::path::absolute(&chosen).ok() } else { on_path(&chosen) };
        return found.ok_or_else(|| {
            let setting = if config.executable.is_some() { "browser.executable" } else { "WELLWORN_BROWSER" };
            let message = format!("there is no browser at {}. Correct or unset {setting}.", chosen.display());
            Error::new(Code::NoBrowser, message)
        });
    }
    let full = || FULL_BROWSERS.into_iter().find_map(on_path).or_else(in_usual_places);
    let shell = || HEADLESS_SHELLS.into_iter().find_map(on_path);
    let found = match config {
        BrowserConfig { headed: true, .. } => full(),
        // A person signs in to a profile in a window, and the shell keeps its cookies elsewhere.
        BrowserConfig { profile: Some(_), .. } => full().or_else(shell),
        _ => shell().or_else(full),
    };
    found.ok_or_else(|| {
        Error::new(
            Code::NoBrowser,
            "no Chrome or Chromium was found. Install one (on Debian: apt-get install chromium \
             chromium-headless-shell), or set WELLWORN_BROWSER to its path.",
        )
    })
}

fn on_path(name: impl AsRef<Path>) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && path.is_file())
}

fn in_usual_places() -> Option<PathBuf> {
    #[cfg(feature = "headless_chrome")]
    return headless_chrome::browser::default_executable().ok();
    #[cfg(not(feature = "headless_chrome"))]
    None
}
