//! From a target to one element that can be used, or to an error that says why there is none.

pub(super) mod element;
mod healing;
pub(super) mod obstacle;
pub(super) mod ready;
pub(super) mod scopes;

pub(crate) use healing::Repair;
