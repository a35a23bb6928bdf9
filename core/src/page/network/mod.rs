//! A tab's requests as a log to look through, and requests of the caller's own.

mod capture;
mod fetch;
mod ring;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use capture::Capture;
pub(crate) use capture::{Body, Captured, Timings};
pub(crate) use fetch::{Fetched, Outgoing};
pub(super) use ring::{Kept, Ring};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Header")]
pub(crate) struct Header {
    pub name: String,
    pub value: String,
}

pub(crate) fn header<'a>(headers: &'a [Header], name: &str) -> Option<&'a str> {
    headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
}
