//! The catalogue as a model meets it: which tools it is offered, how they are described, and what it is told.

mod arguments;
mod compact;
mod definition;
mod flows;
mod help;
mod reply;
mod wire;

use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use definition::Definition;
pub(crate) use definition::definitions;
pub(crate) use flows::FlowTool;
pub(crate) use help::{help, instructions};
pub use reply::{Image, Reply};
pub use wire::ToolFormat;

use crate::error::{Error, Result};
use crate::model::parse::{parse, unknown};
use crate::model::script::traits::Action;
use crate::steps::{Catalogue, Declaration};

const HELP: &str = "help";
const BATCH: &str = "batch";
const BROWSER: &str = "browser";
const DEFAULT: [&str; 7] = ["start_task", "scout", "find", BATCH, "run_flow", "run_macro", "finish_task"];

/// Which tools a model is offered. It decides the cost of a prompt; the policy decides what may be done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[schemars(rename = "Toolset")]
pub enum Toolset {
    /// Eight tools. The rest are steps of `batch`, which `help` describes.
    #[default]
    Default,
    /// Every tool by its own name.
    Full,
    /// The single `browser` tool.
    Browser,
    /// Each flow that can run, with its arguments as parameters, and nothing else.
    Flows,
}

impl FromStr for Toolset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse(&name.into())
    }
}

/// What a model's call comes to.
pub(crate) enum Request {
    Help(Value),
    Tool(&'static str, Value),
}

impl Toolset {
    fn tools(self, catalogue: &Catalogue) -> Vec<&Declaration> {
        let named = |names: &[&str]| names.iter().filter_map(|name| catalogue.get(name).ok()).collect();
        match self {
            Self::Default => named(&DEFAULT),
            Self::Full => catalogue.all().iter().filter(|tool| tool.traits.action != Action::Relay).collect(),
            Self::Browser => named(&[BROWSER]),
            Self::Flows => Vec::new(),
        }
    }

    fn has_help(self) -> bool {
        matches!(self, Self::Default | Self::Full)
    }

    pub(crate) fn request(self, catalogue: &Catalogue, name: &str, arguments: Value) -> Result<Request> {
        let read =
            |schema: &_| arguments::read(arguments, schema, catalogue).map_err(|error| error.within(name));
        if name == HELP && self.has_help() {
            return read(&help::schema()).map(Request::Help);
        }
        let offered = self.tools(catalogue);
        let Some(tool) = offered.iter().find(|tool| tool.name == name) else {
            if self == Self::Default && help::described(catalogue).any(|tool| tool.name == name) {
                return Err(Error::bad_input(format!(
                    r#"{name} is a step. Call batch with {{"steps": [{{"tool": "{name}", "params": {{…}}}}]}}."#
                )));
            }
            let names = offered.iter().map(|tool| tool.name).chain(self.has_help().then_some(HELP));
            return Err(Error::bad_input(unknown("tool", name, names)));
        };
        let params = read(tool.step_schema())?;
        let lone = lone_call(catalogue, &params).filter(|_| name == BATCH);
        Ok(lone.unwrap_or(Request::Tool(tool.name, params)))
    }
}

/// A tool such as `save_macro` cannot be a step, so the default set reaches it as a batch of nothing else.
fn lone_call(catalogue: &Catalogue, batch: &Value) -> Option<Request> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Batch {
        steps: (Step,),
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Step {
        tool: String,
        #[serde(default)]
        params: Value,
    }

    let Batch { steps: (Step { tool, params },) } = parse(batch).ok()?;
    let tool = help::described(catalogue).find(|it| it.name == tool && it.traits.stands_alone())?;
    Some(Request::Tool(tool.name, params))
}
