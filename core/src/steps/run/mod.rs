//! Runs steps in order, journals them, and reports on them. A halt is a report, not an error.
//!
//! There is one [`runner`]. A [`script`] hands it the steps of a list, and a [`function`] those that its code asks for.

mod drift;
mod failure;
mod function;
mod history;
mod journal;
mod key;
mod loops;
mod resume;
mod runner;
mod script;
mod signing_in;
mod skipping;
mod summary;
mod take_up;

pub(crate) use drift::{Drift, Mend};
pub(crate) use function::{FunctionRun, Halt, Opened};
pub(crate) use history::{RunFilter, RunList, RunState, ShownRun, is_going, list_runs, run_page, show_run};
pub(crate) use key::Key;
pub(crate) use script::Run;
pub(crate) use signing_in::SharedSignIn;
