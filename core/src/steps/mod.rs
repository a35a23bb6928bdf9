//! The tool catalogue, and the one executor that single calls, batches, scripts and flows all go through.

mod catalogue;
mod checks;
mod context;
mod credentials;
mod executor;
mod gesture;
mod limits;
mod performed;
mod plan;
mod prepared;
mod recorder;
mod replay_checks;
mod roles;
mod run;
mod secrets;
mod sorting;
mod tools;

pub(crate) use catalogue::{Catalogue, Declaration, Tool, Watcher, schemas};
pub(crate) use context::{Context, Workspace};
pub(crate) use credentials::SIGNING_IN;
pub(crate) use performed::Performed;
pub(crate) use plan::common_schema;
pub(crate) use recorder::Recorder;
pub(crate) use run::{
    Drift, Halt, OpenRun, Opened, Replay, Run, SharedSignIn, is_going, list_runs, run_page, show_run,
};
#[cfg(any(test, fuzzing))]
pub(crate) use secrets::fuzzing as secrets_fuzzing;
pub(crate) use secrets::{Vault, from_dotenv};
pub(crate) use tools::register;
