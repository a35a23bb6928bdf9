//! A step's result and its checks, for a page that no browser has open.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::run::report::{Phase, Verdict};
use crate::model::script::arguments::Args;
use crate::model::script::step::Step;
use crate::steps::bindings::{Bindings, Call};
use crate::steps::{Mode, Sight, Workspace, checks};

impl Workspace {
    /// What the step would give, had it seen this.
    pub fn present(&mut self, step: &Step, args: &Args, sight: Sight) -> Result<Value> {
        let step = Bindings { args: args.clone(), ..Bindings::default() }.fill(step, self)?.step;
        let Call { tool, .. } = Call::read(self.catalogue.get(&step.tool)?, step.params)?;
        let given = self.in_context(Mode::default(), None, None, |cx| tool.present(sight, cx));
        Ok(given.unwrap_or_else(|| Err(Error::bad_input("it needs a browser.")))?.into_json())
    }

    /// How the `n`th check in this phase of step `i` comes out, unless it takes a browser to tell.
    pub fn judge_page(
        &self,
        step: &Step,
        args: &Args,
        (i, phase, n): (usize, Phase, usize),
        url: &str,
        text: impl FnOnce() -> String,
    ) -> Option<Verdict> {
        // Its parameters may name secrets, which are not to be asked for now.
        let checks = Step {
            tool: step.tool.clone(),
            pre: step.pre.clone(),
            expect: step.expect.clone(),
            ..Step::default()
        };
        let Step { pre, expect, .. } =
            Bindings { args: args.clone(), ..Bindings::default() }.fill(&checks, self).ok()?.step;
        checks::judge_page(if phase == Phase::Pre { pre.get(n) } else { expect.get(n) }?, phase, i, url, text)
    }
}
