//! What a page takes the browser to be running on, and where.

use schemars::JsonSchema;
use serde::Deserialize;

/// An Android device with a touch screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[schemars(rename = "Device")]
pub enum Device {
    /// 412 by 915 pixels.
    Phone,
    /// 800 by 1,280 pixels.
    Tablet,
}

impl Device {
    pub(crate) fn viewport(self) -> (u32, u32) {
        match self {
            Self::Phone => (412, 915),
            Self::Tablet => (800, 1280),
        }
    }

    /// Chrome gives every Android device the same system and model.
    pub(crate) fn user_agent(self, version: u32) -> String {
        let mobile = if self == Self::Phone { "Mobile " } else { "" };
        format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 \
             {mobile}Safari/537.36"
        )
    }
}

/// A place on Earth, in degrees.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with latitude and longitude")]
#[schemars(rename = "Geolocation")]
pub struct Geolocation {
    pub(crate) latitude: f64,
    pub(crate) longitude: f64,
}

impl Geolocation {
    /// North and east are above zero.
    pub fn new(latitude: f64, longitude: f64) -> Self {
        Self { latitude, longitude }
    }
}
