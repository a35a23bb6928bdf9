//! Lists and calls the tools that a page offers through WebMCP. Those of its frames are left out, as they may be anyone's.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::cdp::Pending;
use crate::cdp::protocol::web_mcp::{
    self, CancelInvocation, Invocation, InvokeTool, ToolResponded, ToolsAdded,
};
use crate::error::{Code, Error, Result};
use crate::model::parse::unknown;
use crate::model::text::{plain, quote};
use crate::page::Page;
use crate::page::calls::Begin;
use crate::tab::Inbox;

/// A tool that the page offers. All of it is the page's own text.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PageTool")]
pub(crate) struct PageTool {
    name: String,
    description: String,
    /// The JSON Schema of its input.
    input_schema: Value,
}

impl PageTool {
    fn required(&self) -> impl Iterator<Item = &str> {
        self.input_schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// The browser hands a tool whatever it is given, and a flow's arguments are text.
    fn fit(&self, mut input: Map<String, Value>, numbers: &[String]) -> Result<Map<String, Value>> {
        for (name, value) in &mut input {
            let kind = self.input_schema["properties"][name]["type"].as_str();
            let is_number = numbers.contains(name) || matches!(kind, Some("number" | "integer"));
            if let Some(text) = value.as_str().filter(|_| is_number) {
                let number = text.trim().parse().map(Value::Number);
                *value =
                    number.map_err(|_| Error::bad_input(format!("{} must be a number.", quote(name, 40))))?;
            }
        }
        match self.required().find(|name| !input.contains_key(*name)) {
            Some(name) => {
                Err(Error::bad_input(format!("its input lacks {}. The page offers: {self}", quote(name, 40))))
            }
            None => Ok(input),
        }
    }
}

impl fmt::Display for PageTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = |(name, field): (&String, &Value)| {
            let mark = if self.required().any(|it| it == name) { "" } else { "?" };
            let choices = field["enum"].as_array().map(|all| Vec::from_iter(all.iter().map(plain)).join("|"));
            format!("{name}{mark}: {}", choices.as_deref().or(field["type"].as_str()).unwrap_or("any"))
        };
        let fields =
            Vec::from_iter(self.input_schema["properties"].as_object().into_iter().flatten().map(field));
        let (name, input) = (quote(&self.name, 80), quote(&fields.join(", "), 240));
        write!(f, "call_page_tool {name} input {input}: {}", quote(&self.description, 140))
    }
}

/// The question has been sent, so that its answer can come beside another's.
pub(in crate::page) struct AskedTools(Arc<Inbox<ToolsAdded>>, Pending);

impl Page {
    pub(in crate::page) fn ask_for_tools(&self) -> AskedTools {
        let added = self.tab.state().inboxes.subscribe();
        // It announces them only as it is turned on.
        self.tab.channel.send(web_mcp::Disable {});
        AskedTools(added, self.tab.channel.send(web_mcp::Enable {}))
    }

    /// A browser without WebMCP has none.
    pub(in crate::page) fn tools(&self, AskedTools(added, enabled): AskedTools) -> Result<Vec<PageTool>> {
        let _ = self.tab.answer(&enabled, self.deadline())?;
        let tools = std::iter::from_fn(|| added.take()).flat_map(|(_, added)| added.tools);
        let own = tools.filter(|tool| tool.frame_id == self.tab.target_id).map(|tool| PageTool {
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema.unwrap_or_default(),
        });
        Ok(own.collect())
    }

    fn await_tool(&mut self, name: &str) -> Result<PageTool> {
        let give_up = self.patience();
        loop {
            let mut tools = self.look_once(|page| page.reading(|page| page.tools(page.ask_for_tools())))?;
            if let Some(at) = tools.iter().position(|tool| tool.name == name) {
                return Ok(tools.swap_remove(at));
            }
            if give_up.passed() {
                let message = unknown("page tool", name, tools.iter().map(|tool| tool.name.as_str()));
                return Err(Error::new(Code::NotFound, message));
            }
            self.pause(give_up)?;
        }
    }

    /// Gives what the tool returned. One that takes the tab to another page returns nothing.
    pub fn call_tool(&mut self, name: &str, input: Map<String, Value>, numbers: &[String]) -> Result<Value> {
        let input = self.await_tool(name)?.fit(input, numbers)?;
        let document = self.tab.main_document(self.deadline())?;
        self.admit(&document, None)?;
        self.begin();
        document.call(Begin {}, self.deadline())?;
        let answers = self.tab.state().inboxes.subscribe::<ToolResponded>();
        self.refuse_if_cancelled()?;
        self.note_input();
        let invoke = InvokeTool { frame_id: document.frame.clone(), tool_name: name.to_owned(), input };
        let Invocation { invocation_id } =
            self.tab.answer(&self.tab.channel.send(invoke), self.deadline())??;
        let ended = || match answers.take() {
            Some((_, answer)) if answer.invocation_id == invocation_id => Some(Some(answer)),
            _ => (!document.is_current()).then_some(None),
        };
        let answer = match self.tab.wait_for(self.deadline(), ended) {
            Ok(Some(answer)) => answer,
            Err(error) if error.code() == Code::DialogOpen => None,
            Err(error) => return Err(error),
            Ok(None) => {
                self.tab.channel.send(CancelInvocation { invocation_id });
                let message = "the page's tool did not answer in time. It may be waiting for its form to be sent: scout.";
                return Err(Error::new(Code::Timeout, message));
            }
        };
        self.settle(Some(&document))?;
        answer.filter(|it| it.status == "Completed" || document.is_current()).map_or(Ok(Value::Null), outcome)
    }
}

fn outcome(ToolResponded { status, output, error_text, exception, .. }: ToolResponded) -> Result<Value> {
    let output = output.unwrap_or_default();
    // Many answer as an MCP server would.
    let texts = output["content"]
        .as_array()
        .and_then(|parts| Option::<Vec<_>>::from_iter(parts.iter().map(|it| it["text"].as_str())));
    let value = texts.map_or_else(|| output.clone(), |texts| texts.join("\n").into());
    if status == "Completed" && output["isError"] != true {
        return Ok(value);
    }
    let thrown = exception.and_then(|it| Some(it.description?.lines().next()?.to_owned()));
    let cause = thrown.or(error_text.filter(|it| !it.is_empty())).unwrap_or_else(|| plain(&value));
    Err(Error::new(
        Code::ScriptError,
        format!("the page's tool failed: {}. Check what it did.", quote(&cause, 300)),
    ))
}
