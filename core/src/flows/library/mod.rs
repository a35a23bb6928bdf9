//! The stored flows: keeping, merging, finding, showing and revising them, and flows as files.

pub(super) mod bundle;
pub(super) mod exchange;
pub(super) mod keep;
mod listing;
mod merge;
pub(super) mod offer;
pub(super) mod revise;
pub(super) mod search;
pub(super) mod shown;
pub(super) mod stats;
