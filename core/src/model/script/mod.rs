//! The step language: steps, their targets and their checks.

pub(crate) mod arguments;
pub(crate) mod assertion;
mod devtools;
pub(crate) mod finish;
pub(crate) mod foreign;
pub(crate) mod likeness;
pub(crate) mod phrase;
pub(crate) mod recipe;
pub(crate) mod step;
pub(crate) mod target;
pub(crate) mod traits;
