//! Each tool is declared once, as a type. Validation and schemas derive from that declaration.

use std::sync::OnceLock;
use std::time::Duration;

use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::bindings::common_schema;
use super::{Context, Mode, Output, Performed, Replay, Workspace};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::parse::{parse, unknown};
use crate::model::script::step::{Params, Step};
use crate::model::script::traits::{Action, Gives, Impact, Kind, Parameters, Traits};

/// A tool's parameters. The type's doc comment is the tool's description.
pub(crate) trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const KIND: Kind;
    const ACTION: Action = Action::Other;
    const PARAMS: Parameters = &[];
    const GIVES: Gives = Gives::Other;
    const IMPACT: Impact =
        if matches!(Self::KIND, Kind::Look | Kind::Read) { Impact::None } else { Impact::Destructive };
    /// How long a step may take without `timeoutMs`.
    const TIME: Duration = Duration::from_secs(30);
    type Output: Serialize + JsonSchema + 'static;

    /// Rewrites a short form of its parameters as the long one, before placeholders are filled in.
    fn expand(_params: &mut Params) {}

    /// In place of `TIME`, where the parameters call for longer.
    fn time(&self) -> Option<Duration> {
        None
    }

    /// Refuses what can be refused before any step of the run has been sent.
    fn check(&self, _policy: &Policy) -> Result<()> {
        Ok(())
    }

    /// The same for a step that runs something stored, in the run of the flow that is its `caller`. Unless it
    /// `has_values`, some of its parameters stand in for outputs that are yet to be read.
    fn check_callee(
        &self,
        _workspace: &mut Workspace,
        _caller: Option<&Replay>,
        _has_values: bool,
    ) -> Result<()> {
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Self::Output>;

    /// For a tool that reads: its result, had it seen this. With it, a flow that uses the tool can run with no browser.
    fn present(self, _sight: Sight, _cx: &mut Context) -> Option<Result<Self::Output>> {
        None
    }
}

/// What a tool has found in a page, before it is cut or shaped.
pub(crate) enum Sight {
    Text(String),
    Rows(Vec<Value>),
    Url(String),
}

/// How a higher layer follows the steps of every session. A step is given as it was written, with its
/// placeholders. What a watcher keeps between steps goes in [`Workspace::state`].
pub(crate) trait Watcher: Send + Sync {
    /// Gives what it did, for the step's result to mention.
    fn before(&self, _workspace: &mut Workspace, _step: &Step, _limit: Deadline, _mode: Mode) -> Vec<String> {
        Vec::new()
    }

    fn after(&self, _workspace: &mut Workspace, _i: usize, _step: &Step, _performed: &Performed) {}
}

/// A tool with its parameters read.
pub(super) trait Ready {
    fn time(&self) -> Option<Duration>;
    fn check(&self, policy: &Policy) -> Result<()>;
    fn check_callee(
        &self,
        workspace: &mut Workspace,
        caller: Option<&Replay>,
        has_values: bool,
    ) -> Result<()>;
    fn run(self: Box<Self>, cx: &mut Context) -> Result<Output>;
    fn present(self: Box<Self>, sight: Sight, cx: &mut Context) -> Option<Result<Output>>;
}

impl<T: Tool> Ready for T {
    fn time(&self) -> Option<Duration> {
        Tool::time(self)
    }

    fn check(&self, policy: &Policy) -> Result<()> {
        Tool::check(self, policy)
    }

    fn check_callee(
        &self,
        workspace: &mut Workspace,
        caller: Option<&Replay>,
        has_values: bool,
    ) -> Result<()> {
        Tool::check_callee(self, workspace, caller, has_values)
    }

    fn run(self: Box<Self>, cx: &mut Context) -> Result<Output> {
        Tool::run(*self, cx).map(Output::of)
    }

    fn present(self: Box<Self>, sight: Sight, cx: &mut Context) -> Option<Result<Output>> {
        Tool::present(*self, sight, cx).map(|result| result.map(Output::of))
    }
}

pub(crate) struct Declaration {
    pub name: &'static str,
    pub traits: Traits,
    pub impact: Impact,
    pub(super) expand: fn(&mut Params),
    pub(super) time: Duration,
    pub(super) read: fn(&Value) -> Result<Box<dyn Ready>>,
    /// Of the parameters, and of the result.
    pub schemas: fn() -> (Schema, Schema),
    step_schema: OnceLock<Schema>,
}

impl Declaration {
    /// Of its own parameters and of those that every step takes. It is kept, since each call from a model is read by it.
    pub fn step_schema(&self) -> &Schema {
        self.step_schema.get_or_init(|| {
            let (mut schema, mut common) = ((self.schemas)().0, common_schema());
            let own = schema.ensure_object().entry("properties").or_insert_with(|| Params::new().into());
            if let (Value::Object(own), Some(Value::Object(common))) = (own, common.remove("properties")) {
                common.into_iter().for_each(|(name, it)| _ = own.entry(name).or_insert(it));
            }
            schema
        })
    }
}

/// The schemas of what is read as `In`, and of what is written from `Out`.
pub(crate) fn schemas<In: JsonSchema, Out: JsonSchema>() -> (Schema, Schema) {
    let results = schemars::generate::SchemaSettings::default().for_serialize().into_generator();
    (schemars::schema_for!(In), results.into_root_schema_for::<Out>())
}

#[derive(Default)]
pub(crate) struct Catalogue {
    tools: Vec<Declaration>,
    pub(super) watchers: Vec<Box<dyn Watcher>>,
}

impl Catalogue {
    pub fn add<T: Tool>(&mut self) -> &mut Self {
        self.tools.push(Declaration {
            name: T::NAME,
            traits: Traits { kind: T::KIND, action: T::ACTION, params: T::PARAMS, gives: T::GIVES },
            impact: T::IMPACT,
            expand: T::expand,
            time: T::TIME,
            read: |params| Ok(Box::new(parse::<T>(params)?)),
            schemas: schemas::<T, T::Output>,
            step_schema: OnceLock::new(),
        });
        self
    }

    pub fn watch(&mut self, watcher: impl Watcher + 'static) {
        self.watchers.push(Box::new(watcher));
    }

    pub fn all(&self) -> &[Declaration] {
        &self.tools
    }

    /// Those of the step's tool.
    pub fn traits(&self, step: &Step) -> Traits {
        self.traits_of(&step.tool)
    }

    /// A tool that is not known may do anything.
    pub fn traits_of(&self, name: &str) -> Traits {
        self.tools.iter().find(|tool| tool.name == name).map(|tool| tool.traits).unwrap_or_default()
    }

    /// The first tool that does just this.
    pub fn tool_for(&self, action: Action) -> Option<&Declaration> {
        self.tools.iter().find(|tool| tool.traits.action == action)
    }

    pub fn get(&self, name: &str) -> Result<&Declaration> {
        let known = self.tools.iter().find(|tool| tool.name == name);
        known.ok_or_else(|| Error::bad_input(unknown("tool", name, self.tools.iter().map(|tool| tool.name))))
    }
}
