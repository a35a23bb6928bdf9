//! Plain data and pure functions. Nothing here does I/O.

pub(crate) mod canonical;
pub(crate) mod changes;
pub(crate) mod chat;
pub(crate) mod config;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod parse;
#[cfg(test)]
pub(crate) mod properties;
pub(crate) mod requests;
pub(crate) mod run;
pub(crate) mod script;
pub(crate) mod text;
pub(crate) mod values;

/// For `skip_serializing_if`: results leave out what holds its default.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The JSON form of one of our own types, none of which can fail to serialise.
pub(crate) fn to_json(value: impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}
