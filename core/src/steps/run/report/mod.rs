//! What a run says of itself.

pub(super) mod failure;
pub(super) mod summary;
