//! Offers the tools to a model, and answers its calls.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::{CATALOGUE, Session};
use crate::error::{Code, Error, Result};
use crate::flows::Offer;
use crate::steps::{Mode, Vault, Workspace};
use crate::store::Store;
use crate::toolset::{self, Definition, FlowTool, Reply, Request, ToolFormat, Toolset};

/// Reads the flows by a connection of its own, so that listing them waits for no call.
pub(super) struct FlowTools {
    store: Mutex<Option<Store>>,
    vault: Arc<Mutex<Vault>>,
}

impl FlowTools {
    pub fn of(workspace: &Workspace) -> Self {
        Self { store: Mutex::default(), vault: workspace.vault.clone() }
    }
}

impl Toolset {
    /// Its tools, in no provider's format. Those of [`Toolset::Flows`] come from [`Session::definitions`].
    pub fn definitions(self) -> Vec<Definition> {
        toolset::definitions(&CATALOGUE, self)
    }

    /// Its tools, as that API's `tools` parameter.
    pub fn definitions_for(self, format: ToolFormat) -> Vec<Value> {
        self.definitions().into_iter().map(|definition| format.define(definition)).collect()
    }
}

impl Session {
    /// The set's tools as they are now, in no provider's format. It waits for no other call.
    pub fn definitions(&self, set: Toolset) -> Result<Vec<Definition>> {
        match set {
            Toolset::Flows => Ok(self.runnable_flows()?.into_iter().map(|tool| tool.definition).collect()),
            _ => Ok(set.definitions()),
        }
    }

    fn runnable_flows(&self) -> Result<Vec<FlowTool>> {
        let mut slot = self.flow_tools.store.lock();
        let store = slot.take().map_or_else(|| Store::open(&self.tabs.settings.home), Ok)?;
        let (stored, vault) = (slot.insert(store).flows()?, self.flow_tools.vault.lock());
        Ok(stored
            .iter()
            .filter(|it| Offer::new(it, &vault).runnable)
            .map(|it| FlowTool::new(&it.flow))
            .collect())
    }

    /// A few lines for a system prompt: the order of moves, and the names of the secrets.
    pub fn instructions(&self, set: Toolset) -> String {
        toolset::instructions(set, &self.secret_names())
    }

    /// Makes one call that a model chose from `set`. Its `arguments` are an object, or the JSON text of one.
    ///
    /// Whatever goes wrong is told in the reply. The one error is the host's own cancellation.
    pub fn reply(&self, set: Toolset, tool: &str, arguments: Value) -> Result<Reply> {
        let request = match set {
            Toolset::Flows => {
                self.runnable_flows().and_then(|flows| FlowTool::request(&flows, tool, arguments))
            }
            _ => set.request(&CATALOGUE, tool, arguments),
        };
        let result = request.and_then(|request| match request {
            Request::Tool(tool, params) => self.report_of(tool, params, Mode::default().for_model(true)),
            Request::Help(params) => toolset::help(&CATALOGUE, set, &self.secret_names(), &params)
                .map(|text| serde_json::json!({"text": text})),
        });
        match result {
            Ok(result) => Ok(Reply::from(&result)),
            Err(error) if error.code() == Code::Cancelled => Err(error),
            Err(error) => Ok(error.into()),
        }
    }

    /// Makes the calls of one turn of a model, in order, and gives the messages to add to the conversation.
    /// There are none if it called nothing.
    ///
    /// `turn` is the provider's response, the model's message, or a list of calls. Once a call that acts has
    /// failed, the later ones that act are not made: they were written for a page that did not come.
    ///
    /// ```
    /// use serde_json::json;
    /// use wellworn::{Config, Session, ToolFormat, Toolset};
    ///
    /// let session = Session::new(Config::default())?;
    /// let turn = json!([{"type": "tool_use", "id": "a", "name": "help", "input": {"tool": "drag"}}]);
    /// let messages = session.dispatch(Toolset::Default, ToolFormat::Anthropic, &turn)?;
    /// assert_eq!(messages[0]["content"][0]["tool_use_id"], "a");
    /// # Ok::<(), wellworn::Error>(())
    /// ```
    pub fn dispatch(&self, set: Toolset, format: ToolFormat, turn: &Value) -> Result<Vec<Value>> {
        let calls = format.calls(turn).map_err(|error| error.within("dispatch"))?;
        let definitions = self.definitions(set)?;
        let (mut replies, mut has_failed) = (Vec::new(), false);
        for call in calls {
            let acts = !definitions.iter().any(|tool| tool.name == call.name && tool.read_only);
            let reply = if acts && has_failed {
                Error::not_allowed("not run, because an earlier call of this turn failed.").into()
            } else {
                self.reply(set, &call.name, call.arguments)?
            };
            has_failed |= acts && reply.is_error;
            replies.push((call.id, reply));
        }
        Ok(format.answer(&replies))
    }

    fn secret_names(&self) -> Vec<String> {
        self.with(|workspace| workspace.vault.lock().names())
    }
}
