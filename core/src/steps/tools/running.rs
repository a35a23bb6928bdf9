//! `batch` and `run_script`.

use crate::model::script::finish::Finish;
use schemars::JsonSchema;
use serde::Deserialize;

use super::act::transfer::check_files;
use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::run::report::Report;
use crate::model::script::arguments::{GivenArgs, bind, read_given};
use crate::model::script::foreign::any_script;
use crate::model::script::step::{Script, Step, check_format, numbered_steps};
use crate::model::script::traits::{Action, Kind};
use crate::steps::Key;
use crate::steps::{Catalogue, Context, Run, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Batch>().add::<RunScript>();
}

/// Run steps in order, stopping at the first failure. End with `scout` to see where they led.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Batch {
    #[serde(deserialize_with = "numbered_steps")]
    steps: Vec<Step>,
    /// A second call with the same key runs nothing, and gives the first one's report.
    idempotency_key: Option<String>,
    /// Calls finish_task with this if every step passes.
    #[expect(dead_code, reason = "it is for the task's guide, which makes the call")]
    finish: Option<Finish>,
}

impl Tool for Batch {
    const NAME: &str = "batch";
    const KIND: Kind = Kind::Call;
    const ACTION: Action = Action::Steps;
    type Output = Report;

    fn run(self, cx: &mut Context) -> Result<Report> {
        let (steps, key) = (self.steps, self.idempotency_key.map(Key::new).transpose()?);
        Run { name: Self::NAME.to_owned(), steps, key, ..Run::default() }.execute(cx)
    }
}

/// Run a script, or continue a halted run with a patched one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RunScript {
    #[serde(deserialize_with = "any_script")]
    script: Script,
    /// Values for `${ARG:name}`.
    #[serde(default)]
    args: GivenArgs,
    /// The step to start at, from 0.
    from: Option<usize>,
    /// The id of a halted run to continue, with this script as its patch.
    resume: Option<String>,
    /// A second call with the same key runs nothing, and gives the first one's report.
    idempotency_key: Option<String>,
}

impl Tool for RunScript {
    const NAME: &str = "run_script";
    const KIND: Kind = Kind::Call;
    const ACTION: Action = Action::Steps;
    type Output = Report;

    fn check(&self, _: &Policy) -> Result<()> {
        if self.resume.is_some() && self.idempotency_key.is_some() {
            return Err(Error::bad_input("a resumed run keeps its own key. Drop idempotencyKey."));
        }
        check_format(self.script.version)
    }

    fn run(self, cx: &mut Context) -> Result<Report> {
        let (declared, mut args) = (&self.script.args, read_given(&self.script.args, &self.args)?);
        if !declared.is_empty() {
            args = bind(declared, &args)?;
            check_files(declared, &args, cx.workspace.policy())?;
        }
        let Self { script: Script { name, steps, .. }, from, resume, idempotency_key, .. } = self;
        let name = name.unwrap_or_else(|| "script".to_owned());
        let key = idempotency_key.map(Key::new).transpose()?;
        Run { name, steps, from, resume, key, args, is_unattended: true, ..Run::default() }.execute(cx)
    }
}
