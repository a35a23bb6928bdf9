//! The `Emulation` domain.

use super::commands;

commands! {
    SetFocusEmulationEnabled = "Emulation.setFocusEmulationEnabled" { enabled: bool };
    SetLocaleOverride = "Emulation.setLocaleOverride" { locale: String };
    SetTimezoneOverride = "Emulation.setTimezoneOverride" { timezone_id: String };
    SetTouchEmulationEnabled = "Emulation.setTouchEmulationEnabled" { enabled: bool, max_touch_points: u8 };
    /// `accuracy` is in metres.
    SetGeolocationOverride = "Emulation.setGeolocationOverride" { latitude: f64, longitude: f64, accuracy: f64 };
    SetDeviceMetricsOverride = "Emulation.setDeviceMetricsOverride" {
        width: u32,
        height: u32,
        screen_width: u32,
        screen_height: u32,
        /// 0 leaves the browser's own.
        device_scale_factor: u32,
        mobile: bool,
    };
}
