//! Reads a client's message. The library drops one that it cannot parse, and its client would wait for ever.

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// What can be read of a message whose parameters are at fault, since skipping them checks less than reading does.
#[derive(Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<IgnoredAny>,
}

pub enum Read {
    Message(ClientJsonRpcMessage),
    /// The answer that it gets instead.
    Refused(ServerJsonRpcMessage),
    /// A notification or a response, which is never answered.
    Ignored,
}

pub fn read(bytes: &[u8]) -> Read {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let envelope =
        serde_json::from_slice::<Envelope>(bytes).ok().filter(|_| bytes.trim_ascii().starts_with(b"{"));
    let fault = match serde_json::from_slice::<Value>(bytes).map(serde_json::from_value) {
        // A request that is not understood may pass for a notification.
        Ok(Ok(ClientJsonRpcMessage::Notification(_)))
            if envelope.as_ref().is_some_and(|it| it.id.is_some()) =>
        {
            None
        }
        Ok(Ok(message)) => return Read::Message(message),
        Ok(Err(_)) => None,
        Err(error) => Some(error),
    };
    let error = match fault.map(|error| error.to_string()) {
        None => ErrorData::invalid_request("this is not one JSON-RPC request of MCP. Nothing was run.", None),
        Some(cause) if cause.starts_with("recursion limit") => ErrorData::invalid_params(
            "the JSON is over the limit of 100 levels of nesting. Flatten it. Nothing was run.",
            None,
        ),
        Some(cause) if cause.contains("surrogate") || cause.contains("hex escape") => {
            ErrorData::invalid_params(
                "a text has half of a character, such as an emoji that was cut. Nothing was run.",
                None,
            )
        }
        Some(cause) => {
            ErrorData::parse_error(format!("this is not valid JSON: {cause}. Nothing was run."), None)
        }
    };
    let id = match envelope {
        Some(Envelope { id: Some(id), method: Some(_) }) => RequestId::deserialize(id).ok(),
        Some(Envelope { id: None, method: None }) | None => leading_id(bytes),
        Some(_) => return Read::Ignored,
    };
    Read::Refused(ServerJsonRpcMessage::error(error, id))
}

/// The id of a message that breaks off after it.
fn leading_id(bytes: &[u8]) -> Option<RequestId> {
    let head = bytes.iter().skip(1).position(|byte| b"{[".contains(byte)).map_or(bytes, |at| &bytes[..=at]);
    let at = head.windows(4).position(|key| key == b"\"id\"")?;
    let value = head[at + 4..].trim_ascii_start().strip_prefix(b":")?;
    serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
}
