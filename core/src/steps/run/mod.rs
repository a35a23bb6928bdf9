//! Runs steps in order, journals them, and reports on them. A halt is a report, not an error.
//!
//! There is one [`runner`]. A [`script`] hands it the steps of a list, and a [`function`] those that its code asks for.

mod direct;
mod drift;
mod function;
mod history;
mod journal;
mod key;
mod loops;
mod offline;
mod report;
mod resume;
mod runner;
mod script;
mod signing_in;
mod skipping;
mod take_up;

pub(crate) use direct::{Direct, Done, Shortcut};
pub(crate) use drift::{Drift, Mend};
pub(crate) use function::{FunctionRun, Halt, Opened};
pub(crate) use history::{RunFilter, RunList, RunState, ShownRun, is_going, list_runs, run_page, show_run};
pub(crate) use key::Key;
pub(crate) use script::Run;
pub(crate) use signing_in::SharedSignIn;
