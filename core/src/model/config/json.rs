//! Settings as JSON, which is how they come from other languages. No message repeats a value.

use std::borrow::Cow;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Config, Secret};
use crate::error::Result;
use crate::model::parse::parse;

impl Config {
    /// Reads settings whose keys are these fields' names in camelCase. `idle_timeout` is `idleTimeoutMs`, and
    /// `viewport` is `{"width": …, "height": …}`.
    ///
    /// ```
    /// let settings = serde_json::json!({"secrets": {"pass": "hunter2"}, "policy": {"runJs": false}});
    /// assert!(!wellworn::Config::from_json(&settings)?.policy.run_js);
    /// # Ok::<(), wellworn::Error>(())
    /// ```
    pub fn from_json(settings: &Value) -> Result<Self> {
        parse(settings).map_err(|error| error.map_text(without_value).within("settings"))
    }
}

/// serde quotes a value of the wrong type, and any setting may hold a credential.
fn without_value(message: &str) -> String {
    let start = ["invalid type: ", "invalid value: "].iter().filter_map(|it| message.find(it)).min();
    match start.zip(message.rsplit_once(", expected ")) {
        Some((start, (_, expected))) => format!("{}expected {expected}", &message[..start]),
        None => message.to_owned(),
    }
}

pub(super) fn milliseconds<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    Ok(Option::deserialize(input)?.map(Duration::from_millis))
}

/// Tells a language that has a type for paths to accept one.
#[derive(JsonSchema)]
#[schemars(inline, extend("format" = "path"))]
pub(super) struct Path(#[expect(dead_code, reason = "only its schema is used")] String);

/// In CSS pixels.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with width and height")]
#[schemars(rename = "Viewport")]
pub(super) struct Viewport {
    width: u32,
    height: u32,
}

pub(super) fn viewport<'de, D: Deserializer<'de>>(input: D) -> Result<Option<(u32, u32)>, D::Error> {
    Ok(Option::deserialize(input)?.map(|Viewport { width, height }| (width, height)))
}

/// A value that steps use by name and that no result shows. Plain text is bound to the origin of its first use.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"must be text in quotes, or {"value": "…", "origins": […]}"#)]
enum Written {
    Plain(String),
    Bound(BoundSecret),
    Seed(TotpSecret),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "BoundSecret")]
struct BoundSecret {
    value: String,
    /// Where it may be typed or sent.
    origins: Option<Vec<String>>,
}

/// Stands for the current one-time code.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TotpSecret")]
struct TotpSecret {
    /// A base32 seed, or an `otpauth://totp/` address.
    totp: String,
    /// Where its codes may be typed or sent.
    origins: Option<Vec<String>>,
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (secret, origins) = match Written::deserialize(input)? {
            Written::Plain(value) => (Self::new(value), None),
            Written::Bound(BoundSecret { value, origins }) => (Self::new(value), origins),
            Written::Seed(TotpSecret { totp, origins }) => (Self::totp(totp), origins),
        };
        Ok(secret.for_origins(origins.unwrap_or_default()))
    }
}

impl JsonSchema for Secret {
    fn schema_name() -> Cow<'static, str> {
        "Secret".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Written::json_schema(generator)
    }
}
