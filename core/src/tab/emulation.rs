//! Shows pages the device, the place and the language that the host chose.

use std::sync::atomic::Ordering;

use super::Settings;
use crate::browser::Context;
use crate::cdp::protocol::browser::{Permission, SetPermission};
use crate::cdp::protocol::emulation::{
    SetDeviceMetricsOverride, SetGeolocationOverride, SetLocaleOverride, SetTimezoneOverride,
    SetTouchEmulationEnabled,
};
use crate::cdp::protocol::network::SetUserAgentOverride;
use crate::cdp::{Channel, Fault};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::config::{Device, Geolocation, PageConfig};
use crate::model::text::quote;

/// Each session needs its own: a frame of another site, or a worker, inherits nothing.
pub fn emulate(channel: &Channel, settings: &Settings, is_top: bool) {
    let page = &settings.page;
    if let Some((width, height)) = page.viewport.or(page.device.map(Device::viewport)).filter(|_| is_top) {
        channel.send(SetDeviceMetricsOverride {
            width,
            height,
            screen_width: width,
            screen_height: height,
            device_scale_factor: if page.device.is_some() { 2 } else { 0 },
            mobile: page.device.is_some(),
        });
    }
    if page.device.is_some() {
        channel.send(SetTouchEmulationEnabled { enabled: true, max_touch_points: 5 });
    }
    if let Some(Geolocation { latitude, longitude }) = page.geolocation {
        channel.send(SetGeolocationOverride { latitude, longitude, accuracy: 10.0 });
    }
    let version = settings.browser_version.load(Ordering::Relaxed);
    let user_agent = page.user_agent.clone().or(page.device.map(|device| device.user_agent(version)));
    if user_agent.is_some() || page.locale.is_some() {
        if let Some(locale) = page.locale.clone() {
            channel.send(SetLocaleOverride { locale });
        }
        let user_agent = user_agent.unwrap_or_default();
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

/// A made-up position is for every site, but in a shared context that grant would give the user's tabs the real one.
pub(super) fn grant_permissions(context: &Context, page: &PageConfig, deadline: Deadline) -> Result<()> {
    let named = page
        .permissions
        .iter()
        .flat_map(|(origin, names)| names.iter().map(move |name| (Some(origin), &**name)));
    let implied = page.geolocation.filter(|_| !context.is_shared()).map(|_| (None, "geolocation"));
    for (origin, name) in named.chain(implied) {
        let permission = Permission { name: name.to_owned() };
        match context
            .send(SetPermission { permission, setting: "granted", origin: origin.cloned() })
            .wait(deadline)
        {
            Err(Fault::Refused(why)) => {
                let name = quote(name, 40);
                return Err(Error::bad_input(format!(
                    "page.permissions: the browser will not grant {name} ({why}). Use a name such as \"notifications\"."
                )));
            }
            granted => _ = granted?,
        }
    }
    Ok(())
}
