//! Shows pages the viewport, locale, time zone and user agent that the host chose.

use crate::cdp::protocol::emulation::{SetDeviceMetricsOverride, SetLocaleOverride, SetTimezoneOverride};
use crate::cdp::protocol::network::SetUserAgentOverride;
use crate::cdp::{Channel, Fault};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::config::PageConfig;
use crate::model::text::quote;

/// Each session needs its own: a frame of another site, or a worker, inherits nothing.
pub fn emulate(channel: &Channel, page: &PageConfig, is_top: bool) {
    if let Some((width, height)) = page.viewport.filter(|_| is_top) {
        channel.send(SetDeviceMetricsOverride {
            width,
            height,
            screen_width: width,
            screen_height: height,
            device_scale_factor: 0,
            mobile: false,
        });
    }
    if page.user_agent.is_some() || page.locale.is_some() {
        if let Some(locale) = page.locale.clone() {
            channel.send(SetLocaleOverride { locale });
        }
        let user_agent = page.user_agent.clone().unwrap_or_default();
        channel.send(SetUserAgentOverride { user_agent, accept_language: page.locale.clone() });
    }
    if let Some(zone) = &page.time_zone {
        channel.send(SetTimezoneOverride { timezone_id: zone.clone() });
    }
}

/// Only the browser knows which zones there are.
pub(super) fn check_time_zone(channel: &Channel, page: &PageConfig, deadline: Deadline) -> Result<()> {
    let Some(zone) = &page.time_zone else { return Ok(()) };
    match channel.call(SetTimezoneOverride { timezone_id: zone.clone() }, deadline) {
        Err(Fault::Refused(why)) if why.starts_with("Invalid") => Err(Error::bad_input(format!(
            "page.time_zone: the browser does not know {}. Use an IANA name such as \"Europe/Zurich\".",
            quote(zone, 40)
        ))),
        _ => Ok(()),
    }
}
