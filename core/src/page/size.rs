//! The limits that `script/dom/size.js` keeps to.

use super::calls::Limits;
use crate::error::Error;
use crate::model::limits;

pub(super) const LIMITS: Limits = Limits {
    elements: limits::PAGE_ELEMENTS.most,
    depth: limits::PAGE_DEPTH.most,
    text: limits::PAGE_TEXT.most,
    cells: limits::TABLE_CELLS.most,
    brackets: limits::SELECTOR_NESTING.most,
};

/// The refusal that the script meant by throwing this, if it meant one.
pub(super) fn refusal(thrown: &str) -> Option<Error> {
    let limit = match thrown.strip_prefix("RangeError: ")? {
        "over the limit: elements" => limits::PAGE_ELEMENTS,
        // Slots and ARIA's references can lead deeper than any one tree goes.
        "over the limit: depth" | "Maximum call stack size exceeded" => limits::PAGE_DEPTH,
        "over the limit: text" | "Invalid string length" => limits::PAGE_TEXT,
        "over the limit: cells" => limits::TABLE_CELLS,
        "over the limit: brackets" => limits::SELECTOR_NESTING,
        _ => return None,
    };
    Some(limit.refusal())
}

/// Whether it refuses a whole document, and not one thing that was asked of it.
pub(super) fn refuses_document(error: &Error) -> bool {
    [limits::PAGE_ELEMENTS, limits::PAGE_DEPTH].iter().any(|it| it.refusal().to_string() == error.to_string())
}
