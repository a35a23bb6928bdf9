//! A request of the caller's own.

use super::body::sent_with;
use crate::cdp::protocol::network::Headers;
use crate::model::requests::Sent;

#[derive(Clone)]
pub(crate) struct Outgoing {
    pub url: String,
    pub method: String,
    pub headers: Headers,
    pub body: Option<String>,
}

impl Outgoing {
    pub fn sent(&self) -> Sent {
        sent_with(&self.method, &self.url, &self.headers, self.body.as_deref().unwrap_or("").into())
    }
}
