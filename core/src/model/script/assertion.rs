//! The checks that a step may carry in `pre` and `expect`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::step::{Params, expand_selector};
use super::target::Target;
use crate::error::{Error, Result};
use crate::model::is_default;
use crate::model::parse::parse;
use crate::model::text::pattern::{UrlGlob, regex};
use crate::model::text::texts::{Texts, Visit, texts};
use crate::model::values::{OneOrMany, Scalar};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Assertion")]
pub(crate) struct Assertion {
    #[serde(flatten)]
    pub check: Check,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_fail: OnFail,
    /// Taken from a recording, and not yet reviewed. It is checked all the same.
    #[serde(default, skip_serializing_if = "is_default")]
    pub candidate: bool,
}

texts!(Assertion { check; on_fail, candidate });

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[schemars(rename = "OnFail")]
pub(crate) enum OnFail {
    #[default]
    Halt,
    Warn,
    /// Checks again, and never repeats the step.
    Retry {
        max: u32,
        delay_ms: u64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "assert", rename_all = "camelCase")]
pub(crate) enum Check {
    Network(NetworkCheck),
    Url(UrlCheck),
    Selector(SelectorCheck),
    Text(TextCheck),
    Count(CountCheck),
}

impl Texts for Check {
    fn each_text(&mut self, visit: Visit) {
        match self {
            Self::Network(check) => check.each_text(visit),
            Self::Url(check) => check.each_text(visit),
            Self::Selector(check) => check.each_text(visit),
            Self::Text(check) => check.each_text(visit),
            Self::Count(check) => check.each_text(visit),
        }
    }
}

/// Some request that this step caused fits every field given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct NetworkCheck {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// A glob: `*` stays within a path segment, `**` does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Without it, any status under 400.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<OneOrMany<u16>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_types: Vec<String>,
    /// How long after the step a request may still start and count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<BodyCheck>,
}

texts!(NetworkCheck { method as Word, url as Url, resource_types as Word, body; status, settle_ms });

/// The response's text, or the JSON value at `pointer`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "BodyCheck")]
pub(crate) struct BodyCheck {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    #[serde(default, deserialize_with = "null_counts", skip_serializing_if = "Option::is_none")]
    pub equals: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
}

texts!(BodyCheck { pointer, equals, contains });

fn null_counts<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct UrlCheck {
    /// The path contains this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_equals: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<QueryCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equals: Option<String>,
}

texts!(UrlCheck { path, path_equals, hash, query, contains, equals });

/// Parameters that the query must have, as an object or as `a=1&b=2`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an object of parameters, or text such as \"a=1&b=2\"")]
#[schemars(rename = "QueryCheck")]
pub(crate) enum QueryCheck {
    Pairs(BTreeMap<String, Scalar>),
    Text(String),
}

impl Texts for QueryCheck {
    fn each_text(&mut self, visit: Visit) {
        match self {
            Self::Pairs(pairs) => pairs.values_mut().for_each(|value| value.0.each_text(visit)),
            Self::Text(text) => text.each_text(visit),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SelectorCheck {
    pub target: Target,
    #[serde(default)]
    pub state: Presence,
}

texts!(SelectorCheck { target; state });

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Presence")]
pub(crate) enum Presence {
    /// In the document, seen or not.
    Present,
    /// Not in the document.
    Absent,
    #[default]
    Visible,
    /// Absent, or there but not seen.
    Hidden,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TextCheck {
    /// Without it, the whole page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equals: Option<String>,
    /// A regular expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<String>,
}

texts!(TextCheck { target, contains, equals, matches as Regex });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CountCheck {
    pub target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equals: Option<usize>,
}

texts!(CountCheck { target; min, max, equals });

impl Check {
    pub fn layer(&self) -> &'static str {
        match self {
            Self::Network(_) => "network",
            Self::Url(_) => "url",
            Self::Selector(_) => "selector",
            Self::Text(_) => "text",
            Self::Count(_) => "count",
        }
    }

    /// Refuses a check that could never fail.
    fn checked(self) -> Result<Self> {
        let needs = match &self {
            Self::Network(check) if *check == NetworkCheck::default() => "method, url, status or body",
            Self::Network(NetworkCheck {
                body: Some(BodyCheck { equals: None, contains: None, .. }),
                ..
            }) => "equals or contains in its body",
            Self::Url(check) if *check == UrlCheck::default() => {
                "path, pathEquals, hash, query, contains or equals"
            }
            Self::Text(TextCheck { contains: None, equals: None, matches: None, .. }) => {
                "contains, equals or matches"
            }
            Self::Count(CountCheck { min: None, max: None, equals: None, .. }) => "min, max or equals",
            _ => return Ok(self),
        };
        Err(Error::bad_input(format!("a {} check needs {needs}", self.layer())))
    }

    /// Refuses a pattern or a target that cannot be used, now that its placeholders are filled in.
    pub fn check_filled(&self) -> Result<()> {
        match self {
            Self::Network(check) => check.url.iter().try_for_each(|glob| UrlGlob::new(glob).map(drop)),
            Self::Url(_) => Ok(()),
            Self::Text(TextCheck { target, matches, .. }) => {
                target.iter().try_for_each(Target::check)?;
                matches.iter().try_for_each(|pattern| regex(pattern).map(drop))
            }
            Self::Selector(SelectorCheck { target, .. }) | Self::Count(CountCheck { target, .. }) => {
                target.check()
            }
        }
    }
}

impl From<Check> for Assertion {
    fn from(check: Check) -> Self {
        Self { check, on_fail: OnFail::Halt, candidate: false }
    }
}

impl Assertion {
    // By hand, because serde cannot refuse unknown fields beside a flattened enum.
    fn from_params(mut fields: Params) -> Result<Self> {
        expand_selector(&mut fields)?;
        let on_fail = fields.shift_remove("onFail").as_ref().map(parse).transpose()?.unwrap_or_default();
        let candidate = fields.shift_remove("candidate").as_ref().map(parse).transpose()?.unwrap_or_default();
        Ok(Self { check: parse::<Check>(&fields.into())?.checked()?, on_fail, candidate })
    }
}

impl<'de> Deserialize<'de> for Assertion {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_params(Params::deserialize(input)?).map_err(serde::de::Error::custom)
    }
}
