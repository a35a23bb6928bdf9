//! Waiting: for what an input caused, for a step's commits, and for what the caller names.

mod baseline;
mod changes;
mod commits;
mod conditions;
mod pauses;
mod quiet;

pub(super) use baseline::Baseline;
pub(crate) use conditions::Presence;
