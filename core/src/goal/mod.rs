//! The goal loop: a model observes, plans, acts and answers, inside one task.

mod acting;
mod browsed;
mod ending;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod guards;
mod models;
mod observing;
mod picking;
mod prompt;
mod reply;
mod schema;
mod toolbox;
mod turns;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::config::{GoalConfig, Policy};
use crate::model::script::traits::Kind;
use crate::model::text::template::literal;
use crate::steps::{Catalogue, Context, Tool};
use browsed::Browsed;
use models::Models;
use schema::AnswerSchema;
use turns::GoalLoop;

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Browse>();
}

/// Work toward a goal in plain words with the host's model, and answer. What worked is kept as a flow.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Browse {
    /// The goal.
    prompt: String,
    /// Where to start.
    url: String,
    /// Start the browser with a window, even if the session's settings do not.
    #[serde(default)]
    headed: bool,
    /// A JSON Schema. The answer is then data that validates against it.
    schema: Option<Value>,
}

impl Tool for Browse {
    const NAME: &str = "browse";
    const KIND: Kind = Kind::Call;
    type Output = Browsed;

    fn check(&self, policy: &Policy) -> Result<()> {
        if self.prompt.trim().is_empty() {
            return Err(Error::bad_input("the prompt is empty. Say in plain words what the goal is."));
        }
        literal(&self.url).map_or(Ok(()), |url| policy.check_url(&url).map(drop))
    }

    fn run(self, cx: &mut Context) -> Result<Browsed> {
        let schema = self.schema.map(AnswerSchema::compile).transpose()?;
        let config = cx.workspace.state::<GoalConfig>().clone();
        let models = Models::connect(&config, cx.deadline)?;
        if self.headed {
            cx.workspace.tabs.show_window(cx.deadline.within(Self::TIME))?;
        }
        cx.tab.as_deref().map(|tab| cx.workspace.tabs.switch_to(tab)).transpose()?;
        let goal = prompt::Goal { words: self.prompt, url: self.url, schema };
        GoalLoop::new(cx.workspace, cx.deadline, cx.mode.for_model(true), goal, models, config.max_steps)
            .run()
    }
}
