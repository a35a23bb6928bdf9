//! `run_macro`, `run_code`, and the tools that save and read macros.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::library::{self, Author, MacroList, Saved};
use super::offer::{MacroOffer, ShownMacro};
use super::program::Program;
use super::runner::Job;
use super::{arguments, sandbox};
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::memory::flow::SideEffects;
use crate::model::memory::macros::Macro;
use crate::model::parse::parse;
use crate::model::run::report::FunctionReport;
use crate::model::script::traits::{Action, Impact, Kind, Param, Parameters};
use crate::model::text::template::strings;
use crate::model::text::{fitting, json_line, quote, tokens};
use crate::steps::Key;
use crate::steps::{Catalogue, Context, Tool};

const TIME: Duration = Duration::from_secs(300);
/// How much of the value the text shows without `maxTokens`, and how many lines of the log.
const VALUE_TOKENS: usize = 4000;
const LOG_LINES: usize = 10;

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<RunMacro>().add::<RunCode>().add::<SaveMacro>().add::<ListMacros>().add::<ShowMacro>();
}

fn execute(job: &Job, max_tokens: Option<usize>, cx: &mut Context) -> Result<FunctionReport> {
    let mut report = job.execute(cx)?;
    let value = report.outputs.shift_remove("value").unwrap_or_default();
    let logs: Vec<String> = report.outputs.shift_remove("logs").iter().flat_map(strings).collect();
    for line in &logs[logs.len().saturating_sub(LOG_LINES)..] {
        report.text += &format!("\nlog: {}", quote(line, 200));
    }
    if !value.is_null() {
        let json = json_line(&value);
        let (shown, left) = json.split_at(fitting(&json, max_tokens.unwrap_or(VALUE_TOKENS)));
        report.text +=
            &format!("\n{}: {shown}", if report.failure.is_some() { "value so far" } else { "value" });
        if !left.is_empty() {
            report.text +=
                &format!("…\n[about {} more tokens: return less, or raise maxTokens]", tokens(left));
        }
    }
    let result = FunctionReport { report, value, logs };
    let Some(failure) = &result.report.failure else { return Ok(result) };
    if failure.code == Code::Cancelled {
        return Err(Error::cancelled_run(&result.report.run_id, &result.report.text));
    }

    let (done, run) = (failure.steps_completed, &result.report.run_id);
    let error = Error::new(failure.code, format!("{} (run {run}, steps done: {done})", failure.error));
    cx.halted = Some(result);
    Err(error)
}

/// Run a stored or built-in macro. list_macros shows them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RunMacro {
    name: String,
    #[serde(default)]
    args: Map<String, Value>,
    /// A second call with the same key runs nothing, and gives the first one's report.
    idempotency_key: Option<String>,
    /// How much of the value the text shows. Default: 4000.
    max_tokens: Option<usize>,
}

impl Tool for RunMacro {
    const NAME: &str = "run_macro";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Function { is_stored: true };
    const TIME: Duration = TIME;
    type Output = FunctionReport;

    fn run(self, cx: &mut Context) -> Result<FunctionReport> {
        let stored = library::find(cx.workspace, &self.name)?;
        let MacroOffer { name, origin, side_effects, params, reasons, .. } = MacroOffer::new(&stored);
        if stored.is_pending() {
            return Err(Error::not_allowed(format!("{name} is pending: {}", reasons.join("; "))));
        }
        let mut program = Program::new(&stored.definition.code)?;
        arguments::bind(&mut program, &params, self.args.clone())?;
        let is_read_only = side_effects == SideEffects::ReadOnly;
        // The key holds though the macro's code is replaced.
        let key = self.idempotency_key.map(Key::new).transpose()?;
        let key = key.map(|key| key.bound_to((Self::NAME, &name, &self.args)).or_to_function(&program));
        let job = Job { name, program, origin, is_read_only, key, source: None };
        execute(&job, self.max_tokens, cx)
    }
}

/// Run `async (page, args) => {...}`, for work that needs a loop or a branch. `page` has Playwright's calls.
/// The code runs outside the page, with no files or network. Fill in a secret with `secret("name")`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RunCode {
    code: String,
    #[serde(default)]
    args: Map<String, Value>,
    /// A second call with the same key runs nothing, and gives the first one's report.
    idempotency_key: Option<String>,
    /// How much of the value the text shows. Default: 4000.
    max_tokens: Option<usize>,
}

impl Tool for RunCode {
    const NAME: &str = "run_code";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Function { is_stored: false };
    const PARAMS: Parameters = &[("code", Param::Code)];
    const TIME: Duration = TIME;
    type Output = FunctionReport;

    fn check(&self, _: &Policy) -> Result<()> {
        sandbox::check_syntax(&self.code)
    }

    fn run(self, cx: &mut Context) -> Result<FunctionReport> {
        let (name, mut program) = (Self::NAME.to_owned(), Program::new(&self.code)?);
        program.args = self.args;
        let key = self.idempotency_key.map(Key::new).transpose()?.map(|key| key.or_to_function(&program));
        let job = Job { name, program, origin: None, is_read_only: false, key, source: Some(self.code) };
        execute(&job, self.max_tokens, cx)
    }
}

/// Keep code that worked in run_code as a macro, for later tasks on its site.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("additionalProperties" = false))]
struct SaveMacro {
    /// Take the place of the macro that has this name.
    #[serde(default)]
    replace: bool,
    // Read by itself, as serde does not refuse unknown fields of a flattened type.
    #[serde(flatten)]
    #[schemars(with = "Macro")]
    definition: Value,
}

impl Tool for SaveMacro {
    const NAME: &str = "save_macro";
    const KIND: Kind = Kind::Call;
    type Output = Saved;

    fn run(self, cx: &mut Context) -> Result<Saved> {
        library::save(cx.workspace, parse(&self.definition)?, self.replace, Author::Agent)
    }
}

/// List the stored and the built-in macros.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListMacros {
    /// Only those that work on this site.
    origin: Option<String>,
}

impl Tool for ListMacros {
    const NAME: &str = "list_macros";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::None;
    type Output = MacroList;

    fn run(self, cx: &mut Context) -> Result<MacroList> {
        library::list(cx.workspace, self.origin.as_deref())
    }
}

/// Read a macro's parameters and code.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ShowMacro {
    name: String,
}

impl Tool for ShowMacro {
    const NAME: &str = "show_macro";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::None;
    type Output = ShownMacro;

    fn run(self, cx: &mut Context) -> Result<ShownMacro> {
        library::show(cx.workspace, &self.name)
    }
}
