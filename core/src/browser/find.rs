//! Finds the browser's executable.

use std::collections::HashSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::install::Build;
use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;

/// Builds with no window system, which start about three times faster.
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"];

/// In bytes.
const LONGEST_LAUNCHER: u64 = 64 << 10;

/// The one that the host chose. Or else at least one, in the order to try them: those that were fetched into `home`,
/// and then the system's.
pub(super) fn find_executables(config: &BrowserConfig, home: &Path) -> Result<Vec<PathBuf>> {
    let setting = env::var_os("WELLWORN_BROWSER").filter(|value| !value.is_empty());
    if let Some(chosen) = config.executable.clone().or(setting.map(PathBuf::from)) {
        let found = if chosen.is_file() { std::path::absolute(&chosen).ok() } else { on_path(&chosen) };
        return found.map(|it| vec![it]).ok_or_else(|| {
            let setting = if config.executable.is_some() { "browser.executable" } else { "WELLWORN_BROWSER" };
            let message = format!(
                "there is no browser at {}. Correct or unset {setting}. `wellworn install` fetches one.",
                chosen.display()
            );
            Error::new(Code::NoBrowser, message)
        });
    }
    let fetched = |full| Vec::from_iter(Build::here(full).and_then(|build| build.newest(home)));
    let named = |names: &[&str]| Vec::from_iter(names.iter().filter_map(on_path));
    let (full, shells) =
        ([named(&FULL_BROWSERS), Vec::from_iter(in_usual_places())].concat(), named(&HEADLESS_SHELLS));
    let mut found = match config {
        BrowserConfig { headed: true, .. } => [fetched(true), full].concat(),
        // A person signs in to a profile in a window, and the shell keeps its cookies elsewhere.
        BrowserConfig { profile: Some(_), .. } => [fetched(true), full, fetched(false), shells].concat(),
        _ => [fetched(false), fetched(true), shells, full].concat(),
    };
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.clone()));
    found.sort_by_cached_key(|path| is_snap(path));
    if found.is_empty() {
        let (need, flag) = if config.headed { (" that can show a window", " --full") } else { ("", "") };
        let message = format!(
            "no Chrome or Chromium{need} was found. Run `wellworn install{flag}` to fetch one, or set \
             WELLWORN_BROWSER to the path of one."
        );
        return Err(Error::new(Code::NoBrowser, message));
    }
    Ok(found)
}

/// A snap sees its own `/tmp`, and of the user's folders only those that are not hidden. Ubuntu's `chromium-browser`
/// is a script that starts one.
pub(super) fn is_snap(executable: &Path) -> bool {
    let is_script = || executable.metadata().is_ok_and(|file| file.len() < LONGEST_LAUNCHER);
    executable.starts_with("/snap")
        || executable.read_link().is_ok_and(|real| real.ends_with("snap"))
        || (is_script() && std::fs::read_to_string(executable).is_ok_and(|text| text.contains("/snap/bin/")))
}

/// The library adds `.exe` on Windows. A folder that is named relative to this one may hold anything.
fn on_path(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which_all_global(name).ok()?.find(|path| path.is_absolute())
}

fn in_usual_places() -> Option<PathBuf> {
    #[cfg(feature = "headless_chrome")]
    return headless_chrome::browser::default_executable().ok();
    #[cfg(not(feature = "headless_chrome"))]
    None
}
