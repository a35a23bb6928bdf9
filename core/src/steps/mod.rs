//! The tool catalogue, and the one executor that single calls, batches, scripts and flows all go through.

mod catalogue;
mod checks;
mod context;
mod effect;
mod executor;
mod fidelity;
mod performed;
mod plan;
mod recorder;
mod run;
mod secrets;
mod tools;

pub(crate) use catalogue::{Catalogue, Declaration, Tool, Watcher, schemas};
pub(crate) use context::{Context, Workspace};
pub(crate) use performed::Performed;
pub(crate) use plan::common_schema;
pub(crate) use recorder::Recorder;
pub(crate) use run::{Halt, Lessons, OpenRun, Opened, Run, is_going, list_runs, run_page, show_run};
#[cfg(any(test, fuzzing))]
pub(crate) use secrets::fuzzing as secrets_fuzzing;
pub(crate) use secrets::{Vault, from_dotenv};
pub(crate) use tools::register;
