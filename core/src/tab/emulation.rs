//! Shows pages the viewport, locale, time zone and user agent that the host chose.

use serde::de::IgnoredAny;
use serde_json::json;

use crate::cdp::{Channel, Fault};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::config::PageConfig;
use crate::model::text::quote;

/// Each session needs its own: a frame of another site, or a worker, inherits nothing.
pub fn emulate(channel: &Channel, page: &PageConfig, is_top: bool) {
    if let Some((width, height)) = page.viewport.filter(|_| is_top) {
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": 0, "mobile": false,
        });
        channel.send("Emulation.setDeviceMetricsOverride", metrics);
    }
    if page.user_agent.is_some() || page.locale.is_some() {
        // An empty user agent leaves the browser's own.
        let mut params = json!({"userAgent": page.user_agent.as_deref().unwrap_or_default()});
        if let Some(locale) = &page.locale {
            params["acceptLanguage"] = locale.as_str().into();
            channel.send("Emulation.setLocaleOverride", json!({"locale": locale}));
        }
        channel.send("Network.setUserAgentOverride", params);
    }
    if let Some(zone) = &page.time_zone {
        channel.send("Emulation.setTimezoneOverride", json!({"timezoneId": zone}));
    }
}

/// Only the browser knows which zones there are.
pub(super) fn check_time_zone(channel: &Channel, page: &PageConfig, deadline: Deadline) -> Result<()> {
    let Some(zone) = &page.time_zone else { return Ok(()) };
    match channel.call::<IgnoredAny>("Emulation.setTimezoneOverride", json!({"timezoneId": zone}), deadline) {
        Err(Fault::Refused(why)) if why.starts_with("Invalid") => Err(Error::bad_input(format!(
            "page.time_zone: the browser does not know {}. Use an IANA name such as \"Europe/Zurich\".",
            quote(zone, 40)
        ))),
        _ => Ok(()),
    }
}
