//! `batch` and `run_script`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::model::config::Policy;
use crate::model::recording::Kind;
use crate::model::report::Report;
use crate::model::step::{Scalar, Script, Step, check_format, numbered_steps};
use crate::steps::{Catalogue, Context, Run, Tool};

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Batch>().add::<RunScript>();
}

/// Run steps in order, stopping at the first failure. End with `scout` to see where they led.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Batch {
    #[serde(deserialize_with = "numbered_steps")]
    steps: Vec<Step>,
}

impl Tool for Batch {
    const NAME: &str = "batch";
    const KIND: Kind = Kind::Call;
    type Output = Report;

    fn run(self, cx: &mut Context) -> Result<Report> {
        Run { steps: self.steps, ..Run::default() }.execute(cx)
    }
}

/// Run a script.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RunScript {
    script: Script,
    /// Values for `${ARG:name}`.
    #[serde(default)]
    args: BTreeMap<String, Scalar>,
    /// The step to start at, from 0.
    #[serde(default)]
    from: usize,
}

impl Tool for RunScript {
    const NAME: &str = "run_script";
    const KIND: Kind = Kind::Call;
    type Output = Report;

    fn check(&self, _: &Policy) -> Result<()> {
        check_format(self.script.version)
    }

    fn run(self, cx: &mut Context) -> Result<Report> {
        let args = self.args.into_iter().map(|(name, value)| (name, value.0)).collect();
        Run { steps: self.script.steps, from: self.from, args, ..Run::default() }.execute(cx)
    }
}
