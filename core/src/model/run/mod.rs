//! What is known of a run: its journal, its report, and the gate at which a task stopped.

pub(crate) mod gate;
pub(crate) mod journal;
pub(crate) mod position;
pub(crate) mod report;
pub(crate) mod trace;
