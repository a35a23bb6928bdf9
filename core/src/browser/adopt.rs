//! Works in a browser that the host started with `headless_chrome`.

use crate::model::config::BrowserConfig;

/// Attaches to `browser`, and shares its cookies. Its own tabs are left alone, and it is not ended.
impl From<&headless_chrome::Browser> for BrowserConfig {
    fn from(browser: &headless_chrome::Browser) -> Self {
        Self { cdp: Some(browser.get_ws_url()), ..Self::default() }
    }
}
