//! The tool catalogue, and the one executor that single calls, batches, scripts and flows all go through.

mod bindings;
mod catalogue;
mod checks;
mod context;
mod executor;
mod limits;
mod mode;
mod output;
mod performed;
mod person;
mod prepared;
mod recorder;
mod replay_checks;
mod roles;
mod run;
mod secrets;
mod sorting;
mod tools;
mod trace;
mod validation;

pub(crate) use bindings::{Replay, common_schema};
pub(crate) use catalogue::{Catalogue, Declaration, Sight, Tool, Watcher, schemas};
pub(crate) use context::{Context, Workspace};
pub(crate) use mode::Mode;
pub(crate) use output::Output;
pub(crate) use performed::Performed;
pub(crate) use person::{Outset, Showing};
pub(crate) use recorder::Recorder;
pub(crate) use roles::SIGNING_IN;
pub(crate) use run::{
    Direct, Done, Drift, FunctionRun, Halt, Key, Mend, Opened, Run, RunFilter, RunList, RunState,
    SharedSignIn, Shortcut, ShownRun, is_going, list_runs, run_page, show_run,
};
#[cfg(any(test, fuzzing))]
pub(crate) use secrets::fuzzing as secrets_fuzzing;
pub(crate) use secrets::{Redactions, Redactor, Vault, from_dotenv};
pub(crate) use tools::{check_files, readable_path, register};
pub(crate) use trace::html;
