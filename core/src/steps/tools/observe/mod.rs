//! The tools that read a page, or show it.

pub(super) mod console;
pub(super) mod documents;
pub(super) mod extract;
mod folding;
pub(super) mod listing;
pub(super) mod looking;
pub(super) mod pictures;
pub(super) mod reading;
pub(super) mod snapshot;
