//! A request of the caller's own.

use std::collections::BTreeMap;

#[derive(Clone)]
pub(crate) struct Outgoing {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    pub body: Option<String>,
}
