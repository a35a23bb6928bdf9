//! Finds the browser's executable.

use std::env;
use std::path::{Path, PathBuf};

use super::install::Build;
use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;

/// Builds with no window system, which start about three times faster.
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"];

/// The one that the host chose, or else one that was fetched into `home`, or else the system's.
pub(crate) fn find_executable(config: &BrowserConfig, home: &Path) -> Result<PathBuf> {
    let setting = env::var_os("WELLWORN_BROWSER").filter(|value| !value.is_empty());
    if let Some(chosen) = config.executable.clone().or(setting.map(PathBuf::from)) {
        let found = if chosen.is_file() { std::path::absolute(&chosen).ok() } else { on_path(&chosen) };
        return found.ok_or_else(|| {
            let setting = if config.executable.is_some() { "browser.executable" } else { "WELLWORN_BROWSER" };
            let message = format!(
                "there is no browser at {}. Correct or unset {setting}. `wellworn install` fetches one.",
                chosen.display()
            );
            Error::new(Code::NoBrowser, message)
        });
    }
    let fetched = |full| Build::here(full)?.newest(home);
    let full =
        || fetched(true).or_else(|| FULL_BROWSERS.into_iter().find_map(on_path)).or_else(in_usual_places);
    let shell = || fetched(false).or_else(|| HEADLESS_SHELLS.into_iter().find_map(on_path));
    let found = match config {
        BrowserConfig { headed: true, .. } => full(),
        // A person signs in to a profile in a window, and the shell keeps its cookies elsewhere.
        BrowserConfig { profile: Some(_), .. } => full().or_else(shell),
        _ => fetched(false).or_else(|| fetched(true)).or_else(shell).or_else(full),
    };
    found.ok_or_else(|| {
        let (need, flag) = if config.headed { (" that can show a window", " --full") } else { ("", "") };
        let message = format!(
            "no Chrome or Chromium{need} was found. Run `wellworn install{flag}` to fetch one, or set \
             WELLWORN_BROWSER to the path of one."
        );
        Error::new(Code::NoBrowser, message)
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
