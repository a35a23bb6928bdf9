//! The `Runtime` and `Log` domains.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{Command, commands, received};
use crate::cdp::surrogates::mend_surrogates;
use crate::model::text::clip;

commands! {
    Enable = "Runtime.enable" {};
    Disable = "Runtime.disable" {};
    AddBinding = "Runtime.addBinding" { name: &'static str, execution_context_name: &'static str };
    RemoveBinding = "Runtime.removeBinding" { name: &'static str };
    EnableLog = "Log.enable" {};
    RunIfWaitingForDebugger = "Runtime.runIfWaitingForDebugger" {};
    #[derive(Default)]
    Evaluate = "Runtime.evaluate" {
        expression: String,
        context_id?: i64,
        repl_mode?: bool,
        /// In milliseconds.
        timeout?: u64,
        object_group?: &'static str,
    } -> Evaluated;
    TerminateExecution = "Runtime.terminateExecution" {};
    ReleaseObjectGroup = "Runtime.releaseObjectGroup" { object_group: &'static str };
    GetProperties = "Runtime.getProperties" { object_id: String, own_properties: bool } -> Properties;
}

received! {
    Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> }
    RemoteObject {
        #[serde(rename = "type")]
        kind: String,
        subtype: Option<String>,
        /// Absent for null too.
        value: Option<Box<RawValue>>,
        object_id: Option<String>,
        description: Option<String>,
        preview: Option<Preview>,
    }
    #[derive(Clone)]
    Preview { overflow: bool, properties: Vec<PreviewProperty> }
    #[derive(Clone)]
    PreviewProperty { name: String, #[serde(rename = "type")] kind: String, #[serde(default)] value: String }
    Properties { result: Vec<Property> }
    Property { name: String, enumerable: bool, value: Option<RemoteObject> }
    ExceptionDetails { text: String, exception: Option<RemoteObject>, #[serde(flatten)] place: Place }
    #[derive(Default)]
    #[serde(default)]
    Place {
        url: String,
        /// From 0. It may be negative if it is not known.
        line_number: Option<i64>,
    }
    StackTrace { call_frames: Vec<Place> }
    LogEntry { source: String, level: String, text: String, timestamp: f64, #[serde(flatten)] place: Place }

    #[derive(Default)]
    #[serde(default)]
    ContextPlace { frame_id: String }
    ExecutionContext { id: i64, name: String, #[serde(default)] aux_data: ContextPlace }

    ExecutionContextCreated = "Runtime.executionContextCreated" { context: ExecutionContext }
    BindingCalled = "Runtime.bindingCalled" { name: String, payload: String, execution_context_id: i64 }
    ConsoleApiCalled = "Runtime.consoleAPICalled" {
        #[serde(rename = "type")]
        kind: String,
        args: Vec<RemoteObject>,
        timestamp: f64,
        stack_trace: Option<StackTrace>,
    }
    ExceptionThrown = "Runtime.exceptionThrown" { timestamp: f64, exception_details: ExceptionDetails }
    EntryAdded = "Log.entryAdded" { entry: LogEntry }
}

/// `A` is a tuple or an array of [`Argument`]s.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallFunctionOn<'a, A> {
    pub function_declaration: &'static str,
    pub object_id: &'a str,
    pub arguments: A,
    pub return_by_value: bool,
    pub await_promise: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Argument<T> {
    Value(T),
    ObjectId(String),
}

impl<A: Serialize> Command for CallFunctionOn<'_, A> {
    const METHOD: &'static str = "Runtime.callFunctionOn";
    type Reply = Evaluated;
}

impl<'a, A> CallFunctionOn<'a, A> {
    /// Awaits what the function gives, and has it sent as JSON.
    pub fn new(function_declaration: &'static str, object_id: &'a str, arguments: A) -> Self {
        Self { function_declaration, object_id, arguments, return_by_value: true, await_promise: true }
    }
}

impl Evaluate {
    /// In the page's own world.
    pub fn of(expression: &str) -> Self {
        Self { expression: expression.to_owned(), ..Self::default() }
    }

    pub fn in_context(expression: &str, context: i64) -> Self {
        Self { context_id: Some(context), ..Self::of(expression) }
    }
}

impl RemoteObject {
    /// Its value, of which `undefined` reads as null.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.value.as_deref().map_or("null", RawValue::get))
    }

    /// The value that its text spells in JSON. A page's own text may hold half a character.
    pub fn parse_text<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        let mut json = self.parse::<Option<String>>()?.map_or_else(|| b"null".to_vec(), String::into_bytes);
        mend_surrogates(&mut json);
        serde_json::from_slice(&json)
    }
}

impl ExceptionDetails {
    /// An error thrown while code runs has a stack, and one found while compiling it has none.
    pub fn is_compile_error(&self) -> bool {
        let description = self.exception.as_ref().and_then(|thrown| thrown.description.as_deref());
        description.is_some_and(|text| text.starts_with("SyntaxError: ") && !text.contains("\n    at "))
    }

    /// The error's message, without its stack.
    pub fn message(&self) -> String {
        let said = self.exception.as_ref().and_then(|thrown| {
            thrown.description.clone().or_else(|| Some(thrown.value.as_ref()?.get().to_owned()))
        });
        clip(said.as_deref().unwrap_or(&self.text).split("\n    at ").next().unwrap_or_default(), 500)
    }
}
