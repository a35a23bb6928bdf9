//! The step language: steps, their targets and their checks.

pub(crate) mod assertion;
pub(crate) mod likeness;
pub(crate) mod recipe;
pub(crate) mod step;
pub(crate) mod target;
pub(crate) mod traits;
