//! Reads what the browser sends, leniently: only the envelope, and the rest when it is asked for.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::Fault;
use super::protocol::EventParams;
use super::surrogates::mend_surrogates;

/// A reply, which has an `id`, or an event.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Incoming<'a> {
    pub id: Option<u64>,
    pub result: Option<Box<RawValue>>,
    pub error: Option<Refusal>,
    pub method: Option<&'a str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(default)]
    pub session_id: &'a str,
}

#[derive(Deserialize)]
pub(crate) struct Refusal {
    pub message: String,
}

impl Incoming<'_> {
    pub(super) fn into_reply(self) -> Result<Box<RawValue>, Fault> {
        let cause = || self.error.map_or_else(|| "nothing".to_owned(), |error| error.message);
        self.result.ok_or_else(|| Fault::Refused(cause()))
    }

    /// A reply passes for an event of its `command`'s name.
    pub(super) fn as_event(&self, command: Option<&'static str>) -> Event<'_> {
        let params = self.params.or(self.result.as_deref()).map_or("{}", RawValue::get);
        Event { method: command.or(self.method).unwrap_or(""), params }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub method: &'a str,
    pub params: &'a str,
}

impl Event<'_> {
    /// Its parameters, if it is a `T`.
    pub fn read<T: EventParams>(self) -> Option<T> {
        (self.method == T::METHOD).then(|| self.parse()).flatten()
    }

    /// The fields that `T` names, for a type that serves several events.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        let parsed = serde_json::from_str(self.params);
        parsed.inspect_err(|error| tracing::debug!(self.method, %error, "unreadable event")).ok()
    }
}

/// Lends the message to `take`, unless it is unreadable.
pub(crate) fn decode<T>(mut bytes: Vec<u8>, take: impl FnOnce(Incoming) -> T) -> Option<T> {
    mend_surrogates(&mut bytes);
    // Checking alone is many times quicker than the lossy reading, which is seldom needed.
    let text =
        String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    serde_json::from_str(&text).ok().map(take)
}
