//! Plain data and pure functions. Nothing here does I/O.

pub(crate) mod address;
pub(crate) mod assertion;
pub(crate) mod canonical;
pub(crate) mod changes;
pub(crate) mod charset;
pub(crate) mod chat;
pub(crate) mod config;
pub(crate) mod flow;
pub(crate) mod gate;
pub(crate) mod journal;
pub(crate) mod likeness;
pub(crate) mod limits;
pub(crate) mod macros;
pub(crate) mod meaning;
pub(crate) mod naming;
pub(crate) mod parse;
pub(crate) mod pattern;
#[cfg(test)]
pub(crate) mod properties;
pub(crate) mod readback;
pub(crate) mod recipe;
pub(crate) mod recording;
pub(crate) mod report;
pub(crate) mod requests;
pub(crate) mod sign_in;
pub(crate) mod site;
pub(crate) mod step;
pub(crate) mod target;
pub(crate) mod template;
pub(crate) mod text;

/// For `skip_serializing_if`: results leave out what holds its default.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The JSON form of one of our own types, none of which can fail to serialise.
pub(crate) fn to_json(value: impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}
