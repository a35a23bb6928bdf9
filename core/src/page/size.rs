//! The limits that `script/size.js` keeps to.

use serde_json::Value;

use crate::error::Error;
use crate::model::limits::{self, Limit};

/// By the script's names for them.
const LIMITS: [(&str, Limit); 5] = [
    ("elements", limits::PAGE_ELEMENTS),
    ("depth", limits::PAGE_DEPTH),
    ("text", limits::PAGE_TEXT),
    ("cells", limits::TABLE_CELLS),
    ("brackets", limits::SELECTOR_NESTING),
];

pub(super) fn figures() -> Value {
    LIMITS.iter().map(|(name, limit)| (*name, limit.most)).collect()
}

/// The refusal that the script meant by throwing this, if it meant one.
pub(super) fn refusal(thrown: &str) -> Option<Error> {
    let name = match thrown.strip_prefix("RangeError: ")? {
        // Slots and ARIA's references can lead deeper than any one tree goes.
        "Maximum call stack size exceeded" => "depth",
        "Invalid string length" => "text",
        message => message.strip_prefix("over the limit: ")?,
    };
    LIMITS.iter().find(|(known, _)| *known == name).map(|(_, limit)| limit.refusal())
}

/// Whether it refuses a whole document, and not one thing that was asked of it.
pub(super) fn refuses_document(error: &Error) -> bool {
    [limits::PAGE_ELEMENTS, limits::PAGE_DEPTH].iter().any(|it| it.refusal().to_string() == error.to_string())
}
